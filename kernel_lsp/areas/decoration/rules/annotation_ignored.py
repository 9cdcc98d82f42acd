from collections.abc import Iterator

from kernel_lsp.areas.decoration.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Related, Severity


@rule("decoration-annotation-ignored", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    r"""The SPIR-V translator drops a cache control of a pointer annotation.

    From `llvm.ptr.annotation` it takes one load control for each pointer, and no store control. Metadata has no such
    limit.

    ## Example

    ```llvm
    @hint = private constant [25 x i8] c"{6442:\220,0\22}{6442:\221,0\22}\00"
    declare ptr addrspace(1) @llvm.ptr.annotation.p1.p0(ptr addrspace(1), ptr, ptr, i32, ptr)

    define spir_kernel void @scan(ptr addrspace(1) %in) {
      %p = call ptr addrspace(1) @llvm.ptr.annotation.p1.p0(ptr addrspace(1) %in,
          ptr @hint, ptr null, i32 0, ptr null)
      %v = load i8, ptr addrspace(1) %p
      ret void
    }
    ```

    ## Instead

    ```llvm
    define spir_kernel void @scan(ptr addrspace(1) %in) {
      %p = getelementptr i32, ptr addrspace(1) %in, i64 1, !spirv.Decorations !0
      %v = load i32, ptr addrspace(1) %p
      ret void
    }

    !0 = !{!1, !2}
    !1 = !{i32 6442, i32 0, i32 0}
    !2 = !{i32 6442, i32 1, i32 0}
    ```
    """
    for site, span, why in facts.program.ignored:
        message = f"the SPIR-V translator drops a control of this annotation: {why}. Use `!spirv.Decorations`"
        yield facts.problem(facts.program.span_of(site), site, message, Related(span, "this control"))
