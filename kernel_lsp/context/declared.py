"""The macros that a project's build files and host programs pass to the compiler, read as text."""

import os
import re
from collections.abc import Iterable
from functools import cached_property, lru_cache
from typing import NamedTuple

from kernel_lsp.context.host_values import Kind, passed_by
from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.context.pasting import hosts_of
from kernel_lsp.frontends.c.lexer import NOT_CODE
from kernel_lsp.model.text import decode
from kernel_lsp.project.listing import is_build_file

_FLAG = re.compile(r"""(?<![\w-])-D ?([A-Za-z_]\w*)(=[^\s"'\\);]*)?""")
_DEFINE = re.compile(r"""#define +([A-Za-z_]\w*)( +[^"\\\r\n]*)?""")
_OPEN_DEFINE = re.compile(rb"#define +\w+ +\Z")
_CMAKE = re.compile(r"(?:compile_definitions|COMPILE_DEFINITIONS)\s*\(?([^()]{0,2000})\)")
_CMAKE_ITEM = re.compile(r"(?<![\w${<-])([A-Za-z_]\w*)(=[^\s\"]*)?")
_REMARK = re.compile(r"(?:^|\s)#[^\r\n]*")
_PLAIN_VALUE = re.compile(r"-?[\w.]+")


class Declared(NamedTuple):
    name: str
    value: str | None
    """None if it is worked out when the build or the program runs."""
    path: str
    kind: Kind | None = None
    """If it is known to be a number."""

    @property
    def flag(self) -> str:
        return f"-D{self.name}" if self.value == "1" else f"-D{self.name}={self.value}"


def declared_in(near: Neighbours, paths: Iterable[str]) -> dict[str, Declared]:
    """The first word on each macro counts."""
    declared: dict[str, Declared] = {}
    for path in paths:
        data = near.data(path)
        for name, value in _of_host(data) if _is_a_program(path) else _of_build_file(data):
            plain = value[1:].strip() if value else "1"
            declared.setdefault(name, Declared(name, plain if _PLAIN_VALUE.fullmatch(plain) else None, path))
    return declared


class HostMacros:
    """For a kernel file, those of the files that name it, then of its folder, then of the build."""

    def __init__(self, path: str, near: Neighbours) -> None:
        self._path, self._near = path, near
        self._worked_out: dict[str, Declared] = {}

    @cached_property
    def hosts(self) -> list[str]:
        itself = [] if self._near.is_kernel_file(self._path) else [self._path]
        return [*itself, *hosts_of(self._near, self._path)]

    @cached_property
    def _declared(self) -> dict[str, Declared]:
        near, folder = self._near, os.path.dirname(self._path)
        beside = (path for path in near.paths if os.path.dirname(path) == folder and not near.is_kernel_file(path))
        return declared_in(near, dict.fromkeys((*self.hosts, *beside, *near.build_files)))

    def get(self, name: str) -> Declared | None:
        declared = self._declared.get(name)
        if declared is None or declared.value or not _is_a_program(declared.path):
            return declared
        if name not in self._worked_out:
            value, kind = passed_by(self._near, declared.path, name)
            self._worked_out[name] = declared._replace(value=value, kind=kind)
        return self._worked_out[name]


def _is_a_program(path: str) -> bool:
    return not (is_build_file(path) or path.endswith(".py"))


def is_put_together(near: Neighbours, name: str) -> bool:
    """Whether the host builds the name of two strings, as in `"#define ROUTINE_" + routine`."""
    start, separator, end = name.partition("_")
    has_start = separator and any(any(near.mentioning(f'{way}{start}_"')) for way in ("#define ", "-D"))
    return bool(has_start and any(near.mentioning(f'"{end}"')))


def _of_build_file(data: bytes) -> list[tuple[str, str]]:
    text = _REMARK.sub("", decode(data))
    return [*_FLAG.findall(text), *(pair for items in _CMAKE.findall(text) for pair in _CMAKE_ITEM.findall(items))]


@lru_cache(maxsize=64)
def _of_host(data: bytes) -> list[tuple[str, str]]:
    if b"-D" not in data and b"#define" not in data:
        return []
    literals = list(NOT_CODE.finditer(data))
    strings = [decode(found[0]) for found in literals if found[0][:1] == b'"']
    # A raw string that ends in the middle of a definition is completed with a value.
    strings += [decode(end[0]) for found in literals if (end := _OPEN_DEFINE.search((found["raw"] or b"")[-200:]))]
    return [pair for text in strings for pattern in (_FLAG, _DEFINE) for pair in pattern.findall(text)]
