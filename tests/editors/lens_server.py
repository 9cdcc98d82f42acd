"""The real server with one more command, behind the lens of `lens.cpp`: it asks a question, then shows a diff."""

import sys

from kernel_lsp.areas.jit.table import JitTable
from kernel_lsp.cli.main import main
from kernel_lsp.model.features import Lens
from kernel_lsp.model.span import Span
from kernel_lsp.server import commands, views


async def replace(context: commands.Context, file: str, name: str | None = None):
    if name is None:
        return views.question("Another name?")
    text = context.snapshot(file).data.decode()
    return views.diff("Renamed", "cpp", text, text.replace("count", name))


def lenses(table, path, real=JitTable.lenses):
    if path.endswith("lens.cpp"):
        return [Lens(Span(path, 1, 1, 1, 2), "Try a name", "kernel-lsp.replace", (path,))]
    return real(table, path)


commands.COMMANDS["kernel-lsp.replace"] = replace
JitTable.lenses = lenses
sys.exit(main())
