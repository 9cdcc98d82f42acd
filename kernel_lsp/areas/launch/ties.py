"""Which kernel a host means by a name.

A program's *origins* are the kernel files and the strings that its expression leads back to. They decide. Where they
are out of sight, the host's own strings and the files that it names come next, and then the whole project.
"""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache, cached_property
from typing import NamedTuple

from kernel_lsp.areas.launch.declared import kernels_in
from kernel_lsp.areas.launch.facts import Kernel
from kernel_lsp.context.embedded import MOST_STRINGS, opencl_strings
from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.context.wrappers import only
from kernel_lsp.frontends.c.conditions import conditionals_of
from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.c.lexer import NOT_CODE, code_of, uncommented, words_of
from kernel_lsp.frontends.host.cxx import callee_of
from kernel_lsp.frontends.host.cxx_syntax import Node, text_of
from kernel_lsp.frontends.host.variables import Host, Place, arguments_of
from kernel_lsp.model.text import SourceText, decode, encode

_MOST_NODES = 2_000
_CREATES = b"clCreateProgramWithSource"
_PASTES_ANYTHING = b"#define JOIN(a, b) a##b"
_PASTED = re.compile(r"\w+(?:[\s\\]*##[\s\\]*\w+)+")
_FILE_NAME = re.compile(r"[\w./\\ -]*\w\.cl")
_MADE_BY_THE_BUILD = re.compile(r"\w*source_(\w+)")
_NOT_FROM_TEXT = re.compile(rb"clCreateProgramWith(?:Binary|IL|BuiltIn)|clLinkProgram|Binaries|linkProgram")
_NOT_THE_TEXT = re.compile(r"(?i).*(?:context|ctx|device|queue|err|status).*")


class Text(NamedTuple):
    """The OpenCL of a file, or of one string of the host."""

    path: str
    data: bytes
    kernels: tuple[Kernel, ...]


