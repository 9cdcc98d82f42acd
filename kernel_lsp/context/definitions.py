"""What one host program or build file defines for a kernel's compiler: as an option, in a string, or in a table."""

import re
from collections.abc import Iterator
from functools import cached_property, lru_cache
from itertools import islice
from typing import NamedTuple

from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.context.outline import declarations_in
from kernel_lsp.frontends.c.conditions import Macros, conditionals_of
from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.c.lexer import code_of, words_of
from kernel_lsp.frontends.host.cxx import CxxHost
from kernel_lsp.frontends.host.values import HOLES, Host, Unknown, formatted, has_holes, printed
from kernel_lsp.frontends.python.host import PythonHost
from kernel_lsp.model.text import decode, encode
from kernel_lsp.project.listing import is_build_file

_MOST_HEADERS = 24
_NAME = rf"(?P<name>[\w{HOLES}]+)(?P<parameters>\([\w, .]*\))?"
_OPTION = re.compile(rf"""(?<![\w-])-D ?{_NAME}(?:=(?P<value>"[^"]*"|[^\s"'\\;]*))?""")
_DIRECTIVE = re.compile(rf"#define[ \t]+{_NAME}[ \t]*(?P<value>.*)")
_CMAKE = re.compile(r"(?:compile_definitions|COMPILE_DEFINITIONS)\s*\(?([^()]{0,2000})\)")
_BUILD_FILE_COMMENT = re.compile(r"(?:^|\s)#[^\r\n]*")
_TABLES_OF_MACROS = ("defin", "macro", "replace", "subst")


class Definition(NamedTuple):
    name: str
    value: str
    """It contains holes for the parts that are known only at run time."""
    path: str
    parameters: str = ""
    declaration: str = ""
    """The whole declaration, if this is not a macro."""
    is_explicit: bool = True
    """False for an entry of a table that may hold anything."""

    @property
    def is_known(self) -> bool:
        return not has_holes(self.value + self.declaration)

    @property
    def number(self) -> Unknown | None:
        """The kind of number that it is, if only a run can tell which."""
        bare = self.value.strip("()-").lower()
        if bare in (Unknown.REAL.value, *(f"{hole}f" for hole in HOLES)):
            return Unknown.REAL
        return Unknown.INTEGER if bare.rstrip("ul") == Unknown.INTEGER.value else None

    @property
    def is_a_size(self) -> bool:
        return self.value.strip("()-").rstrip("uUlL").isdecimal()

    @property
    def is_a_barrier(self) -> bool:
        return "barrier" in self.value or "__syncthreads" in self.value

    @property
    def flag(self) -> str:
        return f"-D{self.name}{self.parameters}" + ("" if self.value == "1" else f"={self.value}")


