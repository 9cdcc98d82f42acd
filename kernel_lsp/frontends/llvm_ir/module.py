"""A module of textual IR. Its entities are indexed at once, and each is parsed when asked for."""

import os
import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import accumulate

from kernel_lsp.frontends.llvm_ir.body import parse_body
from kernel_lsp.frontends.llvm_ir.excerpts import Excerpts
from kernel_lsp.frontends.llvm_ir.lexer import NAME, string_bytes, unquoted
from kernel_lsp.frontends.llvm_ir.model import Block, Instruction, Location, Signature, Value, Variable
from kernel_lsp.frontends.llvm_ir.parser import MAX_NESTING, parse_node, parse_signature, parse_variable
from kernel_lsp.model.paths import normalized
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText, decode

_ENTITY_START = rf"[ \t]*(?:(define|declare)\b|([@!%$]{NAME}|attributes #\d+|target \w+|source_filename)[ \t]*=)"
_FIRST_ENTITY = re.compile(_ENTITY_START, re.ASCII)
# A search is several times faster for a pattern that starts with one literal character.
_ENTITY_AFTER_LF = re.compile(rf"\n{_ENTITY_START}", re.ASCII)
_ENTITY_AFTER_ANY = re.compile(rf"[\r\n]{_ENTITY_START}", re.ASCII)
_LONE_CR = re.compile(r"\r(?!\n)")
GLOBAL = re.compile(rf'(@{NAME})|"[^"]*"|;[^\r\n]*', re.ASCII)
_BARE_GLOBAL = re.compile(f"@{NAME}", re.ASCII)
_QUOTED_AT, _COMMENTED_AT = re.compile(r'"[^"@]*+@'), re.compile(r";[^\r\n@;]*+@")
_BRACKET = re.compile(r'[(){}]|"[^"]*"|;[^\r\n]*')
_BRACE = re.compile(r'[{}]|"[^"]*"|;[^\r\n]*|[\r\n]define\b')
_KERNEL_CONVENTIONS = frozenset({"ptx_kernel", "amdgpu_kernel", "spir_kernel"})


class Function:
    def __init__(self, text: str, name: re.Match[str], start: int, end: int, body_start: int | None) -> None:
        self._text = text
        self.name = unquoted(name[1])[1:]
        self.name_range = name.span(1)
        self.start = start
        self.end = end
        self.body_start = body_start

    @property
    def is_definition(self) -> bool:
        return self.body_start is not None

    @cached_property
    def signature(self) -> Signature:
        return parse_signature(self._text, self.start, self.body_start or self.end)

    @cached_property
    def blocks(self) -> list[Block]:
        if self.body_start is None:
            return []
        numbered = sum(parameter.text[1:].isdigit() for parameter in self.signature.parameters)
        return parse_body(self._text, self.body_start + 1, self.end - 1, numbered)

    @cached_property
    def instructions(self) -> list[Instruction]:
        return [instruction for block in self.blocks for instruction in block.instructions]

    @cached_property
    def definitions(self) -> dict[str, Instruction]:
        return {instruction.result: instruction for instruction in self.instructions if instruction.result}

    @cached_property
    def users(self) -> dict[str, list[Instruction]]:
        """For each local value, the instructions that have it as an operand."""
        users = defaultdict(list)
        for instruction in self.instructions:
            for name in {operand.text for operand in instruction.operands if operand.text.startswith("%")}:
                users[name].append(instruction)
        return dict(users)

    @cached_property
    def excerpts(self) -> Excerpts:
        start = self.end if self.body_start is None else self.body_start + 1
        return Excerpts(self._text, start, max(start, self.end - 1))

    @cached_property
    def references(self) -> tuple[str, ...]:
        """The globals that the body names, found without parsing it."""
        return () if self.body_start is None else _globals_in(self._text, self.body_start, self.end)


