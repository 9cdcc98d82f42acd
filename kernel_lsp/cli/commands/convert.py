"""`kernel-lsp convert`: MLIR bytecode to another layout, or to text."""

import argparse
import sys

from kernel_lsp.actions.convert import converted, save
from kernel_lsp.cli import terminal
from kernel_lsp.cli.options import add_project_options
from kernel_lsp.cli.status import Exit
from kernel_lsp.frontends.mlir.layouts import LAYOUTS
from kernel_lsp.frontends.mlir.wire import Malformed


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("input", metavar="IN", help="an MLIR bytecode file")
    parser.add_argument(
        "-o",
        "--output",
        metavar="OUT",
        required=True,
        help="bytecode; or the debug info as text, for a name that ends in .mlir and for - (standard output)",
    )
    parser.add_argument("--layout", choices=sorted(LAYOUTS), metavar="NAME", help="%(choices)s (default: the input's)")
    parser.add_argument("--in-place", action="store_true", help="allow OUT to be IN")
    add_project_options(parser)


def run(arguments: argparse.Namespace) -> int:
    output, layout = arguments.output, LAYOUTS.get(arguments.layout)
    try:
        data, losses = converted(arguments.input, layout, as_text=output == "-" or output.lower().endswith(".mlir"))
    except Malformed as error:
        terminal.complain(f"{arguments.input}: at byte {error.start}: {error.message}")
        return Exit.FAILED
    if output == "-":
        sys.stdout.buffer.write(data)
    else:
        save(data, output, arguments.input, in_place=arguments.in_place)
    for loss in losses:
        terminal.tell(f"warning: `{arguments.layout}` cannot hold {loss}")
    return Exit.OK
