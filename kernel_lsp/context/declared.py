"""The macros that a project's build files and host programs pass to the compiler, read as text."""

import re
from collections.abc import Iterable
from typing import NamedTuple

from kernel_lsp.context.host_values import Kind, Passed, passed_by
from kernel_lsp.context.lexing import NOT_CODE
from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.project.listing import is_build_file

_FLAG = re.compile(r"""(?<![\w-])-D ?([A-Za-z_]\w*)(=[^\s"'\\);]*)?""")
_DEFINE = re.compile(r"""#define +([A-Za-z_]\w*)( +[^"\\\r\n]*)?""")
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
        is_host = not (is_build_file(path) or path.endswith(".py"))
        pairs = _of_host(data) if is_host else _of_build_file(data)
        passed = passed_by(near, path) if is_host and pairs else {}
        for name, value in pairs:
            plain = value[1:].strip() if value else "1"
            given = Passed(plain, None) if _PLAIN_VALUE.fullmatch(plain) else passed.get(name, Passed(None, None))
            declared.setdefault(name, Declared(name, given.value, path, given.kind))
    return declared


def is_put_together(near: Neighbours, name: str) -> bool:
    """Whether the host builds the name of two strings, as in `"#define ROUTINE_" + routine`."""
    start, separator, end = name.partition("_")
    has_start = separator and any(any(near.mentioning(f'{way}{start}_"')) for way in ("#define ", "-D"))
    return bool(has_start and any(near.mentioning(f'"{end}"')))


def _of_build_file(data: bytes) -> list[tuple[str, str]]:
    text = _REMARK.sub("", data.decode("latin-1"))
    return [*_FLAG.findall(text), *(pair for items in _CMAKE.findall(text) for pair in _CMAKE_ITEM.findall(items))]


def _of_host(data: bytes) -> list[tuple[str, str]]:
    if b"-D" not in data and b'"#define' not in data:
        return []
    strings = (found[0].decode("latin-1") for found in NOT_CODE.finditer(data) if found[0][:1] == b'"')
    return [pair for text in strings for pattern in (_FLAG, _DEFINE) for pair in pattern.findall(text)]
