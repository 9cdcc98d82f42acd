"""Where the instructions and variables of a flattened function stand in the source.

LLVM has just printed the module, so a field of a debug node is found by a search, and no node needs parsing.
"""

import os
import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from kernel_lsp.frontends.llvm_ir.lexer import NAME, unquoted
from kernel_lsp.frontends.llvm_ir.model import Instruction, Location
from kernel_lsp.frontends.llvm_ir.module import Function, Module
from kernel_lsp.model.paths import normalized

_FIELD = re.compile(r'(\w+): ("[^"]*"|[^,)]*)')
_RECORD = re.compile(rf"#dbg_(?:value|declare)\([^%@!\n]*(?:%{NAME} )?(%{NAME}), (!\d+),", re.ASCII)


class Frame(NamedTuple):
    function: str
    """As the source names it."""
    location: Location


class DebugInfo:
    def __init__(self, module: Module) -> None:
        self.module = module
        self._fields = cache(self._read_fields)
        self._frame = cache(self._read_frame)
        self._functions: dict[str, str] = {}
        self._paths: dict[str, str] = {}

    def _read_fields(self, reference: str) -> dict[str, str]:
        return dict(_FIELD.findall(self.module.text, *self.module.ranges.get(reference, (0, 0))))

    def frames(self, instruction: Instruction) -> Iterator[Frame]:
        """Where it stands, then the call that it was inlined at, and so on outward."""
        attached = instruction.metadata.get("dbg")
        reference = attached.text if attached else ""
        while fields := self._fields(reference):
            yield self._frame(reference)
            reference = fields.get("inlinedAt", "")

    def variables(self, function: Function) -> dict[str, str]:
        """The debug node of each value's variable.

        The first record wins: the caller's name, not the inlined callee's.
        """
        records = _RECORD.findall(self.module.text, function.start, function.end)
        return {unquoted(value): reference for value, reference in reversed(records)}

    def declaration(self, variable: str) -> tuple[str, Location]:
        return unquoted(self._fields(variable).get("name", "")), self._location(variable)

    def _read_frame(self, reference: str) -> Frame:
        return Frame(self._function_of(self._fields(reference).get("scope", "")), self._location(reference))

    def _function_of(self, scope: str) -> str:
        """A lexical block has no name, and leads to the scope around it."""
        inner = []
        while scope not in self._functions and "name" not in (fields := self._fields(scope)) and "scope" in fields:
            inner.append(scope)
            scope = fields["scope"]
        name = self._functions.get(scope) or unquoted(self._fields(scope).get("name", ""))
        self._functions.update(dict.fromkeys(inner, name))
        return name

    def _location(self, reference: str) -> Location:
        fields = self._fields(reference)
        file = fields.get("file") or self._fields(fields.get("scope", "")).get("file", "")
        if file not in self._paths:
            names = self._fields(file)
            parts = [unquoted(names.get(key, "")) for key in ("directory", "filename")]
            self._paths[file] = normalized(os.path.join(*parts)) if names else ""
        return Location(self._paths[file], int(fields.get("line", 0)), int(fields.get("column", 0)))
