"""A SPIR-V module. Places are offsets: code points in assembly, bytes in a binary."""

from dataclasses import dataclass, field
from typing import NamedTuple

from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText
from kernel_lsp.model.unchecked import Cause

MOST_PROBLEMS = 50


class Operand(NamedTuple):
    kind: str
    """As in the grammar; `raw` where that does not tell."""
    value: int | str
    """An id is `%name`, an enumerant its number, and a floating-point constant its spelling."""
    start: int
    end: int


@dataclass(eq=False, slots=True)
class Op:
    name: str
    start: int
    end: int
    result: str = ""
    type: str = ""
    operands: list[Operand] = field(default_factory=list)
    """The result and its type aside."""
    words: list[Operand] = field(default_factory=list)
    """Every id as it is written, the result and its type included."""

    def text(self, index: int) -> str:
        """An id or a string; empty if there is none."""
        value = self.operands[index].value if index < len(self.operands) else ""
        return value if isinstance(value, str) else ""

    def number(self, index: int) -> int | None:
        value = self.operands[index].value if index < len(self.operands) else None
        return value if isinstance(value, int) else None


@dataclass
class Module:
    source: SourceText
    is_binary: bool
    header: tuple[int, ...] = ()
    """A binary's version, generator, bound and schema."""
    ops: list[Op] = field(default_factory=list)
    definitions: dict[str, Op] = field(default_factory=dict)
    errors: list[Cause] = field(default_factory=list)
    gaps: list[Cause] = field(default_factory=list)
    """What is newer than our grammar."""

    def span(self, start: int, end: int) -> Span:
        return Span.at_offset(self.source.path, start) if self.is_binary else self.source.span(start, end)

    def complain(self, start: int, end: int, message: str, *, is_gap: bool = False) -> None:
        problems = self.gaps if is_gap else self.errors
        if len(problems) < MOST_PROBLEMS:
            problems.append(Cause(self.span(start, end), message))

    def add(self, op: Op) -> None:
        self.ops.append(op)
        if op.result and self.definitions.setdefault(op.result, op) is not op:
            self.complain(op.start, op.end, f"`{op.result}` is defined twice")

    def type_of(self, name: str) -> Op | None:
        value = self.definitions.get(name)
        return self.definitions.get(value.type) if value else None

    def check_structure(self, end: int) -> None:
        """Finds what a module that was cut between two instructions lacks, and ids that nothing defines."""
        opened: Op | None = None
        for op in self.ops:
            if op.name == "OpFunction" and opened:
                break
            if op.name in ("OpFunction", "OpFunctionEnd"):
                opened = op if op.name == "OpFunction" else None
        if opened:
            self.complain(opened.start, opened.end, f"the function `{opened.result}` has no `OpFunctionEnd`")
        elif not any(op.name == "OpMemoryModel" for op in self.ops):
            self.complain(end, end, "the module has no `OpMemoryModel`")
        if self.errors or self.gaps:  # An instruction that was not read may define any id.
            return
        missing = {word.value: word for op in self.ops[::-1] for word in op.words if word.value not in self.definitions}
        for word in sorted(missing.values(), key=lambda word: word.start):
            self.complain(word.start, word.end, f"`{word.value}` is used but never defined")
        is_library = any(op.name == "OpCapability" and op.number(0) == _LINKAGE for op in self.ops)
        if not (self.errors or is_library or any("EntryPoint" in op.name for op in self.ops)):
            self.complain(end, end, "the module has neither an `OpEntryPoint` nor the capability `Linkage`")


_LINKAGE = 5
