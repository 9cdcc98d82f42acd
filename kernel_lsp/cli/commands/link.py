"""`kernel-lsp link`: link just the built-ins that a module needs."""

import argparse
import os
import sys
from dataclasses import replace

from kernel_lsp.actions.link import Linked, Options, link
from kernel_lsp.cli.options import add_project_options, project_of
from kernel_lsp.cli.status import Exit
from kernel_lsp.cli.terminal import count, place, tell
from kernel_lsp.engine.pool import run_in_worker
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.text import decode
from kernel_lsp.project.allowed_flags import TRIPLE
from kernel_lsp.project.atomic import write_atomically
from kernel_lsp.project.snapshot import Snapshot


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE", help="OpenCL source, or LLVM IR as text or bitcode")
    parser.add_argument(
        "--library",
        action="extend",
        nargs="+",
        default=[],
        metavar="LIB",
        help="bitcode libraries; the first that defines a symbol supplies it (default: `builtins.libraries`)",
    )
    parser.add_argument(
        "-o", "--output", required=True, metavar="OUT", help="text if it ends in .ll or is -, else bitcode"
    )
    parser.add_argument("--triple", metavar="T", help="the target triple of the result (default: the module's)")
    parser.add_argument("--data-layout", metavar="L", help="the data layout of the result (default: the module's)")
    parser.add_argument("--no-internalize", action="store_true", help="leave the built-ins visible to other modules")
    parser.add_argument("--timings", action="store_true", help="print the time of each phase")
    add_project_options(parser)


def run(arguments: argparse.Namespace) -> int:
    snapshot, output = _snapshot(arguments), arguments.output
    if arguments.triple is not None and not TRIPLE.fullmatch(arguments.triple):
        raise UserError(f"--triple must be a triple such as spir64-unknown-unknown, not `{arguments.triple}`")
    if os.path.exists(output) and any(
        os.path.exists(path) and os.path.samefile(output, path)
        for path in (snapshot.path, *snapshot.settings.builtins_libraries)
    ):
        raise UserError(f"{output} is an input too: choose another file for the result")
    as_text = output == "-" or output.lower().endswith((".ll", ".llir"))
    options = Options(arguments.triple, arguments.data_layout, not arguments.no_internalize, as_text)
    linked: Linked = run_in_worker(link, snapshot, options)
    for error in linked.errors:
        tell(f"{place(error.span)}: {error.severity}[{error.code}]: {error.message}")
    if linked.data is None:
        return Exit.FAILED
    _write(output, linked.data)
    left = f" Left for a later link: {', '.join(linked.left)}." if linked.left else ""
    tell(f"Linked {count(len(linked.symbols), 'symbol')} from the libraries.{left}")
    if arguments.timings:
        for phase, seconds in (*linked.seconds, ("total", sum(seconds for _, seconds in linked.seconds))):
            tell(f"{phase:<12}{seconds * 1000:9.2f} ms")
    return Exit.OK


def _snapshot(arguments: argparse.Namespace) -> Snapshot:
    project = project_of(arguments)
    snapshot = project.snapshot(arguments.file)
    if problems := project.problems(snapshot.path):
        raise UserError("\n".join(problems))
    if not (snapshot.language.is_opencl or snapshot.language.is_llvm):
        raise UserError(f"{arguments.file}: only OpenCL source and LLVM IR can be linked")
    if missing := next((path for path in arguments.library if not os.path.isfile(path)), None):
        raise UserError(f"{missing}: there is no such library")
    libraries = tuple(map(os.path.abspath, arguments.library)) or snapshot.settings.builtins_libraries
    if not libraries:
        raise UserError("there is nothing to link with: give --library, or set `builtins.libraries`")
    return replace(snapshot, settings=replace(snapshot.settings, builtins_libraries=libraries))


def _write(output: str, data: bytes) -> None:
    if output == "-":
        sys.stdout.write(decode(data))
        return
    try:
        if os.path.exists(output) and not os.path.isfile(output):
            # A device or a pipe must be written to, not replaced.
            with open(output, "wb") as stream:
                stream.write(data)
        else:
            write_atomically(os.path.realpath(output), data)
    except OSError as error:
        raise UserError(f"{output} cannot be written: {error.strerror}") from None
