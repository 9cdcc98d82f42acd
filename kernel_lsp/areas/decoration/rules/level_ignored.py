from collections.abc import Iterator

from kernel_lsp.areas.decoration.facts import Facts
from kernel_lsp.areas.decoration.options import LEVELS
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("decoration-level-ignored", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """A cache control is for a level that IGC does not read.

    Levels count from 0, and are not the caches' names: level 0 is L1 and level 1 is L3. A level 2 takes the place of
    level 1, and higher ones are ignored in silence. On Xe3P, levels 0, 1 and 2 are L1, L2 and L3.

    ## Example

    ```llvm
    define spir_kernel void @scan(ptr addrspace(1) %in) {
      %p = getelementptr i32, ptr addrspace(1) %in, i64 1, !spirv.Decorations !0
      %v = load i32, ptr addrspace(1) %p
      ret void
    }

    !0 = !{!1}
    !1 = !{i32 6442, i32 3, i32 0}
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
    has_three = facts.platform.has_three_levels
    names = "0 is L1, 1 is L2 and 2 is L3" if has_three else "0 is L1 and 1 is L3"
    for subject, direction, controls in facts.controls():
        given = dict(subject.listing.given[direction])
        for each in controls:
            if each.level not in LEVELS:
                why = f"IGC ignores cache level {each.level}"
            elif each.level == 1 and not has_three and given.get(2, each.control) != each.control:
                why = f"IGC ignores level 1 here, since level 2 takes its place on `{facts.platform}`"
            else:
                continue
            message = f"{why}. Levels count from 0: {names}"
            yield facts.problem(each.operand_spans[0], subject.site, message, facts.decorated_here(subject))
