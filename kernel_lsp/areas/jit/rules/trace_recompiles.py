from collections.abc import Iterator

from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("jit-trace-recompiles", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """In the run that `proteus.trace` names, nearly every launch of a function compiled it anew.

    That is nine launches in ten, with ten specializations or more on each rank. A compile costs far more than a launch,
    so the parameter whose value keeps changing is better left alone. A log that cannot be used, or is cut short, gets a
    note.
    """
    for span in facts.annotations if facts.trace_problem else ():
        yield Problem(span, f"`proteus.trace`: {facts.trace_problem}", severity=Severity.INFO, fault="trace")
    for target in facts.targets:
        run = facts.runs.get(target.symbol or "")
        if run is None or not run.compiles_anew:
            continue
        start, argument = f"nearly every launch of {target.title} compiled it anew ({run.counts})", run.most_varied
        slot = None if argument is None else target.layout.slot(argument + 1)
        requests = (each for each in target.requests if any(constant.arg == argument for constant in each.constants))
        if argument is not None and slot and (request := next(requests, None)):
            message = (
                f"{start}: {target.layout.describe(slot)} had {run.values_in_words(argument)}. Do not specialize it"
            )
            yield Problem(request.span, message)
        elif argument is None:
            yield Problem(
                target.declaration.span, f"{start}: a capture, an argument or the launch's size keeps changing"
            )
