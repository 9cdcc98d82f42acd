"""The libraries in force for one module, and what they supply to it."""

import os
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from kernel_lsp.areas.builtin.mangling import bare, base_name, parameters_of
from kernel_lsp.areas.builtin.suppliers import is_from_the_driver
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.flow.layout import pointer_bits
from kernel_lsp.frontends.llvm_ir.library import Library
from kernel_lsp.frontends.llvm_ir.library_index import UnreadableLibrary
from kernel_lsp.frontends.llvm_ir.module import Module

_DEVICE = re.compile(r"spir|nvptx|amdgcn|r600|clspv|$")
# The vendors' libraries, each with a prefix of its own.
_VENDOR_PREFIX = re.compile(r"__(nv|ocml|ockl)_")


class Definition(NamedTuple):
    library: Library
    symbol: str


@dataclass
class Closure:
    """All that one definition brings along."""

    definitions: dict[Definition, None] = field(default_factory=dict)
    lacks: dict[str, str] = field(default_factory=dict)
    """Each symbol that nothing supplies, with one that needs it."""


class Libraries:
    def __init__(self, unit: Unit, module: Module, data_layout: str | None = None) -> None:
        self._module = module
        self.bits = pointer_bits(data_layout or module.data_layout, module.triple)
        self.usable: list[Library] = []
        self.misfits: list[Library] = []
        self.unreadable: list[str] = []
        """A message for each."""
        self._chosen: dict[str, Definition] = {}
        for path in dict.fromkeys(unit.settings.builtins_libraries):
            try:
                library = unit.library(path)
            except UnreadableLibrary as error:
                self.unreadable.append(f"the library `{title_of(path)}` {error}")
                continue
            is_neutral = not (library.data_layout or library.triple)
            fits = is_neutral or pointer_bits(library.data_layout, library.triple) == self.bits
            (self.usable if fits else self.misfits).append(library)

    @property
    def can_judge(self) -> bool:
        """False if a library is unreadable, since that one might define any symbol."""
        return bool(self.usable) and not self.unreadable

    def find(self, symbol: str, nearest: Library | None = None) -> Definition | None:
        """The first library's, but a library's own call goes to its own definition unless another is in use."""
        if symbol not in self._chosen:
            order = [nearest, *self.usable] if nearest else self.usable
            if library := next((each for each in order if each.exports(symbol)), None):
                self._chosen[symbol] = Definition(library, symbol)
        return self._chosen.get(symbol)

    def overloads(self, symbol: str) -> Iterator[Definition]:
        """Those of the same name, under PoCL's prefix too."""
        name = base_name(symbol)
        for library in self.usable if name != symbol else ():
            for prefix in (f"_Z{len(name)}{name}", f"_Z{len(name) + 4}_cl_{name}"):
                yield from (Definition(library, each) for each in library.starting_with(prefix))

    def find_equivalent(self, symbol: str, *, any_address_space: bool) -> Definition | None:
        """The same overload under another symbol, as a compiler that is set up for the library would call it."""
        wanted = parameters_of(symbol)
        for found in self.overloads(symbol) if wanted is not None else ():
            offered = parameters_of(found.symbol)
            if wanted is None or offered is None or len(offered) != len(wanted):
                continue
            is_free = any_address_space and not self.is_for_the_module(found.library)
            if all(
                one == other or (bare(one) == bare(other) and (is_free or _may_differ(one, any_address_space)))
                for one, other in zip(wanted, offered, strict=True)
            ):
                return self._chosen.setdefault(found.symbol, found)
        return None

    def is_for_the_module(self, library: Library) -> bool:
        """Both are for the same kind of processor, so types and address spaces mean the same."""
        return _processor(library.triple) == _processor(self._module.triple)

    def has_vendor_prefix(self, symbol: str) -> bool:
        """It has the prefix of a vendor's library that is given, so nothing else is likely to define it."""
        prefix = _VENDOR_PREFIX.match(symbol)
        return prefix is not None and any(library.starting_with(prefix[0]) for library in self.usable)

    def closure(self, start: Definition) -> Closure:
        closure = Closure({start: None})
        pending = [start]
        while pending:
            library, user = pending.pop()
            for symbol in library.references(user):
                if library.is_private(symbol):
                    found: Definition | None = Definition(library, symbol)
                elif self._is_the_modules(symbol):
                    continue
                else:
                    found = self.find(symbol, library)
                if found and found not in closure.definitions:
                    closure.definitions[found] = None
                    pending.append(found)
                elif not found and not _is_supplied_at_load(symbol, library):
                    closure.lacks.setdefault(symbol, user)
        return closure

    def _is_the_modules(self, symbol: str) -> bool:
        function, variable = self._module.functions.get(symbol), self._module.variable(symbol)
        if function and function.is_definition:
            return function.signature.words.isdisjoint(("internal", "private"))
        return bool(variable and variable.initializer and variable.words.isdisjoint(("internal", "private")))


def _may_differ(parameter: str, any_address_space: bool) -> bool:
    """Events are mangled in two ways, and a library without generic pointers has an overload for each space."""
    return "event_t" in parameter or (any_address_space and "generic" in parameter)


def _is_supplied_at_load(symbol: str, library: Library) -> bool:
    """A library for a CPU takes its plain names from the system's C library."""
    return is_from_the_driver(symbol) or not (_DEVICE.match(library.triple) or symbol.startswith("_Z"))


def _processor(triple: str) -> str:
    return triple.partition("-")[0].replace("spirv", "spir").rstrip("0123456789")


def title_of(path: str) -> str:
    return os.path.basename(path)
