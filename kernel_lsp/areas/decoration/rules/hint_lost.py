from collections.abc import Iterator

from kernel_lsp.areas.decoration.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Related, Severity


@rule("decoration-hint-lost", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """A hint never reaches the access, because an instruction on the way makes a new pointer.

    IGC reads only the decorations of the very value that an access uses, and does so before it inlines or folds
    anything. So a GEP, a cast (even one that changes nothing), a phi, a select, a call or a trip through memory loses
    the hint, and no compiler says so. Where another access does take the hint, this is only an `info`.

    A hint that stands on a load itself, as Triton's do, is lost if the load's only use is a `bitcast`: InstCombine
    makes a new load of the two.

    ## Example

    ```llvm
    define spir_kernel void @scan(ptr addrspace(1) %in) {
      %p = getelementptr i32, ptr addrspace(1) %in, i64 1, !spirv.Decorations !0
      %q = getelementptr i32, ptr addrspace(1) %p, i64 4
      %v = load i32, ptr addrspace(1) %q
      ret void
    }

    !0 = !{!1}
    !1 = !{i32 6442, i32 0, i32 0}
    ```

    ## Instead

    ```llvm
    define spir_kernel void @scan(ptr addrspace(1) %in) {
      %p = getelementptr i32, ptr addrspace(1) %in, i64 1
      %q = getelementptr i32, ptr addrspace(1) %p, i64 4, !spirv.Decorations !0
      %v = load i32, ptr addrspace(1) %q
      ret void
    }

    !0 = !{!1}
    !1 = !{i32 6442, i32 0, i32 0}
    ```
    """
    program = facts.program
    for reach in facts.flow.lost:
        subject, site, consumer, route = reach
        if consumer is None:
            continue
        message = (
            f"this {consumer.kind} gets no cache control: the hint on {facts.name(subject)} is lost in "
            f"{facts.loss(reach)}. IGC reads only the access's own pointer, so decorate that"
        )
        if subject.role == "operand":
            message = (
                f"this load loses its cache control if InstCombine runs, which merges it with {facts.loss(reach)}. "
                "Load the type that is needed, or decorate the pointer"
            )
        related = (facts.decorated_here(subject), Related(program.span_of(route.lost_at or site), "lost here"))
        severity = Severity.INFO if (subject, consumer.direction) in facts.flow.served else None
        yield facts.problem(program.span_of(site), site, message, *related, severity=severity)
    for subject, site, _, _ in facts.flow.escaped:
        message = (
            f"no access takes the hint on {facts.name(subject)}: it is lost in {facts.step(site)}. "
            "Only loads, stores, block accesses and prefetches take one, from the pointer that they access"
        )
        yield facts.problem(program.span_of(site), site, message, facts.decorated_here(subject))
