"""The parts of a module. `start` and `end` are offsets in its text, and types are normalized strings."""

from dataclasses import dataclass, field
from typing import NamedTuple

CASTS = frozenset(
    {"trunc", "zext", "sext", "fptrunc", "fpext", "fptoui", "fptosi", "uitofp", "sitofp"}
    | {"ptrtoint", "ptrtoaddr", "inttoptr", "bitcast", "addrspacecast"}
)


class Value(NamedTuple):
    """An operand.

    `text` is `%local`, `@global` or `!node` without quotes, or a literal as written. A compound value has `elements`,
    and its `text` is its opening bracket, its opcode, `!{` or a name like `!DILocation`.
    """

    type: str
    text: str
    start: int
    end: int
    elements: tuple["Value", ...] = ()
    attributes: tuple[str, ...] = ()
    """Of an argument or a parameter: `byval`, `noundef`. A field of a specialized node has its name here."""

    @property
    def integer(self) -> int | None:
        if self.text in ("true", "false"):
            return int(self.text == "true")
        digits = self.text.removeprefix("-")
        return int(self.text) if digits.isascii() and digits.isdigit() and len(digits) < 100 else None

    @property
    def global_name(self) -> str | None:
        """The global that this points to, through constant casts and offsets."""
        value = self
        while value.elements and (value.text in CASTS or value.text == "getelementptr"):
            value = value.elements[0]
        return value.text[1:] if value.text.startswith("@") else None

    def field(self, name: str) -> "Value | None":
        return next((element for element in self.elements if name in element.attributes), None)


@dataclass(eq=False, slots=True)
class Instruction:
    opcode: str
    start: int
    end: int
    result: str | None = None
    type: str = ""
    """What is allocated, loaded, indexed, returned by a call or cast to; else the first operand's type."""
    operands: tuple[Value, ...] = ()
    """For a call, its arguments."""
    callee: Value | None = None
    labels: tuple[str, ...] = ()
    """A terminator's successors, or a phi's incoming blocks, as `%name`."""
    words: tuple[str, ...] = ()
    """Flags, predicates and the like: `volatile`, `slt`."""
    metadata: dict[str, Value] = field(default_factory=dict)
    block: str = ""

    @property
    def callee_name(self) -> str | None:
        return self.callee.global_name if self.callee else None


@dataclass(eq=False, slots=True)
class Block:
    label: str
    instructions: list[Instruction] = field(default_factory=list)


class Signature(NamedTuple):
    returns: str
    parameters: tuple[Value, ...]
    is_variadic: bool
    words: frozenset[str]
    """Linkage, calling convention, and attribute groups such as `#0`."""
    metadata: dict[str, Value]


class Variable(NamedTuple):
    """A global variable or an alias, whose `initializer` is what it stands for."""

    name: str
    type: str
    initializer: Value | None
    words: frozenset[str]
    metadata: dict[str, Value]
    start: int
    end: int

    @property
    def is_constant(self) -> bool:
        return "constant" in self.words

    @property
    def is_alias(self) -> bool:
        return "alias" in self.words or "ifunc" in self.words


class Location(NamedTuple):
    """A place in the source, from debug info. The column counts bytes, and 0 means unknown."""

    path: str
    line: int
    column: int = 0


def is_pointer(type_name: str) -> bool:
    return type_name == "ptr" or type_name.endswith("*") or (type_name.startswith("ptr ") and "addrspace" in type_name)
