"""Finds the line of source that an instruction of a dump was compiled from."""

import os
import re
from collections.abc import Iterable

from kernel_lsp.frontends.llvm_ir.model import Location

SOURCE_NOTE = "compiled from here"
"""The message of the related location by which the server knows a finding's source line."""

_LIBRARY = re.compile(r"[/\\](?:include[/\\](?:sycl|CL|c\+\+)|triton[/\\]language|usr[/\\]include)[/\\]")


def users_location(inlined: Iterable[Location]) -> Location | None:
    """The innermost place that is not in a library: SYCL's accesses all stand in its headers."""
    last = None
    for location in inlined:
        if location.line:
            last = location
            if not _LIBRARY.search(location.path):
                break
    return last


def in_words(location: Location) -> str:
    return f"{os.path.basename(location.path)}:{location.line}"


def candidates(location: Location, dump: str) -> list[str]:
    """A dump that was made elsewhere may have been copied together with its source."""
    folder = os.path.dirname(dump)
    return [os.path.normpath(os.path.join(folder, path)) for path in (location.path, os.path.basename(location.path))]
