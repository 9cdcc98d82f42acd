from collections.abc import Iterator

from kernel_lsp.areas.decoration.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("decoration-malformed", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A decoration has the wrong number or kind of operands, or is not in a list.

    The SPIR-V translator refuses such a module, and IGC mostly crashes on it. `!spirv.Decorations` names a list of
    nodes, and `!spirv.ParameterDecorations` one such list for each parameter.

    ## Example

    ```llvm
    define spir_kernel void @scan(ptr addrspace(1) %in) {
      %p = getelementptr i32, ptr addrspace(1) %in, i64 1, !spirv.Decorations !0
      %v = load i32, ptr addrspace(1) %p
      ret void
    }

    !0 = !{!1}
    !1 = !{i32 6442, i32 1}
    ```

    ## Instead

    ```llvm
    define spir_kernel void @scan(ptr addrspace(1) %in) {
      %p = getelementptr i32, ptr addrspace(1) %in, i64 1, !spirv.Decorations !0
      %v = load i32, ptr addrspace(1) %p
      ret void
    }

    !0 = !{!1}
    !1 = !{i32 6442, i32 1, i32 0}
    ```
    """
    for listing, subject in facts.listings.items():
        for fault in listing.faults:
            yield facts.problem(fault.span, subject.site, fault.message, facts.decorated_here(subject))
