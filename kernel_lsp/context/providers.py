"""The index of a project: who provides a name, and in which order a host pastes its files.

A *host* of a kernel file is a program or a build file that names it. Hosts, the files beside the kernel file and the
build files above it are *close*: what they define is meant for this file. Any other file is *far*. The index is filled
a name at a time, and a file is parsed only if its bytes hold that name.
"""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from itertools import islice, takewhile
from typing import NamedTuple

from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.context.definitions import Definer, Definition
from kernel_lsp.context.neighbours import Neighbours, neighbours_of
from kernel_lsp.context.outline import declarations_in, definitions_in
from kernel_lsp.frontends.c.conditions import conditionals_of, macro_of
from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.c.lexer import DIRECTIVE, code_of, words_of
from kernel_lsp.model.text import decode, encode
from kernel_lsp.project.disk import folders_upward
from kernel_lsp.project.languages import is_header
from kernel_lsp.project.listing import is_build_file

_MOST_FAR = 8
_MOST_DEFINERS = 200
_MOST_LINES = 32
_FILE_NAME = re.compile(r"(?:\w{2,}:)?([^\s%{}$*\0]{1,300}\.\w{1,8})")
_MARKS_OF_A_DEFINER = (b"-D", b'"#define', b"n#define", b"typedef", b"efine", b'["')
# It only spares files a parse. The name comes first, which makes it quick.
_DEFINED_IN_A_STRING = (
    rb"""NAME(?:(?<="NAME)"|(?<=-DNAME)|(?<=-D NAME)|(?<=define NAME)[^"\r\n]*"|(?<= NAME);(?:\\n)?")"""
)
_KERNEL_WORDS = frozenset({"kernel", "__kernel", "KERNEL", "__global__"})


class Order(NamedTuple):
    """What a host puts before the file."""

    host: str
    files: tuple[str, ...]
    flags: tuple[str, ...] = ()
    absent: tuple[str, ...] = ()
    """The files that it lists right before, and that are not in the project."""


