"""Picks a subcommand, and turns whatever goes wrong into a message and an exit status."""

import argparse
import importlib
import io
import os
import sys
from typing import NoReturn

from kernel_lsp import __version__
from kernel_lsp.cli import terminal
from kernel_lsp.cli.status import Exit
from kernel_lsp.model.errors import UserError

# Each is a module of `commands/`, imported only when it runs.
COMMANDS = {
    "check": "report mistakes in files and folders",
    "inspect": "show all that is known about a file",
    "manifest": "write manifests, print one, or fail if one is stale",
    "preview": "show what specializing a function gains",
    "convert": "rewrite MLIR bytecode for another LLVM release, or print its debug info",
    "link": "link just the built-ins that a module needs",
    "trace": "show what a run specialized, from its Proteus trace",
    "explain": "show a rule's page, or list the rules",
    "init": "look at a project, and write a commented kernel-lsp.toml",
    "doctor": "show the tools, flags and settings in force, and where each came from",
    "server": "run the language server on standard input and output",
}


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise UserError(f"{message} (see `{self.prog} --help`)")


def dispatch(words: list[str]) -> int:
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        try:
            return _run(words)
        finally:
            if sys.stdout and not sys.stdout.closed:
                sys.stdout.flush()
    except KeyboardInterrupt:
        return Exit.INTERRUPTED
    except BrokenPipeError:
        _discard_output()
        return Exit.PIPE_CLOSED
    except UserError as error:
        terminal.complain(str(error))
    except OSError as error:
        terminal.complain(str(error))
        _discard_output()
    except Exception as error:
        if os.environ.get("KERNEL_LSP_TRACEBACK"):
            raise
        terminal.complain(f"internal error: {error!r}. Set KERNEL_LSP_TRACEBACK=1 to see where")
    return Exit.COULD_NOT_RUN


def _discard_output() -> None:
    """Python flushes once more as it exits, and would print the same error."""
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def _run(words: list[str]) -> int:
    if not words or words[0] not in COMMANDS:
        _answer_without_a_command(words)
    name, *words = words
    split = words.index("--") if "--" in words else len(words)
    command = importlib.import_module(f"kernel_lsp.cli.commands.{name}")
    parser = _Parser(prog=f"kernel-lsp {name}", description=COMMANDS[name], allow_abbrev=False)
    command.configure(parser)
    arguments = parser.parse_intermixed_args(words[:split])
    if flags := words[split + 1 :]:
        if "flags" not in arguments:
            parser.error("this command takes no compiler flags")
        arguments.flags = flags
    status: int = command.run(arguments)
    return status


def _answer_without_a_command(words: list[str]) -> NoReturn:
    parser = _Parser(
        prog="kernel-lsp",
        usage="kernel-lsp [--version] COMMAND [ARGUMENT...] [-- COMPILER-FLAG...]",
        description="A language server and linter for annotated compute kernels.",
        epilog="commands:\n" + "\n".join(f"  {name:<10}{summary}" for name, summary in COMMANDS.items()),
        formatter_class=argparse.RawDescriptionHelpFormatter,
        allow_abbrev=False,
    )
    parser.add_argument("-V", "--version", action="version", version=f"kernel-lsp {__version__}")
    if words and not words[0].startswith("-"):
        from kernel_lsp.project.setting_kinds import suggestion

        parser.error(f"there is no command `{words[0]}`{suggestion(words[0], COMMANDS)}")
    parser.parse_args(words[:1])
    parser.print_help(sys.stderr)
    parser.exit(Exit.COULD_NOT_RUN)
