"""Which parts of a file the preprocessor keeps, at a fraction of the cost of a compile.

A *region* is the text from one conditional directive to the next. libclang reads *skeletons* of the project's files:
only their directives, and a variable for each region. The variables that it declares are the live regions.
"""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

from kernel_lsp.frontends.c.lexer import DIRECTIVE, uncommented
from kernel_lsp.frontends.clang import ast as libclang

_CONDITIONALS = (b"if", b"el", b"endif")
_KEPT = (*_CONDITIONALS, b"define", b"undef", b"include", b"pragma")


class Region(NamedTuple):
    path: str
    start: int
    end: int


class Skeletons:
    def __init__(self, main: str, texts: Mapping[str, bytes]) -> None:
        self._main = main
        self._texts: dict[str, bytes] = {}
        self._regions: dict[str, Region] = {}
        for number, (path, data) in enumerate(texts.items()):
            skeleton, extents = _skeleton(data)
            self._texts[path] = skeleton.replace(b"__klsp_region_", b"__klsp_region_%d_" % number)
            self._regions |= {f"__klsp_region_{number}_{start}": Region(path, start, end) for start, end in extents}

    def live(self, flags: Sequence[str]) -> set[Region]:
        """No library's header is read, so `flags` must give the macros of theirs that matter."""
        tree = libclang.parse(self._main, ("-x", "c++", "-nostdinc", *flags), self._texts)
        names = map(libclang.spelling, libclang.children(tree.cursor, libclang.Kind.VAR_DECL))
        return {self._regions[name] for name in names if name in self._regions}


@lru_cache(maxsize=128)
def _skeleton(data: bytes) -> tuple[bytes, list[tuple[int, int]]]:
    lines, starts, ends = [], [], []
    for found in DIRECTIVE.finditer(uncommented(data)):
        if found[1].startswith(_KEPT) and (found[1] != b"pragma" or b"once" in found[2]):
            lines.append(data[found.start() : found.end()].lstrip(b"\xef\xbb\xbf"))
        if found[1].startswith(_CONDITIONALS):
            lines.append(b"extern int __klsp_region_%d;" % found.end())
            starts.append(found.end())
            ends.append(found.start())
    return b"\n".join((*lines, b"")), list(zip(starts, (*ends[1:], len(data)), strict=False))