class Providers:
    def __init__(self, path: str, near: Neighbours) -> None:
        self._path, self.near = path, near
        self._definer = cache(lambda path: Definer(near, path))
        self.close = cache(self._close)
        self.far = cache(self._far)
        self._far_from = cache(self._nearest_first)
        self.orders = cache(self._orders)

    @cached_property
    def hosts(self) -> list[str]:
        itself = [] if self.near.is_kernel_file(self._path) else [self._path]
        return [*itself, *self.near.hosts_of(self._path)]

    @cached_property
    def _close_paths(self) -> dict[str, None]:
        near, folder = self.near, os.path.dirname(self._path)
        beside = (path for path in near.paths if os.path.dirname(path) == folder and not near.is_kernel_file(path))
        return dict.fromkeys((*self.hosts, *beside, *near.build_files))

    @cached_property
    def _far_paths(self) -> list[str]:
        near = self.near
        programs = (path for path in near.paths if not (near.is_kernel_file(path) or is_build_file(path)))
        return [path for path in programs if path not in self._close_paths and _may_define(path, near.data(path))]

    def _nearest_first(self, anchor: str) -> list[str]:
        above = list(folders_upward(os.path.dirname(anchor)))
        return sorted(self._far_paths, key=lambda path: -sum(path.startswith(each + os.sep) for each in above))

    def _in(self, paths: Iterable[str], name: str) -> Iterator[list[Definition]]:
        return filter(None, (self._definer(path).definitions(name) for path in self.near.mentioning(name, paths)))

    def of_the_build(self, name: str) -> list[Definition]:
        return next(self._in(self.near.build_files, name), [])

    def _close(self, name: str) -> list[Definition]:
        """The definitions in the first close file that has any."""
        for found in self._in(self._close_paths, name):
            if meant := [each for each in found if each.is_explicit or each.path in self.hosts]:
                return meant
        return []

    def _far(self, name: str, anchor: str) -> list[Definition]:
        """The definitions in the far file nearest to `anchor`. Only a macro or a type can be meant for every kernel."""
        pattern = re.compile(_DEFINED_IN_A_STRING.replace(b"NAME", re.escape(encode(name))))
        paths = (path for path in self._far_from(anchor) if pattern.search(self.near.data(path)))
        for found in self._in(islice(paths, _MOST_FAR), name):
            if meant := [each for each in found if each.is_explicit and each.declaration[:7] in ("", "typedef")]:
                return meant
        return []

    def passes(self, flag: str) -> bool:
        """Whether some run of the host may build the file with this switch."""
        name, value = macro_of(flag), flag.partition("=")[2]
        if flag[1] != "D":
            return False
        if found := self.close(name) or self.far(name, self._path):
            return any(not (value and each.is_known) or each.value == value for each in found)
        if self.is_quoted_by_a_host(name) and any(self.near.mentioning("-D", self.hosts)):
            return True
        start = re.split(r"(?<=_)|(?=\d)", name, maxsplit=1)[0]
        ways = (f"{way}{start}{end}" for way in ("-D", "-D ", "#define ") for end in '"%{')
        paths = (path for way in ways for path in self.near.mentioning(way, (*self._close_paths, *self._far_paths)))
        is_spelt = any(self._definer(path).may_spell(name, start) for path in paths if not is_build_file(path))
        end = name.removeprefix(start)
        return is_spelt and (end[:1].isdigit() or any(self.near.mentioning(f'"{end}"')))

    def is_built_with(self, flag: str) -> bool:
        return any(each.flag == flag for each in self.of_the_build(macro_of(flag)))

    def is_quoted_by_a_host(self, name: str) -> bool:
        hosts = self.near.mentioning(name, self.hosts)
        return any(each.strip(" =") == name for path in hosts for each in self._definer(path).literals)

    def files_that_define(self, names: Iterable[str], paths: Iterable[str]) -> list[str]:
        """First those that define the most."""
        near, wanted = self.near, set(names)
        words = list(map(encode, wanted))
        candidates = islice((path for path in paths if any(map(near.data(path).__contains__, words))), _MOST_DEFINERS)
        counts = {path: len(wanted & definitions_in(near.unwrapped(path)).keys()) for path in candidates}
        return sorted(filter(counts.__getitem__, counts), key=lambda path: -counts[path])

    def in_headers(self, name: str) -> Iterator[Definition]:
        """The macros, types and enumerators of the headers that a host includes, and which it may hand on."""
        near = self.near
        included = (near.resolve(each.name, host) for host in self.hosts for each in includes_of(near.data(host)))
        for path in near.mentioning(name, dict.fromkeys(each for each in included if each and is_header(each))):
            data = near.data(path)
            for defined, value, _ in conditionals_of(data).definitions:
                if defined == name and value and not words_of(encode(value)) - {"f", "u"}:
                    yield Definition(name, value, path)
            for each in declarations_in(data):
                if name in each.names and each.is_a_type:
                    yield Definition(name, "", path, declaration=decode(each.code))

    @cached_property
    def barrier_wrappers(self) -> set[str]:
        """The functions of the project's kernel files that call a barrier themselves."""
        texts = map(self.near.unwrapped, self.near.mentioning("barrier", self.near.kernel_files))
        return {
            name for text in texts for each in declarations_in(text) if b"barrier" in each.code for name in each.names
        }

    def has_only_helpers(self, path: str) -> bool:
        """Whether the file has only helpers: no kernel, and no bare statements."""
        data = self.near.unwrapped(path)
        has_kernels = _KERNEL_WORDS & words_of(DIRECTIVE.sub(b"", code_of(data)))
        return not (has_kernels or any(each.is_a_statement for each in declarations_in(data)))

    def _orders(self) -> list[Order]:
        """The shortest first."""
        hosts = [host for host in self.hosts if host != self._path and not is_build_file(host)]
        found = (order for host in hosts for order in (*self._as_included(host), self._as_named(host)) if order)
        return sorted(found, key=lambda each: (not each.flags, len(each.files), each.host))

    def _as_named(self, host: str) -> Order | None:
        near = self.near
        files: list[str] = []
        branches: list[int] = []
        absent: list[str] = []
        included = {each.name for each in includes_of(near.data(host))}
        for text in self._definer(host).literals:
            # The host may paste the branches of one `#if` around its files.
            directive = text.replace("\\n", "").strip()
            if directive.startswith("#if"):
                branches.append(len(files))
            elif directive.startswith("#el") and branches:
                del files[branches[-1] :]
            elif directive.startswith("#endif"):
                del branches[-1:]
            if not (name := _FILE_NAME.fullmatch(text)):
                absent.clear()
            elif (file := near.resolve(name[1], host)) == self._path:
                return Order(host, tuple(dict.fromkeys(files)), absent=tuple(absent))
            elif file is None:
                absent += [text] * near.is_kernel_file(os.path.join(near.root, name[1]))
            # A header that the host names and does not include is one that it reads when it runs.
            elif near.is_kernel_file(file) or (is_header(file) and text not in included):
                files.append(file)
        return None

    def _as_included(self, host: str) -> Iterator[Order]:
        """Orders from a script's string that includes the file, after macros and other includes."""
        near = self.near
        for text in () if not host.endswith(".py") else map(encode, self._definer(host).literals):
            for include in includes_of(text):
                if near.resolve(include.name, host) != self._path:
                    continue
                lines: Iterable[bytes] = reversed(text[: include.start].split(b"\n")[-_MOST_LINES:-1])
                plain = list(takewhile(_is_a_plain_directive, lines))
                above = b"\n".join(plain[::-1])
                files = tuple(filter(None, (near.resolve(each.name, host) for each in includes_of(above))))
                macros = (each for each in conditionals_of(above).definitions if not {*each[1]} & {*"$%{("})
                flags = tuple(Definition(name, value or "1", host).flag for name, value, _ in macros)
                if files and self._path not in files:
                    yield Order(host, files, flags)


def _is_a_plain_directive(line: bytes) -> bool:
    return line.lstrip().startswith((b"#define", b"#include"))


def _may_define(path: str, data: bytes) -> bool:
    """A script is slow to parse, and most have nothing to do with kernels."""
    is_of_interest = not path.endswith(".py") or any(word in data for word in (b"opencl", b"cuda", b"cupy", b"#define"))
    return is_of_interest and any(mark in data for mark in _MARKS_OF_A_DEFINER)


def providers_of(unit: Unit) -> Providers:
    return _providers(unit.origin or unit)


@stage
def _providers(unit: Unit) -> Providers:
    return Providers(unit.path, neighbours_of(unit))
