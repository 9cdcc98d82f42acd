"""The C and C++ of a project, as far as a kernel object leads into it: who defines, calls or shares a name."""

import os
import re
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.c.lexer import code_of
from kernel_lsp.frontends.host.cxx_syntax import arguments_of, bare, callee_of, function_of
from kernel_lsp.frontends.host.functions import Function, Site, as_a_function, call_of, defined_in
from kernel_lsp.frontends.host.variables import Host, Variable
from kernel_lsp.model.text import SourceText, encode
from kernel_lsp.project.languages import is_header

_MOST_FILES = 40
_MOST_HEADERS = 24
_A_WORD = rb"%b\b"
_AS_EXTERN = rb"extern\b[^;{()]*%b\b"
_AT_THE_TOP = rb"(?m)^(?:extern\s+)?(?:cl_kernel|cl::Kernel)\b[^;{()]*%b\b"
_OF_KHRONOS = re.compile(r"(?:cl2?|cl_\w*(?:ext|gl|platform|version|icd)|opencl)\.h(?:pp)?")


class Sharing(NamedTuple):
    """Of a global variable or a member."""

    hosts: list[Host]
    """The files that can name it, and do."""
    declarations: list[Variable]
    is_whole: bool


class HostCode:
    def __init__(self, source: SourceText, near: Neighbours) -> None:
        self._source, self.near = source, near
        self.host, self._headers, self._includes = cache(self._host), cache(self._all_included), cache(self._included)
        self._users, self._defined_in = cache(self._with_includers), cache(defined_in)
        self.sharing, self.callers = cache(self._sharing), cache(self._callers)
        self._defined, self._with_word = cache(self._functions_named), cache(self._files_with)

    def _data(self, path: str) -> bytes:
        return self._source.data if path == self._source.path else self.near.data(path)

    def _host(self, path: str) -> Host:
        return _parsed(path, self._data(path), tuple(map(self._data, self._headers(path)[:_MOST_FILES])))

    def _included(self, path: str) -> list[str]:
        # A name in angle brackets with no suffix is the system's.
        names = (each.name for each in includes_of(self._data(path)) if each.is_quoted or "." in each.name)
        return [found for name in names if (found := self.near.resolve(name, path)) and self._is_host(found)]

    def _all_included(self, path: str) -> list[str]:
        paths, seen = [path], {path}
        for each in paths:
            paths += (new := [it for it in dict.fromkeys(self._includes(each)) if it not in seen])
            seen.update(new)
        return paths[1:]

    def _is_host(self, path: str) -> bool:
        language = self.near.language(path)
        is_code = language is None or language.is_c_family
        return is_code and not (self.near.is_kernel_file(path) or _OF_KHRONOS.fullmatch(os.path.basename(path)))

    def _files_with(self, word: str, pattern: bytes = _A_WORD) -> list[str]:
        wanted = _pattern(word, pattern)
        paths = (each for each in self.near.all_mentioning(word) if self.near.language(each) and self._is_host(each))
        return [each for each in paths if self._has(each, wanted)]

    def _has(self, path: str, pattern: re.Pattern[bytes]) -> bool:
        return bool(pattern.search(self._data(path)) and pattern.search(code_of(self._data(path))))

    @cached_property
    def _with_handles(self) -> list[str]:
        return list(dict.fromkeys([*self._with_word("cl_kernel"), *self._with_word("cl::Kernel")]))

    def _with_includers(self, seeds: tuple[str, ...]) -> list[str] | None:
        """None for a header that much of the project includes."""
        paths = list(seeds)
        for count, path in enumerate(each for each in paths if each in seeds or is_header(each)):
            if count > _MOST_HEADERS:
                return None
            others = filter(self._is_host, self.near.all_mentioning(os.path.basename(path)))
            paths += [each for each in others if each not in paths and path in self._includes(each)]
        return paths

    def declarations(self, host: Host, name: str) -> dict[str, list[Variable]]:
        """Of a global or a member, by the file, which is this one or a header of it."""
        word, own = _pattern(name, _A_WORD), host.source.path
        visible = (each for each in (own, *self._headers(own)) if self._has(each, word))
        return {each: found for each in visible if (found := _outside_functions(self.host(each), name))}

    def _sharing(self, host: Host, name: str) -> Sharing:
        declared = self.declarations(host, name)
        seeds, variables = [host.source.path, *declared], [each for found in declared.values() for each in found]
        if any(each.scope.type != "field_declaration_list" and not each.has("static") for each in variables):
            declares = _pattern(name, _AT_THE_TOP if any(each.has("extern") for each in variables) else _AS_EXTERN)
            seeds += (each for each in self._with_handles if self._has(each, declares))
        word = _pattern(name, _A_WORD)
        paths = [each for each in self._users(tuple(dict.fromkeys(seeds))) or () if self._has(each, word)]
        if not 0 < len(paths) <= _MOST_FILES:
            return Sharing([host], variables, is_whole=False)
        hosts = list(map(self.host, paths))
        return Sharing(hosts, [it for each in hosts for it in _outside_functions(each, name)], bool(declared))

    def definitions(self, call: Site) -> list[Function]:
        """The functions that it may mean. None are known of a library's."""
        host, name, callee = call.host, callee_of(call.node), call.node.named_children[0]
        if macros := host.macros.get(name):
            found = list(map(as_a_function, macros))
            return list(filter(None, found)) if all(found) else []
        if callee.type == "identifier" and function_of((variable := host.variable(callee)).scope):
            value = variable.declarator and variable.declarator.child_by_field_name("value")
            return [Function(host, bare(value))] if value and bare(value).type == "lambda_expression" else []
        count = len(arguments_of(call.node))
        for functions in self._nearest_first(host.source.path or self._source.path, name):
            fitting = [each for each in functions if len(each.parameters) >= count]
            if fitting:
                return [each for each in fitting if len(each.parameters) == count] or fitting
        return []

    def _nearest_first(self, path: str, name: str) -> Iterator[list[Function]]:
        """A project may hold many programs, each with a helper of the same name."""
        if not name.isidentifier():
            return
        yield self._defined_in(self.host(path), name)
        everywhere, included = self._defined(name), self._headers(path)
        stems = {os.path.splitext(os.path.basename(each))[0] for each in included}
        paths = [each.host.source.path for each in everywhere]
        for is_near in (
            [each in included for each in paths],
            [os.path.dirname(each) == os.path.dirname(path) for each in paths],
            [os.path.splitext(os.path.basename(each))[0] in stems for each in paths],
        ):
            yield [each for each, is_taken in zip(everywhere, is_near, strict=True) if is_taken]
        yield everywhere

    def _functions_named(self, name: str) -> list[Function]:
        paths = self._with_word(name, rb"%b\s*\([^;{}]{0,2000}\)[\s\w]{0,80}\{")
        return (
            [it for each in paths for it in self._defined_in(self.host(each), name)]
            if len(paths) <= _MOST_FILES
            else []
        )

    def _callers(self, function: Function) -> list[Site] | None:
        """None unless all that names the function is a call that surely means it, or another function."""
        host, name = function.host, function.name
        if not (host.source.path and name.isidentifier()):
            return None
        is_static = any(each.text == b"static" for each in function.node.children) and not is_header(host.source.path)
        paths = [host.source.path] if is_static else self._with_word(name)
        if len(paths) > _MOST_FILES:
            return None
        calls = []
        for each in map(self.host, paths):
            if any(encode(name) in it.words for macros in each.macros.values() for it in macros):
                return None
            for node in each.named(name):
                call = call_of(node)
                meant = self.definitions(Site(each, call)) if call else []
                if function in meant and len(meant) > 1:
                    return None
                calls += [Site(each, call)] if call and function in meant else []
        return calls


def _pattern(word: str, around: bytes) -> re.Pattern[bytes]:
    """A search is many times faster if it starts with the word, and looks back only from there."""
    escaped = re.escape(encode(word))
    return re.compile(around % (rb"%b(?<!\w%b)" % (escaped, escaped)))


def _outside_functions(host: Host, name: str) -> list[Variable]:
    variables = (each for each in host.declared(name) if each.scope.type != "parameter_list")
    return [each for each in variables if each.scope.type == "field_declaration_list" or not function_of(each.scope)]


@lru_cache(maxsize=48)
def _parsed(path: str, data: bytes, headers: tuple[bytes, ...]) -> Host:
    return Host(SourceText(path, data), headers)
