from collections.abc import Iterator

from kernel_lsp.areas.decoration.facts import Facts, control_words
from kernel_lsp.areas.decoration.program import Decoration
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Related, Severity


@rule("decoration-level-twice", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """One pointer has two controls of the same direction for one cache level.

    That is invalid SPIR-V. IGC keeps one of the two, and does not say which.

    ## Example

    ```llvm
    define spir_kernel void @scan(ptr addrspace(1) %in) {
      %p = getelementptr i32, ptr addrspace(1) %in, i64 1, !spirv.Decorations !0
      %v = load i32, ptr addrspace(1) %p
      ret void
    }

    !0 = !{!1, !2}
    !1 = !{i32 6442, i32 0, i32 1}
    !2 = !{i32 6442, i32 0, i32 0}
    ```

    ## Instead

    ```llvm
    define spir_kernel void @scan(ptr addrspace(1) %in) {
      %p = getelementptr i32, ptr addrspace(1) %in, i64 1, !spirv.Decorations !0
      %v = load i32, ptr addrspace(1) %p
      ret void
    }

    !0 = !{!1, !2}
    !1 = !{i32 6442, i32 0, i32 1}
    !2 = !{i32 6442, i32 1, i32 0}
    ```
    """
    for subject, direction, controls in facts.controls():
        first: dict[int, Decoration] = {}
        for each in controls:
            if earlier := first.get(each.level):
                message = (
                    f"{facts.name(subject)} has two {direction.word} controls for level {each.level}, "
                    f"{control_words(earlier)} and {control_words(each)}: IGC silently keeps one. Drop the other"
                )
                span = subject.listing.mentions.get(each, each.span)
                related = Related(earlier.span, "the first control"), facts.decorated_here(subject)
                yield facts.problem(span, subject.site, message, *related)
            first.setdefault(each.level, each)
