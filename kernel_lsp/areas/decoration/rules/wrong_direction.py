from collections.abc import Iterator

from kernel_lsp.areas.decoration.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("decoration-wrong-direction", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """A pointer has only load controls and is only stored to, or the other way round.

    Stores and block writes read `CacheControlStoreINTEL` (6443). All other accesses read `CacheControlLoadINTEL`
    (6442). The two number their controls differently.

    ## Example

    ```llvm
    define spir_kernel void @scan(ptr addrspace(1) %in) {
      %p = getelementptr i32, ptr addrspace(1) %in, i64 1, !spirv.Decorations !0
      store i32 0, ptr addrspace(1) %p
      ret void
    }

    !0 = !{!1}
    !1 = !{i32 6442, i32 0, i32 0}
    ```

    ## Instead

    ```llvm
    define spir_kernel void @scan(ptr addrspace(1) %in) {
      %p = getelementptr i32, ptr addrspace(1) %in, i64 1, !spirv.Decorations !0
      store i32 0, ptr addrspace(1) %p
      ret void
    }

    !0 = !{!1}
    !1 = !{i32 6443, i32 0, i32 0}
    ```
    """
    for subject, site, consumer, _ in facts.flow.opposed:
        if consumer:
            needed = consumer.direction
            message = (
                f"{facts.name(subject)} has only {needed.other.word} controls, which this {consumer.kind} ignores. "
                f"Use `CacheControl{needed.word.title()}INTEL` ({needed.value})"
            )
            yield facts.problem(facts.program.span_of(site), site, message, facts.decorated_here(subject))
