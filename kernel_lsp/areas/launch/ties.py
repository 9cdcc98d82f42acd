"""Which kernel a host means by a name.

A program's *origins* are the kernel files and the strings that its expression leads back to. They decide. Where they
are out of sight, the host's own strings and the files that it names come next, and then the whole project. The files
that hold a program's other kernels then count as its text.
"""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache, lru_cache
from typing import NamedTuple

from kernel_lsp.areas.launch.cells import name_in
from kernel_lsp.areas.launch.creations import Creation
from kernel_lsp.areas.launch.declared import common, has_word, kernels_in, may_make, may_paste, shows_all_kernels
from kernel_lsp.areas.launch.facts import Kernel
from kernel_lsp.areas.launch.host_code import HostCode
from kernel_lsp.context.embedded import MOST_STRINGS, opencl_strings
from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.context.wrappers import only
from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.c.lexer import NOT_CODE, code_of, uncommented, words_of
from kernel_lsp.frontends.host.cxx_syntax import Node, arguments_of, callee_of, text_of
from kernel_lsp.frontends.host.functions import Frame, Frames, Function, Site, returns_of
from kernel_lsp.frontends.host.variables import Host, Place
from kernel_lsp.model.text import SourceText, decode, encode

_NAMES = ("identifier", "field_expression")
_MOST_NODES = 2_000
_MOST_CALLERS = 12
_DEEPEST = 3
_MAY_GIVE_TEXT = re.compile(r"(?!cl(?:Create|Build)|Program$)(?i:.*(?:kernel|source|src|prog|code))")
_CREATES = b"clCreateProgramWithSource"
_PASTES_ANYTHING = b"#define JOIN(a, b) a##b"
_FILE_NAME = re.compile(r"[\w./\\ -]*\w\.cl")
_MADE_BY_THE_BUILD = re.compile(r"\w*source_(\w+)")
_NOT_FROM_TEXT = re.compile(rb"clCreateProgramWith(?:Binary|IL|BuiltIn)|clLinkProgram|Binaries|linkProgram")
_NOT_THE_TEXT = re.compile(r"(?i).*(?:context|ctx|device|queue|err|status|opts|options|flags).*")


class Text(NamedTuple):
    """The OpenCL of a file, or of one string of the host."""

    path: str
    data: bytes
    kernels: tuple[Kernel, ...]


class Origins(NamedTuple):
    texts: list[Text] | None
    """Empty if the trail ends nowhere, and None if it ends at a file that the project lacks."""
    hosts: tuple[Host, ...]
    """The files that the trail goes through."""


