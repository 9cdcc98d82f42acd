from collections.abc import Iterator

from kernel_lsp.areas.decoration.explain import mode_of
from kernel_lsp.areas.decoration.facts import Facts
from kernel_lsp.areas.decoration.program import HOST_ACCESS_MODES, Decoration, Subject
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Related, Severity


@rule("decoration-host-access", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """Host access is not on a global variable, is given twice, or repeats another variable's name.

    The host finds a variable by this name alone, so each has one and no two share it. An unknown mode is only a
    warning, since IGC reads nothing but the name.

    ## Example

    ```llvm
    @low = addrspace(1) global i32 0, !spirv.Decorations !{!0}
    @high = addrspace(1) global i32 9, !spirv.Decorations !{!1}

    !0 = !{i32 6188, i32 2, !"limit"}
    !1 = !{i32 6188, i32 3, !"limit"}
    ```

    ## Instead

    ```llvm
    @low = addrspace(1) global i32 0, !spirv.Decorations !{!0}
    @high = addrspace(1) global i32 9, !spirv.Decorations !{!1}

    !0 = !{i32 6188, i32 2, !"low"}
    !1 = !{i32 6188, i32 3, !"high"}
    ```
    """
    program = facts.program
    of_variable: dict[Subject, Decoration] = {}
    of_name: dict[object, Subject] = {}
    for subject, each in facts.host_access:
        place, (mode, name) = program.span(*subject.place), each.operands[:2]
        if subject.role != "global":
            message = (
                f"{facts.name(subject)} is no global variable, so it cannot have host access: that is invalid SPIR-V"
            )
            yield facts.problem(place, subject.site, message)
        elif subject in of_variable:
            message = (
                f"{facts.name(subject)} has two host-access decorations: IGC keeps one of the names. Drop the other"
            )
            yield facts.problem(
                place, None, message, Related(of_variable[subject].span, "one"), Related(each.span, "the other")
            )
        elif (owner := of_name.setdefault(name, subject)) is not subject:
            message = (
                f"{facts.name(owner)} and {facts.name(subject)} share the host name `{name}`: "
                "the host can reach only one. Rename this"
            )
            yield facts.problem(place, None, message, Related(program.span(*owner.place), "the first with this name"))
        of_variable.setdefault(subject, each)
        if mode_of(each.number, mode) is None:
            known = ", ".join(f"{number} {word}" for number, word in enumerate(HOST_ACCESS_MODES[each.number]))
            message = f"{mode} is no mode of host access. Decoration {each.number} has {known}"
            yield facts.problem(each.operand_spans[0], None, message, severity=Severity.WARNING)