class Definer:
    def __init__(self, near: Neighbours, path: str) -> None:
        self._near, self.path = near, path
        self._data = near.data(path)

    @cached_property
    def host(self) -> Host:
        if self.path.endswith(".py"):
            return _python_host(self._data)
        return CxxHost(self._data, self._macro, lambda: self._headers)

    @cached_property
    def literals(self) -> list[str]:
        return [] if is_build_file(self.path) else self.host.literals()

    @cached_property
    def _has_a_helper(self) -> bool:
        """Whether the host has a helper such as `Define(NAME, value)`, which quotes the name itself."""
        words = map(str.lower, words_of(code_of(self._data)) - {"define", "defined"})
        return any("define" in word or "macro" in word for word in words)

    def definitions(self, name: str) -> list[Definition]:
        """The most likely first. Where several branches fill one table or print one type, that is the last one."""
        if is_build_file(self.path):
            return [each for each in self._of_the_build if each.name == name]
        word = re.compile(rf"(?:\b|-D){re.escape(name)}\b")
        is_quoted = any(name in each and word.search(each) for each in self.literals)
        if not (is_quoted or self.path.endswith(".py") or (encode(f"({name}") in self._data and self._has_a_helper)):
            return []
        strings = list(self.host.strings_with(name)) if is_quoted else []
        macros = [each for text in strings for each in self._macros_in(text) if each.name == name]
        later = [each for text in strings for each in self._declarations_in(text, name)]
        for holder, value in self.host.paired_with(name):
            is_explicit = any(word in holder.lower() for word in _TABLES_OF_MACROS)
            later.append(Definition(name, printed(value).strip(), self.path, is_explicit=is_explicit))
        return [*macros, *reversed(later)]

    def may_spell(self, name: str, start: str) -> bool:
        """Whether it builds a macro's name at run time that starts with `start` and may be `name`: `-D DEPTH_%d`."""
        strings = (text for word in (f"D{start}", f" {start}") for text in self.host.strings_with(word))
        names = (each.name for text in strings for each in self._macros_in(text) if has_holes(each.name))
        patterns = (re.sub(f"[{HOLES[1:]}]", ".+", each).replace(Unknown.INTEGER.value, r"\d+") for each in names)
        return any(each.startswith(start) and re.fullmatch(each, name) for each in patterns)

    def _macros_in(self, text: str) -> Iterator[Definition]:
        # A format may be filled in far from where it is written.
        for found in _OPTION.finditer(formatted(text, ())):
            value = "1" if found["value"] is None else found["value"].strip('"')
            is_cut_off = found["value"] == "" and found.end() == len(found.string)
            yield Definition(found["name"], Unknown.ANY.value if is_cut_off else value, self.path, found[2] or "")
        for found in _DIRECTIVE.finditer(text):
            value = found["value"].partition("//")[0].strip()
            is_cut_off = not value and found.end() == len(text) and text.endswith(" ")
            value = Unknown.ANY.value if is_cut_off or value.endswith("\\") else value
            is_a_format = value.startswith(("%", "{", "$"))
            yield Definition(found["name"], formatted(value, ()) if is_a_format else value, self.path, found[2] or "")

    def _declarations_in(self, text: str, name: str) -> Iterator[Definition]:
        for each in declarations_in(data := encode(text)) if ";" in text else ():
            is_constant = b"const" in each.code.partition(b"=")[0]
            is_function = each.code.endswith(b"}")
            if name in each.names and each.is_a_definition and (each.is_a_type or is_constant or is_function):
                whole = decode(data[each.start : each.end])
                value = "" if is_function else whole.partition("=")[2].strip("; ")
                yield Definition(name, value, self.path, declaration=whole)

    @cached_property
    def _of_the_build(self) -> list[Definition]:
        text = _BUILD_FILE_COMMENT.sub("", decode(self._data))
        items = (item.strip('"').removeprefix("-D") for each in _CMAKE.findall(text) for item in each.split())
        found = _OPTION.finditer(" -D".join((text, *items)))
        values = ((each["name"], (each["value"] or "1").rstrip(")")) for each in found)
        return [
            Definition(name, value if re.fullmatch(r"-?[\w.]+", value) else Unknown.ANY.value, self.path)
            for name, value in values
        ]

    @cached_property
    def _texts(self) -> list[bytes]:
        """Its own, and those of the project's headers that it includes."""
        near, paths = self._near, [self.path]
        for path in islice(paths, _MOST_HEADERS):
            included = (near.resolve(each.name, path) for each in includes_of(near.data(path)))
            paths += [each for each in dict.fromkeys(included) if each and each not in paths]
        return [near.data(path) for path in paths[:_MOST_HEADERS]]

    @cached_property
    def _headers(self) -> list[CxxHost]:
        return list(map(CxxHost, self._texts[1:]))

    @cached_property
    def _macros(self) -> Macros:
        return Macros((), self._texts)

    def _macro(self, name: str) -> str | None:
        """The value of a host macro when no flags are given, if there is only one."""
        values = {
            value
            for conditionals in (conditionals_of(text) for text in self._texts if encode(name) in text)
            for defined, value, offset in conditionals.definitions
            if defined == name and self._macros.switches(conditionals.at(offset)) == ()
        }
        return values.pop() if len(values) == 1 else None


@lru_cache(maxsize=32)
def _python_host(data: bytes) -> Host:
    return PythonHost(data)