class Ties:
    def __init__(self, code: HostCode) -> None:
        self._code, self._near = code, code.near
        self._texts, self._origins = cache(self._texts_of), cache(self._origins_of)
        self._pasted = cache(lambda host: [each for each in includes_of(host.data) if each.name.endswith(".cl")])
        self._named_files, self._own_texts = cache(self._files_named_in), cache(self._texts_named_in)
        self._creating_macros, self._kernels = cache(self._macros_that_create), cache(self._kernels_in_project)

    def kernel(self, creation: Creation) -> Kernel | None:
        found = next(filter(None, self._searched(creation)), None)
        return common(found) if found else None

    def _searched(self, creation: Creation) -> Iterator[list[Kernel]]:
        name, origins = creation.name, self._origins(creation.program, creation.trail.frames).texts or []
        yield _named(origins, name)
        # Macros may make the kernel there, and one elsewhere is then only a namesake.
        if not any(has_word(each.data, name) or may_paste(each.data, name) for each in origins):
            yield _named(own := self._own_texts(creation.named_at.host), name)
            if origins and not any(includes_of(each.data) for each in origins) and len(own) > 1:
                return
            yield self._kernels(name)

    def _kernels_in_project(self, name: str) -> list[Kernel]:
        return _named((text for path in self._near.all_mentioning(name) for text in self._texts(path)), name)

    def kernels_instead_of(self, creation: Creation, tied: list[tuple[Creation, Kernel]]) -> tuple[str, ...] | None:
        """The program's kernels, if it surely has none of that name."""
        name, host, code = creation.name, creation.named_at.host, code_of(creation.named_at.host.data)
        texts, hosts = self._origins(creation.program, creation.trail.frames)
        if texts == [] and code.count(_CREATES) == 1 and all(self._named_files(host).values()):
            texts = self._own_texts(host)
        if texts == [] and (paths := {kernel.span.path for each, kernel in tied if _is_of_one_program(each, creation)}):
            texts = [text for path in sorted({*paths, host.source.path}) for text in self._texts(path)]
        # A helper that builds from text too takes binaries only as a cache.
        loaders = (code, *(each for it in hosts if _CREATES not in (each := code_of(it.data))))
        hosts = (host, *hosts)
        if not texts or any(map(_NOT_FROM_TEXT.search, loaders)) or any(encode(f"={name}") in it.data for it in hosts):
            return None
        # A string may be joined with others, and a file with the project's other files.
        joined = [*texts, *(each for it in hosts for each in self._own_texts(it)), *self._included(texts)]
        if any(may_make(each.data, name) for each in joined) or self._kernels(name):
            return None
        if not all(shows_all_kernels(each.data, each.kernels) for each in texts):
            return None
        return tuple(dict.fromkeys(kernel.name for text in texts for kernel in text.kernels)) or None

    def _included(self, texts: list[Text]) -> Iterator[Text]:
        """A header that is nowhere may paste any name."""
        waiting, seen = list(texts), set[str | None]()
        while waiting:
            text = waiting.pop()
            for path in {self._near.resolve(each.name, text.path) for each in includes_of(text.data)} - seen:
                seen.add(path)
                waiting.append(header := Text(path or "", self._near.data(path) if path else _PASTES_ANYTHING, ()))
                yield header

    def _texts_of(self, path: str) -> list[Text]:
        data, language = self._near.data(path), self._near.language(path)
        if self._near.is_kernel_file(path):
            return [_text(path, data, self._near.unwrapped(path))]
        has_strings = language and language.is_c_family and b"kernel" in data
        return [_text(path, data, each) for each in _in_strings(data)] if has_strings else []

    def _files_named_in(self, host: Host) -> dict[str, str | None]:
        literals = (decode(each[0][1:-1]) for each in NOT_CODE.finditer(uncommented(host.data)))
        variables = map(_MADE_BY_THE_BUILD.fullmatch, sorted(words_of(code_of(host.data))))
        made = (name for each in variables if each and self._file(name := f"{each[1]}.cl", host))
        return {each: self._file(each, host) for each in (*filter(_FILE_NAME.fullmatch, literals), *made)}

    def _file(self, name: str, host: Host) -> str | None:
        return file_named(self._near, name, host.source.path)

    def _texts_named_in(self, host: Host) -> list[Text]:
        paths = dict.fromkeys([host.source.path, *filter(None, self._named_files(host).values())])
        return [text for path in paths for text in self._texts(path)]

    def _macros_that_create(self, host: Host) -> list[Node]:
        names = (name for name, each in host.macros.items() if all(_CREATES in it.words for it in each))
        return [each.parent for name in names for each in host.named(name) if each.parent]

    def _macros_creating(self, host: Host, program: Place) -> list[Node]:
        """The calls of macros that make a program from text, and have this variable as their first argument."""
        name = [text_of(program.node)]
        named = [each for each in self._creating_macros(host) if list(map(text_of, arguments_of(each)[:1])) == name]
        return [] if named and any(each.value for each in host.writes(program.variable)) else named

    def _origins_of(self, program: Site, frames: Frames) -> Origins:
        waiting, seen = [(program, frames)], set[Site]()
        paths: list[str | None] = []
        found: list[Text] = []
        while waiting and len(seen) < _MOST_NODES:
            site, frames = waiting.pop()
            if site in seen:
                continue
            seen.add(site)
            host, node = site
            if (name := host.string(node)) and _FILE_NAME.fullmatch(name):
                paths.append(self._file(name, host))
                continue
            if node.type in _NAMES and _NOT_THE_TEXT.fullmatch(text_of(name_in(node))):
                continue
            if (node.type.endswith("string_literal") or callee_of(node).isupper()) and not site.is_in_a_macro:
                found += (each for each in self._texts(host.source.path) if each.data[slice(*node.byte_range)].strip())
            elif place := host.place(node):
                paths += self._files_in(host, place)
            waiting += self._sources(site, frames)
        hosts = tuple(dict.fromkeys(each.host for each in seen if not each.is_in_a_macro))
        texts = [*found, *(text for path in paths if path for text in self._texts(path))]
        return Origins(None if None in paths else list(dict.fromkeys(texts)), hosts)

    def _files_in(self, host: Host, place: Place) -> Iterator[str | None]:
        """The kernel files that a variable is made of, by the build or by `#include`."""
        variable = place.variable
        if not host.writes(variable) and (made := _MADE_BY_THE_BUILD.fullmatch(text_of(place.node))):
            yield from filter(None, [self._file(f"{made[1]}.cl", host)])
        if variable.declaration:
            start = variable.declaration.start_byte
            end = code_of(host.data).find(b";", start)
            yield from (self._file(each.name, host) for each in self._pasted(host) if start < each.start < end)

    def _sources(self, site: Site, frames: Frames) -> Iterator[tuple[Site, Frames]]:
        """The expressions that one is computed from."""
        host, node = site
        nodes = node.named_children
        if node.type == "call_expression" and len(frames) < _DEEPEST and _MAY_GIVE_TEXT.match(callee_of(node)):
            for function in self._code.definitions(site)[:_MOST_CALLERS]:
                yield from ((Site(function.host, it), (*frames, Frame(site, function))) for it in returns_of(function))
        elif place := host.place(node):
            write, calls = host.reaching(place, node, is_handle=True), self._macros_creating(host, place)
            function = Function(host, place.variable.scope)
            position = function.position_of(place.variable.declaration)
            nodes = arguments_of(calls[0]) if len(calls) == 1 else [write.value] if write and write.value else []
            if write and not nodes and position is not None:
                for caller, call in (
                    [frames[-1].call] if frames else (self._code.callers(function) or [])[:_MOST_CALLERS]
                ):
                    yield from ((Site(caller, it), frames[:-1]) for it in arguments_of(call)[position : position + 1])
        yield from ((Site(host, each), frames) for each in nodes)


