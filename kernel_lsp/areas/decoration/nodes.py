"""Reads lists of decorations from LLVM metadata."""

from collections import Counter

from kernel_lsp.areas.decoration.program import (
    CACHE_CONTROLS,
    HOST_ACCESS_MODES,
    Decoration,
    DecorationList,
    Fault,
    Program,
)
from kernel_lsp.frontends.llvm_ir.lexer import unquoted
from kernel_lsp.frontends.llvm_ir.model import Value
from kernel_lsp.frontends.llvm_ir.module import Module

_REFUSED = "the SPIR-V translator refuses the module"


class Nodes:
    def __init__(self, module: Module, program: Program) -> None:
        self._module = module
        self._program = program
        self._listings: dict[tuple[str | int, bool], DecorationList] = {}
        self._decorations: dict[tuple[str | int, bool], Decoration | Fault] = {}
        self.sharers: Counter[Decoration] = Counter()
        """How many lists name each node."""

    def listing(self, reference: Value, *, on_access: bool = False) -> DecorationList:
        """Empty for a node that is not defined, which is LLVM's to report."""
        key = (_identity(reference), on_access)
        if key not in self._listings:
            self._listings[key] = listing = self._read_list(reference, on_access)
            if listing.decorations and not listing.faults:
                self._note(reference, listing.decorations)
        return self._listings[key]

    def _read_list(self, reference: Value, on_access: bool) -> DecorationList:
        listing = DecorationList()
        node = self._module.node(reference)
        if node is None and _is_node(reference):
            return listing
        if node is None or node.text != "!{" or (node.elements and node.elements[0].integer is not None):
            is_bare = node is not None and node.text == "!{"
            advice = f". Wrap it: `!{{{reference.text}}}`" if is_bare and not reference.elements else ""
            message = f"a list of decorations is needed here{', not a decoration' * is_bare}: {_REFUSED}{advice}"
            listing.faults.append(self._fault(node or reference, message))
            return listing
        for element in node.elements:
            key = (_identity(element), on_access)
            if key not in self._decorations:
                entry = self._module.node(element)
                if entry is None and _is_node(element):
                    continue
                self._decorations[key] = made = self._read(entry or element, on_access)
                if isinstance(made, Decoration):
                    self._note(element, [made])
            found = self._decorations[key]
            if isinstance(found, Fault):
                listing.faults.append(found)
            else:
                listing.add(found)
                listing.mentions[found] = self._program.span(element.start, element.end)
        self.sharers.update(listing.mentions.keys())
        return listing

    def _note(self, reference: Value, decorations: list[Decoration]) -> None:
        node = self._module.node(reference) or reference
        self._program.spelled.append((self._program.span(node.start, node.end), reference.text, decorations))

    def _fault(self, node: Value, message: str) -> Fault:
        return Fault(self._program.span(node.start, node.end), message)

    def _read(self, node: Value, on_access: bool) -> Decoration | Fault:
        number = _integer(node.elements[0]) if node.text == "!{" and node.elements else None
        if number is None:
            return self._fault(node, f"a decoration is a node that starts with its number, as an integer: {_REFUSED}")
        written = node.elements[1:]
        kinds = "".join("s" if each.text[:2] == '!"' else "?" if _integer(each) is None else "i" for each in written)
        if on_access and kinds != "iii":
            wanted = f"`!{{i32 {number}, i32 LEVEL, i32 CONTROL, i32 OPERAND}}`"
            return self._fault(node, f"a cache control on an access must be {wanted}: {_REFUSED}")
        if number in CACHE_CONTROLS and not on_access and kinds != "ii":
            wanted = f"`!{{i32 {number}, i32 LEVEL, i32 CONTROL}}`"
            advice = ". A fourth integer belongs under `!spirv.DecorationCacheControlINTEL`" * (kinds == "iii")
            return self._fault(node, f"a cache control must be {wanted}: {_REFUSED}, and IGC may crash{advice}")
        if number in HOST_ACCESS_MODES and kinds != "is":
            return self._fault(node, f'host access must be `!{{i32 {number}, i32 MODE, !"NAME"}}`: {_REFUSED}')
        spans = tuple(self._program.span(each.start, each.end) for each in written)
        return Decoration(number, tuple(map(_literal, written)), self._program.span(node.start, node.end), spans)


def _identity(reference: Value) -> str | int:
    """A node written in place is known by its place."""
    return reference.text if _is_node(reference) else reference.start


def _is_node(value: Value) -> bool:
    return value.text[:1] == "!" and value.text[1:].isdigit()


def _integer(value: Value) -> int | None:
    """Unsigned, as the tools read it."""
    number = value.integer if value.type[:1] == "i" and value.type[1:].isdigit() else None
    return number % 2 ** min(int(value.type[1:10]), 64) if number is not None and number < 0 else number


def _literal(value: Value) -> int | str:
    number = _integer(value)
    return number if number is not None else unquoted(value.text)[1:] if value.text[:2] == '!"' else value.text
