"""What text and bytecode are both read into."""

import sys
from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from kernel_lsp.frontends.mlir.schema import Field, Kinds, Plain
from kernel_lsp.frontends.mlir.wire import Malformed, TooLarge

SKELETON = "uses."
"""Starts the name of each operation in a listing of bytecode."""
DEEPEST_NESTING = 10_000
_FRAMES_FOR_A_LEVEL = 8


class Integer(NamedTuple):
    value: int
    type: str = "i64"


class Attribute:
    """Equal values are one object, so identity is equality. Fields at their default are absent.

    Beside the schema's kinds there are `distinct`, `array` (items), `dictionary`, `symbol` (name), `opaque` (text),
    and locations: `unknown`, `file` (name, numbers), `name` (name, child), `callsite` (callee, caller) and `fused`
    (children, metadata). Strings, booleans and `Integer`s stand for their attributes.
    """

    __slots__ = ("at", "fields", "get", "kind")

    def __init__(self, kind: str, fields: dict[str, Any], at: int = 0) -> None:
        self.kind, self.fields, self.at = kind, fields, at
        self.get: Callable[..., Any] = fields.get

    @property
    def is_reference(self) -> bool:
        """To the enclosing attribute with its `recId`. LLVM 19 has no `isRecSelf`, and gives the id alone."""
        return "isRecSelf" in self.fields or (len(self.fields) == 1 and "recId" in self.fields)

    def children(self) -> list["Attribute"]:
        found = []
        for value in self.fields.values():
            if type(value) is Attribute:
                found.append(value)
            elif type(value) is tuple:
                found += [item for item in value if type(item) is Attribute]
        return found


Value = Attribute | Integer | str | bool
LOCATIONS = frozenset({"unknown", "file", "name", "callsite", "fused"})
UNKNOWN = Attribute("unknown", {})
SOMEWHERE = Attribute("file", {"name": "", "numbers": ()})
"""The location that an operation in text has by default: its own place in the file."""


_CLASS_OF_PLAIN = {Plain.STRING: str, Plain.FLAG: bool, Plain.BOOLEAN_ATTRIBUTE: bool, Plain.INTEGER_ATTRIBUTE: Integer}


def fits(value: Value, field: Field) -> bool:
    wanted = field.type
    if type(wanted) is Kinds:
        return type(value) is Attribute and value.kind in wanted.members
    return isinstance(wanted, Plain) and isinstance(value, _CLASS_OF_PLAIN.get(wanted, object))


def is_location(value: Value) -> bool:
    # A dialect may have locations of its own.
    return type(value) is Attribute and (value.kind in LOCATIONS or value.get("dialect", "builtin") != "builtin")


class Pool:
    def __init__(self) -> None:
        self._known: dict[Hashable, Attribute] = {}

    def make(self, kind: str, fields: dict[str, Any], at: int = 0) -> Attribute:
        """`fields` must be in the schema's order."""
        key = (kind, *fields, *fields.values())
        known = self._known.get(key)
        if known is None:
            known = self._known[key] = Attribute(kind, fields, at)
        return known

    def distinct(self, identity: Hashable, at: int = 0) -> Attribute:
        return self.make("distinct", {"identity": identity}, at)


@dataclass(slots=True, eq=False)
class Operation:
    name: str
    at: int
    location: Attribute
    attributes: dict[str, Any]
    """Those about debug info and loops, and a call's `callee`."""


class Function:
    """An `llvm.func`. `module` tells the enclosing modules apart."""

    __slots__ = ("at", "has_body", "location", "module", "operations", "written_name")

    def __init__(self, at: int, module: int) -> None:
        self.at, self.module = at, module
        self.location = SOMEWHERE
        self.has_body = False
        self.operations: list[Operation] = []
        """May leave out those that have a plain location and nothing else of interest."""
        self.written_name = ""

    @property
    def name(self) -> str:
        return self.written_name


@dataclass
class Document:
    functions: list[Function] = field(default_factory=list)
    others: list[Operation] = field(default_factory=list)
    """Operations outside any `llvm.func`."""
    used: list[Attribute] = field(default_factory=list)
    """Each attribute of the schema that the operations lead to."""
    errors: list[Malformed] = field(default_factory=list)


def reachable(roots: list[Attribute]) -> list[Attribute]:
    seen = dict.fromkeys(roots)
    queue = list(seen)
    for attribute in queue:
        for child in attribute.children():
            if child not in seen:
                seen[child] = None
                queue.append(child)
    return queue


@contextmanager
def deep_nesting() -> Iterator[None]:
    """Room for the recursion over attributes, which must pass through no C function: those use the real stack."""
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, DEEPEST_NESTING * _FRAMES_FOR_A_LEVEL))
    try:
        yield
    except RecursionError:
        raise TooLarge(f"it nests more than {DEEPEST_NESTING:,} deep") from None
    finally:
        sys.setrecursionlimit(limit)
