"""Runs the clang driver on unsaved text, for its IR and its errors."""

import json
import os
import re
import subprocess
import tempfile
from collections.abc import Callable, Mapping, Sequence
from typing import NamedTuple

from kernel_lsp.frontends.llvm_ir.model import Location
from kernel_lsp.model.errors import Cancelled
from kernel_lsp.model.text import decode, encode
from kernel_lsp.project.toolchain import clang_command

# Unoptimized, yet open to passes, with the names and the lines that lead back to the source.
IR_FLAGS = ("-O0", "-Xclang", "-disable-O0-optnone", "-fno-discard-value-names", "-gline-tables-only", "-gcolumn-info")
_PLAIN_MESSAGES = ("-w", "-fno-caret-diagnostics", "-fno-color-diagnostics", "-fno-spell-checking", "-ferror-limit=100")
_MESSAGE = re.compile(r"^(?:(.+?):(\d+):(\d+): |[\w.-]+: )?(?:fatal )?(error|note): (.*?)\r?$", re.MULTILINE)
_POLL_SECONDS = 0.005


class CompileError(NamedTuple):
    message: str
    places: tuple[Location, ...]
    """Its own place, then those of its notes. None for an error about the command line."""
    notes: tuple[tuple[Location, str], ...] = ()


class Outcome(NamedTuple):
    ir: bytes | None
    errors: tuple[CompileError, ...]
    includes: tuple[str, ...]


def compile_to_ir(
    path: str, arguments: Sequence[str], texts: Mapping[str, bytes], cancelled: Callable[[], bool]
) -> Outcome:
    """`texts` stand in for the files at their paths, which need not exist."""
    with tempfile.TemporaryDirectory(prefix="kernel-lsp-") as scratch:
        output, includes = os.path.join(scratch, "out.ll"), os.path.join(scratch, "includes")
        command = [*clang_command(), *arguments, *IR_FLAGS, *_PLAIN_MESSAGES, "-vfsoverlay", _overlay(texts, scratch)]
        command += ["-Xclang", "-header-include-file", "-Xclang", includes, "-Xclang", "-sys-header-deps"]
        command += ["-fno-crash-diagnostics", "-S", "-emit-llvm", "-o", output]
        # The driver looks for its input on the real disk; only what that includes comes through the overlay.
        command += [path] if os.path.isfile(path) else ["-include", path, _write(scratch, "empty", b"")]
        status, messages = _run(command, scratch, cancelled)
        ir = _read(output) if status == 0 else None
        listed = decode(_read(includes) or b"").splitlines()
    errors = _errors(messages)
    if ir is None and not errors:
        errors = (CompileError(f"clang crashed (exit status {status})", ()),)
    return Outcome(ir, errors, tuple(os.path.normpath(re.sub(r"\\(.)", r"\1", line)) for line in dict.fromkeys(listed)))


def _overlay(texts: Mapping[str, bytes], scratch: str) -> str:
    roots = []
    for number, (path, data) in enumerate(texts.items()):
        roots.append({"type": "file", "name": path, "external-contents": _write(scratch, str(number), data)})
    overlay = {"version": 0, "use-external-names": False, "roots": roots}
    return _write(scratch, "overlay.json", encode(json.dumps(overlay, ensure_ascii=False)))


def _write(folder: str, name: str, data: bytes) -> str:
    path = os.path.join(folder, name)
    with open(path, "wb") as file:
        file.write(data)
    return path


def _read(path: str) -> bytes | None:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return None


def _run(command: list[str], folder: str, cancelled: Callable[[], bool]) -> tuple[int, str]:
    quiet = subprocess.DEVNULL
    with subprocess.Popen(command, cwd=folder, stdin=quiet, stdout=quiet, stderr=subprocess.PIPE) as process:
        try:
            while not cancelled():
                try:
                    messages = process.communicate(timeout=_POLL_SECONDS)[1]
                except subprocess.TimeoutExpired:
                    continue
                return process.returncode, decode(messages)
            raise Cancelled
        finally:
            process.kill()


def _errors(messages: str) -> tuple[CompileError, ...]:
    errors: list[CompileError] = []
    for path, line, column, level, message in _MESSAGE.findall(messages):
        places = (Location(os.path.normpath(path), int(line), int(column)),) if path else ()
        if level == "note" and errors:
            notes = errors[-1].notes + tuple((place, message) for place in places)
            errors[-1] = errors[-1]._replace(places=errors[-1].places + places, notes=notes)
        elif level == "error" and not message.startswith("too many errors"):
            errors.append(CompileError(message, places))
    return tuple(errors)
