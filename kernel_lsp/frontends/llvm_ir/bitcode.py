"""Turns bitcode into text in a process of its own: LLVM's reader crashes or hangs on some corrupt files."""

import faulthandler
import os
import pickle
import signal
import sys
import warnings
from typing import NamedTuple

from kernel_lsp.frontends.llvm_ir import native

_SECONDS = 5
_SECONDS_PER_MEGABYTE = 10


class Reading(NamedTuple):
    text: str | None
    complaint: str = ""
    """Why there is no text, or what the verifier says of it."""


def read_bitcode(data: bytes) -> Reading:
    native.binding()
    if sys.platform == "win32":
        return _read(data)
    reader, writer = os.pipe()
    # Python warns of a fork beside other threads, but the child uses none of their locks.
    with warnings.catch_warnings(action="ignore", category=DeprecationWarning):
        child = os.fork()
    if not child:
        try:
            faulthandler.disable()
            os.dup2(os.open(os.devnull, os.O_WRONLY), 2)
            signal.alarm(_SECONDS + _SECONDS_PER_MEGABYTE * len(data) // 2**20)
            _limit_memory(len(data))
            with os.fdopen(writer, "wb") as pipe:
                pickle.dump(_read(data), pipe)
            os._exit(0)
        finally:
            os._exit(1)
    os.close(writer)
    with os.fdopen(reader, "rb") as pipe:
        answer = pipe.read()
    status = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
    if status:
        return Reading(None, "its reader does not finish" if status == -signal.SIGALRM else "its reader crashes")
    return Reading(*pickle.loads(answer))


def _limit_memory(size: int) -> None:
    """A corrupt count can ask for gigabytes. And a crash is to leave no core file."""
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
        if sys.platform == "linux":
            with open("/proc/self/statm") as pages:
                cap = int(pages.read().split()[5]) * resource.getpagesize() + 2**28 + 200 * size
            soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
            resource.setrlimit(resource.RLIMIT_DATA, (cap if soft == resource.RLIM_INFINITY else min(cap, soft), hard))


def _read(data: bytes) -> Reading:
    try:
        parsed = native.parse(data)
    except native.InvalidModule as error:
        return Reading(None, str(error))
    text = str(parsed)
    try:
        native.verify(parsed)
    except native.InvalidModule as error:
        return Reading(text, str(error))
    return Reading(text)
