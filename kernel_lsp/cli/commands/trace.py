"""`kernel-lsp trace`: what a run specialized, from its log."""

import argparse
import sys
from typing import Any

from kernel_lsp.cli import terminal
from kernel_lsp.cli.options import add_project_options
from kernel_lsp.cli.status import Exit
from kernel_lsp.frontends.proteus_trace import MOST_VALUES, Run, read_stream, read_trace
from kernel_lsp.model.errors import UserError


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "log", metavar="LOG", help="a program's output under PROTEUS_TRACE_OUTPUT; - for standard input"
    )
    parser.add_argument("--output-format", choices=("text", "json"), default="text", help="default: text")
    add_project_options(parser)


def run(arguments: argparse.Namespace) -> int:
    try:
        trace = read_stream(sys.stdin.buffer) if arguments.log == "-" else read_trace(arguments.log)
    except UserError as error:
        raise UserError(f"{arguments.log}: {error}") from None
    runs = sorted(trace.runs.values(), key=lambda each: (-each.specializations, each.name))
    if arguments.output_format == "json":
        functions = list(map(_as_json, runs))
        terminal.show_json({"functions": functions, "captures_folded": trace.captures_folded, "caveat": trace.caveat})
    else:
        for each in runs:
            _show(each)
        if trace.captures_folded:
            terminal.show(f"{terminal.count(trace.captures_folded, 'use')} of lambdas' captures folded")
    if trace.caveat:
        terminal.tell(f"warning: {trace.caveat}")
    return Exit.OK


def _show(run: Run) -> None:
    terminal.show(f"{run.name}: {run.counts}")
    for argument in sorted(run.values):
        terminal.show(f"  index {argument + 1}: {run.values_in_words(argument)}")
    if run.compiles_anew:
        blamed = "" if (varied := run.most_varied) is None else f": index {varied + 1} varies most"
        terminal.show(f"  warning: nearly every launch compiles anew{blamed}")


def _as_json(run: Run) -> dict[str, Any]:
    arguments = [
        {"arg": argument, "values": dict(seen.most_common()), "more": len(seen) >= MOST_VALUES}
        for argument, seen in sorted(run.values.items())
    ]
    counts = {"specializations": run.specializations, "launches": run.launches} if run.ranks else {}
    return {"name": run.name, **counts, "ranks": run.ranks, "compiles_anew": run.compiles_anew, "arguments": arguments}
