from collections.abc import Iterator

from kernel_lsp.areas.decoration.facts import Facts
from kernel_lsp.areas.decoration.options import CONTROLS, nearest, resolve
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Related, Severity


@rule("decoration-unsupported", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """The platform has no cache option for this combination of controls.

    IGC drops the hint, and warns only once for the whole module. A level without a control takes the platform's
    default, which can be what spoils the combination. The fix is the nearest option that `intel.platform` has.

    ## Example

    ```llvm
    define spir_kernel void @scan(ptr addrspace(1) %in) {
      %p = getelementptr i32, ptr addrspace(1) %in, i64 1, !spirv.Decorations !0
      %v = load i32, ptr addrspace(1) %p
      ret void
    }

    !0 = !{!1, !2}
    !1 = !{i32 6442, i32 0, i32 0}
    !2 = !{i32 6442, i32 1, i32 2}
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
    !2 = !{i32 6442, i32 1, i32 1}
    ```
    """
    for subject, site, consumer, resolution in facts.accesses:
        direction, listing = consumer.direction, subject.listing
        given = listing.given[direction]
        if not resolution.is_unsupported or any(control not in range(len(CONTROLS[direction])) for _, control in given):
            continue
        message = f"`{facts.platform}` has no {direction.word} option with {resolution.words}: IGC drops the hint"
        if facts.platform.has_three_levels and len(resolution.settings) < 3:
            message += ". It needs a control for level 0 and for another"
        fixes = []
        wanted = nearest(facts.platform, direction, given, may_add=listing.can_grow)
        if wanted and (option := resolve(facts.platform, direction, wanted).option):
            message += f". The nearest is {option.words}"
            fixes.append(facts.change_to(listing, direction, wanted, f"Use {option.words}"))
        related = [
            Related(each.span, f"the control for level {each.level}") for each in listing.controls(direction)[:3]
        ]
        yield facts.problem(facts.program.span_of(site), site, message, *related, fixes=tuple(fixes))
