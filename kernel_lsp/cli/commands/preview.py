"""`kernel-lsp preview`: what a specialization gains."""

import argparse
import difflib
import shutil
from collections.abc import Iterator
from itertools import zip_longest

from kernel_lsp.actions.preview import render
from kernel_lsp.actions.preview.result import Preview, Refusal, Request
from kernel_lsp.cli.options import add_project_options, project_of
from kernel_lsp.cli.status import Exit
from kernel_lsp.cli.terminal import place, short_path, show, show_json, tell
from kernel_lsp.engine.pool import run_in_worker
from kernel_lsp.model.errors import UserError

_MARKS = {"equal": " ", "replace": "|", "delete": "<", "insert": ">"}


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument(
        "--function", required=True, metavar="NAME", help="a name, `name<int>`, `name:LINE`, `lambda:LINE` or a symbol"
    )
    parser.add_argument(
        "--set",
        action="extend",
        nargs="+",
        default=[],
        type=_assignment,
        metavar="PARAM=VALUE",
        help="the value of a parameter or a capture, or a kernel's gridDim or blockDim; an empty value leaves it open",
    )
    parser.add_argument("--show", choices=("ir", "assembly"), help="also print the code, side by side")
    parser.add_argument("--output-format", choices=("text", "json"), default="text", help="default: text")
    add_project_options(parser)


def _assignment(text: str) -> tuple[str, str]:
    name, equals, value = (part.strip() for part in text.partition("="))
    if not (name and equals):
        raise argparse.ArgumentTypeError(f"`{text}` is not PARAM=VALUE")
    return name, value


def run(arguments: argparse.Namespace) -> int:
    project = project_of(arguments)
    snapshot = project.snapshot(arguments.file)
    if problems := project.problems(snapshot.path):
        raise UserError("\n".join(problems))
    request = Request(arguments.function, tuple(arguments.set), arguments.show)
    preview: Preview | Refusal = run_in_worker("kernel_lsp.actions.preview.job:preview", snapshot, request)
    if isinstance(preview, Refusal):
        for error in preview.errors:
            tell(f"{place(error.span)}: {error.severity}[{error.code}]: {error.message}")
        return Exit.FAILED
    if arguments.output_format == "json":
        show_json(render.as_json(preview, short_path))
        return Exit.OK
    code = _side_by_side(*preview.listings) if preview.listings else ()
    for part in filter(None, map(list, (render.summary(preview), render.by_line(preview), code))):
        for line in (*part, ""):
            show(line)
    show(render.CAVEAT)
    return Exit.OK


def _side_by_side(before: str, after: str) -> Iterator[str]:
    """With the marks of `diff -y`. A line that is too long for its column is wrapped."""
    width = max((shutil.get_terminal_size((160, 0)).columns - 3) // 2, 20)
    old, new = ["before", *before.splitlines()], ["after", *after.splitlines()]
    for tag, old_start, old_end, new_start, new_end in difflib.SequenceMatcher(None, old, new).get_opcodes():
        for left, right in zip_longest(old[old_start:old_end], new[new_start:new_end], fillvalue=""):
            for at in range(0, max(len(left), len(right), 1), width):
                yield f"{left[at : at + width]:<{width}} {_MARKS[tag]} {right[at : at + width]}".rstrip()