def file_named(near: Neighbours, name: str, host: str) -> str | None:
    """The working directory is not known, so a name may be found by its end."""
    name = name.replace("\\\\", "/")
    beside = near.resolve(os.path.basename(name), host)
    is_beside = beside and os.path.dirname(beside) == os.path.dirname(host)
    return near.resolve(name.lstrip("/"), host) or (beside if is_beside else None)


def _is_of_one_program(first: Creation, second: Creation) -> bool:
    (host, one), (other_host, other) = first.program, second.program
    places = [host.place(one), host.place(other)] if host is other_host and one.text == other.text else [None]
    writes = {it and (it.variable, host.reaching(it, it.node, is_handle=True)) for it in places}
    return len(writes) == 1 and None not in writes and not (first.trail.frames or second.trail.frames)


def _named(texts: Iterable[Text], name: str) -> list[Kernel]:
    return [each for text in texts for each in text.kernels if each.name == name]


@lru_cache(maxsize=512)
def _text(path: str, data: bytes, opencl: bytes) -> Text:
    return Text(path, opencl, tuple(kernels_in(SourceText(path, data), opencl)))


@lru_cache(maxsize=16)
def _in_strings(data: bytes) -> list[bytes]:
    """Each text is as long as the file, so only the first strings with kernels get one of their own."""
    strings = [each.pieces for each in opencl_strings(data, [])]
    apart = [each for each in strings if any(b"kernel" in data[piece.start : piece.end] for piece in each)]
    apart = apart[:MOST_STRINGS]
    rest = [piece for each in strings if each not in apart for piece in each]
    return [only(data, pieces) for pieces in (*apart, rest) if pieces]
