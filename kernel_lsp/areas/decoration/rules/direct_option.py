from collections.abc import Iterator

from kernel_lsp.areas.decoration.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("decoration-direct-option", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """A call of an `llvm.genx.GenISA.LSC` intrinsic names a cache option that the platform lacks.

    Before Xe2, IGC warns about the load options 8 to 10 and uses the default. On a number that is no option at all it
    aborts, which is an error.

    ## Example

    ```llvm
    declare i32 @llvm.genx.GenISA.LSCLoad.i32.p1(ptr addrspace(1), i32, i32, i32, i32)

    define spir_kernel void @scan(ptr addrspace(1) %in) {
      %v = call i32 @llvm.genx.GenISA.LSCLoad.i32.p1(ptr addrspace(1) %in, i32 0, i32 3, i32 1, i32 9)
      ret void
    }
    ```

    ## Instead

    ```llvm
    declare i32 @llvm.genx.GenISA.LSCLoad.i32.p1(ptr addrspace(1), i32, i32, i32, i32)

    define spir_kernel void @scan(ptr addrspace(1) %in) {
      %v = call i32 @llvm.genx.GenISA.LSCLoad.i32.p1(ptr addrspace(1) %in, i32 0, i32 3, i32 1, i32 4)
      ret void
    }
    ```
    """
    for call in facts.direct:
        what = f"`{facts.platform}` has no {call.direction.word} option {call.written}"
        span = facts.program.span_of(call.site)
        if call.option is None:
            yield facts.problem(span, call.site, f"{what}: IGC aborts. Use 0 for the default", severity=Severity.ERROR)
        elif call.is_dropped:
            yield facts.problem(
                span, call.site, f"{what}, which needs Xe2: IGC warns, and uses the default. Use 1 to 7"
            )