class Module:
    def __init__(self, source: SourceText) -> None:
        self.source = source
        self.text = source.text
        self.functions: dict[str, Function] = {}
        self.ranges: dict[str, tuple[int, int]] = {}
        """Of each entity but the functions, by its name with the sigil."""
        self._entity = _ENTITY_AFTER_ANY if has_lone_cr(self.text) else _ENTITY_AFTER_LF
        self._files: dict[str, str | None] = {}
        self._variables: dict[str, Variable] = {}
        self._nodes: dict[str, Value] = {}
        self._index()

    def _index(self) -> None:
        entity = _FIRST_ENTITY.match(self.text) or self._entity.search(self.text)
        while entity:
            if entity[1] == "define":
                entity = self._entity.search(self.text, self._add_definition(entity) - 1)
                continue
            following = self._entity.search(self.text, entity.end())
            end = following.start() + 1 if following else len(self.text)
            if entity[2]:
                self.ranges[unquoted(entity[2])] = (entity.start(2), end)
            elif name := self._first_global(entity.end(), end):
                function = Function(self.text, name, entity.start(1), end, None)
                self.functions.setdefault(function.name, function)
            entity = following

    def prepare(self, until: Callable[[], bool]) -> None:
        """Spends time that would be idle on what nearly every analysis asks for."""
        self.span(0, 0)
        for function in self.functions.values():
            if until():
                return
            _ = function.signature, function.references

    def _first_global(self, start: int, end: int) -> re.Match[str] | None:
        return next((found for found in GLOBAL.finditer(self.text, start, end) if found[1]), None)

    def _add_definition(self, keyword: re.Match[str]) -> int:
        """Returns where the definition ends."""
        following = self._entity.search(self.text, keyword.end())
        header_end = following.start() + 1 if following else len(self.text)
        name = self._first_global(keyword.end(), header_end)
        opening = self._opening_brace(name.end(), header_end) if name else None
        if name is None or opening is None:
            return keyword.end()
        end = self._body_end(opening)
        function = Function(self.text, name, keyword.start(1), end, opening)
        self.functions[function.name] = function
        return end

    def _opening_brace(self, start: int, end: int) -> int | None:
        depth = 0
        for bracket in _BRACKET.finditer(self.text, start, end):
            if bracket[0] == "{" and not depth and self.text[bracket.start() - 1] != "!":
                return bracket.start()
            depth += (bracket[0] in "({") - (bracket[0] in ")}")
        return None

    def _body_end(self, opening: int) -> int:
        following = self.text.find("define", opening)
        closing = self.text.find("}", opening, following if following > 0 else None)
        if closing > 0 and self.text[closing - 1] == "\n":  # As LLVM prints it, and with no other brace inside.
            body = self.text[opening + 1 : closing]
            if "{" not in body and not body.count('"') % 2:
                return closing + 1
        depth = 0
        for brace in _BRACE.finditer(self.text, opening):
            depth += (brace[0] == "{") - (brace[0] == "}")
            if not depth:
                return brace.end()
            if brace[0][0] in "\r\n":
                return brace.start() + 1
        return len(self.text) + 1

    def function_at(self, offset: int) -> Function | None:
        starts, functions = self._in_order
        index = bisect_right(starts, offset) - 1
        return functions[index] if index >= 0 and offset < functions[index].end else None

    @cached_property
    def _in_order(self) -> tuple[list[int], list[Function]]:
        functions = sorted(self.functions.values(), key=lambda function: function.start)
        return [function.start for function in functions], functions

    def span(self, start: int, end: int) -> Span:
        end = min(end, len(self.text))
        if self._entity is _ENTITY_AFTER_ANY:
            return self.source.span(start, end)
        starts = self._line_starts
        first, last = bisect_right(starts, start), bisect_right(starts, end)
        return Span(self.source.path, first, start - starts[first - 1] + 1, last, end - starts[last - 1] + 1)

    @cached_property
    def _line_starts(self) -> list[int]:
        """Several times faster than the source's own index, which must allow for lone carriage returns."""
        return list(accumulate((len(line) + 1 for line in self.text.split("\n")), initial=0))

    def _header(self, key: str) -> str:
        start, end = self.ranges.get(key, (0, 0))
        quoted = re.search(r'"[^"]*"', self.text[start:end])
        return decode(string_bytes(quoted[0])) if quoted else ""

    @cached_property
    def triple(self) -> str:
        return self._header("target triple")

    @cached_property
    def data_layout(self) -> str:
        return self._header("target datalayout")

    @cached_property
    def variable_names(self) -> list[str]:
        return [key[1:] for key in self.ranges if key[0] == "@"]

    def variable(self, name: str | None) -> Variable | None:
        if name is None or f"@{name}" not in self.ranges:
            return None
        if name not in self._variables:
            self._variables[name] = parse_variable(self.text, *self.ranges[f"@{name}"])
        return self._variables[name]

    def string(self, pointer: Value) -> str | None:
        """The C string that a constant points to."""
        variable = self.variable(pointer.global_name)
        contents = variable.initializer if variable else None
        if contents is None:
            return None
        if contents.text == "zeroinitializer" and contents.type.endswith(" x i8]"):
            return ""
        is_string = contents.text.startswith('c"')
        return decode(string_bytes(contents.text).partition(b"\0")[0]) if is_string else None

    def node(self, reference: Value | str | None) -> Value | None:
        """The metadata that `!7` or `!name` stands for. A node written in place stands for itself."""
        if isinstance(reference, Value):
            if reference.elements or reference.text == "!{":
                return reference
            reference = reference.text
        if reference is None or reference[:1] != "!" or reference not in self.ranges:
            return None
        if reference not in self._nodes:
            self._nodes[reference] = parse_node(self.text, *self.ranges[reference])
        return self._nodes[reference]

    def references(self, name: str) -> tuple[str, ...]:
        """The globals that a function's body or a variable's initializer names."""
        if function := self.functions.get(name):
            return function.references
        return _globals_in(self.text, *self.ranges.get(f"@{name}", (0, 0)))[1:]

    def calls_to(self, names: Iterable[str]) -> Iterator[tuple[Function, Instruction]]:
        wanted = frozenset(names)
        for function in self.functions.values() if wanted else ():
            if not wanted.isdisjoint(function.references):
                yield from ((function, call) for call in function.instructions if call.callee_name in wanted)

    def is_kernel(self, function: Function) -> bool:
        return not _KERNEL_CONVENTIONS.isdisjoint(function.signature.words) or function.name in self._nvvm_kernels

    @cached_property
    def _nvvm_kernels(self) -> frozenset[str | None]:
        """Up to LLVM 19, CUDA kernels are marked by metadata."""
        listed = self.node("!nvvm.annotations")
        entries = filter(None, map(self.node, listed.elements if listed else ()))
        return frozenset(
            entry.elements[0].global_name for entry in entries if any(e.text == '!"kernel"' for e in entry.elements)
        )

    def location(self, metadata: dict[str, Value]) -> Location | None:
        """Where the `!dbg` among an instruction's or a function's attachments points."""
        return next(self.locations(metadata), None)

    def locations(self, metadata: dict[str, Value]) -> Iterator[Location]:
        """As `location`, and then each call that the code was inlined at."""
        node = self.node(metadata.get("dbg"))
        for _ in range(MAX_NESTING):
            if node is None or (path := self._path_of(node)) is None:
                return
            line, column = ((found.integer or 0) if found else 0 for found in map(node.field, ("line", "column")))
            yield Location(path, line, column)
            node = self.node(node.field("inlinedAt"))

    def _path_of(self, node: Value) -> str | None:
        scope = node if node.field("file") else self.node(node.field("scope"))
        reference = scope and scope.field("file")
        if reference is None:
            return None
        if reference.elements or reference.text not in self._files:
            file = self.node(reference)
            parts = (text_field(file, "directory"), text_field(file, "filename")) if file else None
            self._files[reference.text] = normalized(os.path.join(*parts)) if parts else None
        return self._files[reference.text]


def has_lone_cr(text: str) -> bool:
    return "\r" in text and bool(_LONE_CR.search(text))


def text_field(node: Value, name: str) -> str:
    field = node.field(name)
    return unquoted(field.text) if field else ""


def _globals_in(text: str, start: int, end: int) -> tuple[str, ...]:
    if text.find("@", start, end) < 0:
        return ()
    may_hide = _QUOTED_AT.search(text, start, end) or _COMMENTED_AT.search(text, start, end)
    names = (GLOBAL if may_hide else _BARE_GLOBAL).findall(text, start, end)
    return tuple(unquoted(name)[1:] for name in dict.fromkeys(names) if name)
