"""Runs the clang driver on unsaved text, for its IR and its errors."""

import json
import os
import re
import select
import subprocess
import sys
import tempfile
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple, Self

from kernel_lsp.frontends.llvm_ir.model import Location
from kernel_lsp.model.errors import Cancelled
from kernel_lsp.model.paths import normalized
from kernel_lsp.model.text import decode, encode
from kernel_lsp.project.toolchain import clang_command

# Unoptimized, yet open to passes, with the names and the lines that lead back to the source.
IR_FLAGS = ("-O0", "-Xclang", "-disable-O0-optnone", "-fno-discard-value-names", "-gline-tables-only", "-gcolumn-info")
_PLAIN_MESSAGES = ("-fno-caret-diagnostics", "-fno-color-diagnostics", "-fno-spell-checking", "-ferror-limit=100")
_MESSAGE = re.compile(r"^(?:(.+?):(\d+):(\d+): |[\w.-]+: )?(?:fatal )?(error|warning|note): (.*?)\r?$", re.MULTILINE)
_NOT_FOUND = re.compile(r"'(.+)' file not found")
_OPENCL = frozenset({"cl", "clcpp"})
_POLL_SECONDS = 0.005
_OUTPUTS = ("out.ll", "messages", "includes")
_JANITOR = ThreadPoolExecutor(1)
_STANDARD_INPUT = "/dev/stdin" if os.path.exists("/dev/stdin") else None


class CompileError(NamedTuple):
    message: str
    places: tuple[Location, ...]
    """Its own place, then those of its notes. None for an error about the command line."""
    notes: tuple[tuple[Location, str], ...] = ()


class Outcome(NamedTuple):
    ir: bytes | None
    errors: tuple[CompileError, ...]
    includes: tuple[str, ...]
    warnings: tuple[CompileError, ...] = ()


class Job:
    """One run of clang, which starts at once and then waits for the file's text: its start-up can be paid ahead.

    `others` stand in for the files at their paths, which need not exist.
    """

    def __init__(self, path: str, arguments: Sequence[str], others: Mapping[str, bytes]) -> None:
        self._scratch = tempfile.TemporaryDirectory(prefix="kernel-lsp-")
        scratch = self._scratch.name
        roots = {name: _write(scratch, str(number), data) for number, (name, data) in enumerate(others.items())}
        for each in roots.values():
            os.utime(each, (1, 1))  # A preamble knows a `#pragma once` header again by its size and time.
        self._text_path = _STANDARD_INPUT or os.path.join(scratch, "text")
        command = [*clang_command(), *arguments, *IR_FLAGS, *_PLAIN_MESSAGES]
        command += [] if _OPENCL.intersection(arguments) else ["-w"]  # Other languages have a server for them.
        command += ["-vfsoverlay", _overlay({**roots, path: self._text_path}, scratch)]
        command += ["-Xclang", "-header-include-file", "-Xclang", "includes", "-Xclang", "-sys-header-deps"]
        command += ["-fno-crash-diagnostics", "-S", "-emit-llvm", *([] if "-o" in arguments else ["-o", "out.ll"])]
        # The driver looks for its input on the real disk; only what that includes comes through the overlay.
        command += [path] if os.path.isfile(path) else ["-include", path, _write(scratch, "empty", b"")]
        self._command = command
        self._process = self._start() if _STANDARD_INPUT else None

    def _start(self) -> "subprocess.Popen[bytes]":
        with open(os.path.join(self._scratch.name, "messages"), "wb") as messages:
            pipe = subprocess.PIPE
            return subprocess.Popen(self._command, cwd=self._scratch.name, stdin=pipe, stdout=pipe, stderr=messages)

    @property
    def is_waiting(self) -> bool:
        return self._process is None or self._process.poll() is None

    def feed(self, text: bytes) -> Self:
        if self._process is None:
            _write(self._scratch.name, "text", text)
            self._process, text = self._start(), b""
        assert self._process.stdin
        with suppress(OSError), self._process.stdin as pipe:  # If it has died, `outcome` tells.
            pipe.write(text)
        self._process.stdin = None
        return self

    def outcome(self, cancelled: Callable[[], bool]) -> Outcome:
        assert self._process
        try:
            while not _has_ended(self._process):
                if cancelled():
                    raise Cancelled
            status = self._process.returncode
            ir, messages, listed = (_read(os.path.join(self._scratch.name, name)) for name in _OUTPUTS)
        finally:
            self.close()
        errors, warnings = _diagnostics(decode(messages))
        if status and not errors:
            errors = (CompileError(f"clang crashed (exit status {status})", ()),)
        lines = dict.fromkeys(decode(listed).splitlines())
        includes = tuple(normalized(re.sub(r"\\(.)", r"\1", line)) for line in lines)
        return Outcome(None if status else ir, errors, includes, warnings)

    def close(self) -> None:
        if self._process:
            self._process.kill()
            with suppress(OSError), self._process:
                self._process = None
        # Removing a folder can take as long as the compile did.
        _JANITOR.submit(self._scratch.cleanup)


def compile_to_ir(
    path: str, arguments: Sequence[str], texts: Mapping[str, bytes], cancelled: Callable[[], bool]
) -> Outcome:
    """One job from start to end. `texts` has the file's own among them."""
    others = {name: data for name, data in texts.items() if name != path}
    return Job(path, arguments, others).feed(texts[path]).outcome(cancelled)


def absent_header(message: str) -> str | None:
    found = _NOT_FOUND.match(message)
    return found[1] if found else None


def _has_ended(process: "subprocess.Popen[bytes]") -> bool:
    """Its standard output closes as it ends, which `wait` with a time-out would notice late."""
    if sys.platform != "win32" and process.stdout and not select.select([process.stdout], [], [], _POLL_SECONDS)[0]:
        return False
    try:
        process.wait(_POLL_SECONDS if sys.platform == "win32" else None)
    except subprocess.TimeoutExpired:
        return False
    return True


def _overlay(roots: Mapping[str, str], scratch: str) -> str:
    files = [{"type": "file", "name": name, "external-contents": contents} for name, contents in roots.items()]
    overlay = {"version": 0, "use-external-names": False, "roots": files}
    return _write(scratch, "overlay.json", encode(json.dumps(overlay, ensure_ascii=False)))


def _write(folder: str, name: str, data: bytes) -> str:
    path = os.path.join(folder, name)
    with open(path, "wb") as file:
        file.write(data)
    return path


def _read(path: str) -> bytes:
    try:
        with open(path, "rb") as file:
            return file.read()
    except FileNotFoundError:
        return b""


def _diagnostics(messages: str) -> tuple[tuple[CompileError, ...], tuple[CompileError, ...]]:
    """The errors, and the warnings."""
    by_level: dict[str, list[CompileError]] = {"error": [], "warning": []}
    last: list[CompileError] = []
    for path, line, column, level, message in _MESSAGE.findall(messages):
        places = (Location(normalized(path), int(line), int(column)),) if path else ()
        if level == "note" and last:
            notes = last[-1].notes + tuple((place, message) for place in places)
            last[-1] = last[-1]._replace(places=last[-1].places + places, notes=notes)
        elif level != "note" and not message.startswith("too many errors"):
            last = by_level[level]
            last.append(CompileError(message, places))
    return tuple(by_level["error"]), tuple(by_level["warning"])
