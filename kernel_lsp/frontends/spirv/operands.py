"""Walks an instruction's operands by the grammar, for assembly and binaries alike."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

from kernel_lsp.frontends.spirv.grammar import VENDOR_NUMBERS, Entry, Parameter, vocabularies
from kernel_lsp.frontends.spirv.model import Module, Op, Operand

_RAW = (Parameter(("raw",), "*"),)
_IDS = (Parameter(("id",), "*"),)
_JUDGED_BY_RULES = frozenset({"LoadCacheControl", "StoreCacheControl", "HostAccessQualifier"})


class Unreadable(Exception):
    """The rest of an instruction cannot be read."""

    def __init__(self, start: int, end: int, message: str, *, is_gap: bool = False) -> None:
        super().__init__(message)
        self.start, self.end, self.is_gap = start, end, is_gap


class OperandReader(ABC):
    def __init__(self, module: Module) -> None:
        self.module = module
        self.vocabularies = vocabularies()

    @abstractmethod
    def has_more(self) -> bool: ...

    @abstractmethod
    def take(self, kind: str, op: Op) -> Operand: ...

    def read(self, op: Op, parameters: Iterable[Parameter]) -> None:
        """Adds the instruction to the module, with as many operands as can be read."""
        try:
            self._walk(op, parameters)
            if self.has_more():
                extra = self.take("raw", op)
                raise Unreadable(extra.start, extra.end, f"`{op.name}` has more operands than it takes")
        except Unreadable as problem:
            self.module.complain(problem.start, problem.end, str(problem), is_gap=problem.is_gap)
            if problem.is_gap:
                while self.has_more():
                    op.operands.append(self.take("raw", op))
        self.module.add(op)

    def set_of(self, op: Op) -> str:
        """The name of the set that an extended instruction belongs to."""
        imported = self.module.definitions.get(op.text(0))
        return imported.text(0) if imported else ""

    def _walk(self, op: Op, parameters: Iterable[Parameter]) -> None:
        for kinds, repeat, label in parameters:
            while not repeat or self.has_more():
                for kind in kinds:
                    self._read_one(op, kind, label)
                if repeat != "*":
                    break

    def _read_one(self, op: Op, kind: str, label: str) -> None:
        if not self.has_more() and not (kind == "result" and op.result):
            raise Unreadable(op.start, op.end, f"`{op.name}` lacks an operand: {label or kind}")
        operand = self.take(kind, op)
        if operand.kind == "id":
            op.words.append(operand)
        if kind == "result":
            op.result = str(operand.value)
        elif kind == "type":
            op.type = str(operand.value)
        else:
            op.operands.append(operand)
            if kind[0].isupper() or kind in ("extended", "opcode"):
                self._walk(op, self._following(op, operand))

    def _following(self, op: Op, operand: Operand) -> Iterable[Parameter]:
        """The operands that an enumerant or a nested instruction brings with it."""
        kind, value, start, end = operand
        if kind == "extended":
            name = self.set_of(op)
            known = self.vocabularies.get(name) if "." in name else None
            entry = known.by_number.get(value) if known and isinstance(value, int) else None
            return (*entry.parameters, *_RAW) if entry else _IDS if name.startswith("NonSemantic.") else _RAW
        if len(op.operands) > 1 and kind == "opcode":
            raise Unreadable(start, end, f"`{op.name}` cannot hold itself")
        entries = self.vocabularies["Op" if kind == "opcode" else kind].entries(int(value))
        if entries is not None:
            return [parameter for entry in entries for parameter in _beyond_result(entry)]
        if kind in _JUDGED_BY_RULES:
            return ()
        if value in VENDOR_NUMBERS or (kind != "opcode" and self.vocabularies[kind].is_mask):
            message = f"{kind} {value} is newer than the SPIR-V grammar of kernel-lsp, and was not checked"
            raise Unreadable(start, end, message, is_gap=True)
        raise Unreadable(start, end, f"{value} is not a valid {kind}")


def _beyond_result(entry: Entry) -> list[Parameter]:
    return [parameter for parameter in entry.parameters if parameter.kinds[0] not in ("type", "result")]