class Ties:
    def __init__(self, source: SourceText, host: Host, near: Neighbours) -> None:
        self._source, self._host, self._near = source, host, near
        self._texts, self._origins = cache(self._texts_of), cache(self._origins_of)

    def kernel(self, name: str, program: Node) -> Kernel | None:
        for texts in self._searched(name, program):
            if found := [each for text in texts for each in text.kernels if each.name == name]:
                # Copies of one kernel are as good as one.
                is_alike = len({(each.parameters, each.required_size) for each in found}) == 1
                return found[0]._replace(has_copies=len(found) > 1) if is_alike else None
        return None

    def _searched(self, name: str, program: Node) -> Iterator[Iterable[Text]]:
        yield (origins := self._origins(program) or [])
        # Macros may make the kernel there, and one elsewhere is then only a namesake.
        if not any(_has_word(each.data, name) or _may_paste(each.data, name) for each in origins):
            yield self._own_texts
            if origins and not any(includes_of(each.data) for each in origins) and len(self._own_texts) > 1:
                return
            yield self._texts_with(name)

    def _texts_with(self, name: str) -> list[Text]:
        return [text for path in self._near.all_mentioning(name) for text in self._texts(path)]

    def kernels_instead_of(self, name: str, program: Node) -> tuple[str, ...] | None:
        """The program's kernels, if it surely has none of that name."""
        texts, code = self._origins(program), code_of(self._host.data)
        if texts == [] and code.count(_CREATES) == 1 and all(self._named_files.values()):
            texts = self._own_texts
        if not texts or _NOT_FROM_TEXT.search(code) or encode(f"={name}") in self._host.data:
            return None
        # A string may be joined with others, and a file with the project's other files.
        if any(_may_make(each.data, name) for each in [*texts, *self._own_texts, *self._included(texts)]):
            return None
        if any(kernel.name == name for text in self._texts_with(name) for kernel in text.kernels):
            return None
        # A string that is cut in the middle of a name, or has a blank for it, shows no kernel there.
        if any(len(re.findall(rb"\b(?:__)?kernel\b", code_of(each.data))) != len(each.kernels) for each in texts):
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
        source = self._source if path == self._source.path else SourceText(path, self._near.data(path))
        language = self._near.language(path)
        if self._near.is_kernel_file(path):
            texts = [self._near.unwrapped(path)]
        elif language and language.is_c_family and b"kernel" in source.data:
            texts = _in_strings(source.data)
        else:
            texts = []
        return [Text(path, each, tuple(kernels_in(source, each))) for each in texts]

    @cached_property
    def _named_files(self) -> dict[str, str | None]:
        literals = (decode(each[0][1:-1]) for each in NOT_CODE.finditer(uncommented(self._host.data)))
        variables = map(_MADE_BY_THE_BUILD.fullmatch, sorted(words_of(code_of(self._host.data))))
        made = (f"{each[1]}.cl" for each in variables if each)
        return {each: self._file(each) for each in (*filter(_FILE_NAME.fullmatch, literals), *filter(self._file, made))}

    def _file(self, name: str) -> str | None:
        """The working directory is not known, so a name may be found by its end."""
        name = name.replace("\\\\", "/")
        path = self._near.resolve(name.lstrip("/"), self._source.path)
        folder = os.path.dirname(self._source.path)
        beside = self._near.resolve(os.path.basename(name), self._source.path)
        return path or (beside if beside and os.path.dirname(beside) == folder else None)

    @cached_property
    def _own_texts(self) -> list[Text]:
        paths = dict.fromkeys([self._source.path, *filter(None, self._named_files.values())])
        return [text for path in paths for text in self._texts(path)]

    @cached_property
    def _creating_macros(self) -> list[str]:
        return [name for name, each in self._host.macros.items() if all(_CREATES in it.words for it in each)]

    def _macros_creating(self, program: Place) -> list[Node]:
        """The calls of macros that make a program from text, and have this variable as their first argument."""
        host = self._host
        calls = (each.parent for name in self._creating_macros for each in host.named(name) if each.parent)
        is_assigned = any(each.value for each in host.writes(program.variable))
        named = (each for each in calls if list(map(text_of, arguments_of(each)[:1])) == [text_of(program.node)])
        return [] if is_assigned else list(named)

    def _origins_of(self, program: Node) -> list[Text] | None:
        """Empty if the trail ends nowhere, and None if it ends at a file that the project lacks."""
        host, waiting, seen = self._host, [program], set[Node]()
        paths: list[str | None] = []
        found: list[Text] = []
        while waiting and len(seen) < _MOST_NODES:
            if (node := waiting.pop()) in seen:
                continue
            seen.add(node)
            if (name := host.string(node)) and _FILE_NAME.fullmatch(name):
                paths.append(self._file(name))
            elif node.type.endswith("string_literal") or callee_of(node).isupper():
                found += (each for each in self._texts(self._source.path) if each.data[slice(*node.byte_range)].strip())
                waiting += node.named_children
            elif (place := host.place(node)) is None:
                waiting += node.named_children
            elif len(calls := self._macros_creating(place)) == 1:
                waiting += arguments_of(calls[0])
            elif write := host.reaching(place, node, is_handle=True):
                waiting += [write.value] if write.value and not _NOT_THE_TEXT.fullmatch(text_of(node)) else []
            elif not host.writes(place.variable) and (made := _MADE_BY_THE_BUILD.fullmatch(text_of(node))):
                paths += filter(None, [self._file(f"{made[1]}.cl")])
        if None in paths:
            return None
        return list(dict.fromkeys([*found, *(text for path in paths if path for text in self._texts(path))]))


def _in_strings(data: bytes) -> list[bytes]:
    """Each text is as long as the file, so only the first strings with kernels get one of their own."""
    strings = [each.pieces for each in opencl_strings(data, [])]
    apart = [each for each in strings if any(b"kernel" in data[piece.start : piece.end] for piece in each)]
    apart = apart[:MOST_STRINGS]
    rest = [piece for each in strings if each not in apart for piece in each]
    return [only(data, pieces) for pieces in (*apart, rest) if pieces]


def _has_word(data: bytes, name: str) -> bool:
    return bool(re.search(rb"\b%b\b" % re.escape(encode(name)), code_of(data)))


def _may_paste(data: bytes, name: str) -> bool:
    """`a##f` makes only names with an `f`."""
    for _, body, _ in conditionals_of(data).definitions if b"##" in data else ():
        parameters = {"__VA_ARGS__", *re.findall(r"\w+", body.partition(")")[0] if body[:1] == "(" else "")}
        chains = (re.findall(r"\w+", each) for each in _PASTED.findall(body))
        if any(all(part in parameters or part in name for part in chain) for chain in chains):
            return True
    return False


def _may_make(data: bytes, name: str) -> bool:
    """A plain function of that name is no kernel."""
    others = re.sub(
        rb"(?:\A|[;}])\s*(?:(?:static|inline)\s+)*\w+\s+%b\s*\(" % re.escape(encode(name)), b";", code_of(data)
    )
    is_only_called = others != code_of(data) and b"define" not in others
    return _may_paste(data, name) or (_has_word(data, name) and not is_only_called)
