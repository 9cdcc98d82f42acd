"""What a run's trace, named by `proteus.trace`, says of a file's functions."""

from kernel_lsp.areas.jit.targets import Target
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.proteus_trace import Run, Trace, read_trace
from kernel_lsp.model.errors import UserError


def trace_of(unit: Unit) -> tuple[Trace, str | None]:
    """With the reason why it is empty or partial."""
    path = unit.settings.proteus_trace
    if path is None:
        return Trace(), None
    unit.files.note(path)
    try:
        trace = read_trace(path)
    except UserError as error:
        return Trace(), f"{path} is not used: {error}"
    return trace, trace.caveat and f"{path}: {trace.caveat}"


def runs_of(trace: Trace, targets: list[Target]) -> dict[str, Run]:
    symbols = (target.symbol for target in targets if target.symbol and target.is_compiled_at_run_time)
    return {symbol: run for symbol in symbols if (run := trace.of(symbol))} if trace.runs else {}


def values_seen(unit: Unit, target: Target) -> dict[int, str]:
    """For each IR argument, the value that most compilations had, as LLVM prints it."""
    run = trace_of(unit)[0].of(target.symbol or "")
    return {argument: seen.most_common(1)[0][0] for argument, seen in run.values.items()} if run else {}
