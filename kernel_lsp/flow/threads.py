"""Runs the conditions of a function for each thread of a block, as far as they depend on ids and constants alone.

Uniformity shows only that threads may differ. This shows which ones do: that a test splits a warp, or that the threads
which skip one `if` cannot enter the next. A set of threads is a bit mask, by linear id.
"""

from collections.abc import Callable, Collection, Hashable, Mapping
from enum import Enum, auto
from functools import cached_property

from kernel_lsp.flow import integers
from kernel_lsp.flow.graph import Graph
from kernel_lsp.flow.transfer import predicate_of, width_of
from kernel_lsp.frontends.llvm_ir.model import Instruction, Value

_DEEPEST = 48


class Row(Enum):
    """The id along y or z. It is unknown, except as part of a linear id, to which the first row adds nothing."""

    ID = auto()
    START = auto()


Numbers = list[int] | Row | None
"""One for each thread; None if they are not known."""


class Threads:
    def __init__(self, graph: Graph, count: int, built_in: Callable[[Instruction], Numbers]) -> None:
        self.everyone = (1 << count) - 1
        self._graph = graph
        self._count = count
        self._built_in = built_in
        self._numbers: dict[str, Numbers] = {}
        self._keys: dict[str, int] = {}
        self._expressions: dict[Hashable, int] = {}
        self._ways: dict[str, dict[str, int] | None] = {}

    def numbers(self, value: Value) -> list[int] | None:
        found = self._evaluate(value, 0)
        return found if isinstance(found, list) else None

    def ways(self, label: str) -> dict[str, int] | None:
        """The threads that would take each way out of a block."""
        if label not in self._ways:
            self._ways[label] = self._ways_of(self._graph.terminator(label))
        return self._ways[label]

    def _ways_of(self, branch: Instruction) -> dict[str, int] | None:
        numbers = self.numbers(branch.operands[0]) if branch.opcode in ("br", "switch") and branch.operands else None
        if numbers is None:
            return None
        bits = width_of(branch.operands[0].type)
        cases = [0] if branch.opcode == "br" else [each.integer or 0 for each in branch.operands[1:]]
        targets = {case % (1 << bits): target for case, target in zip(cases, branch.labels[1:], strict=False)}
        ways = dict.fromkeys(branch.labels, 0)
        for thread, number in enumerate(numbers):
            ways[targets.get(number % (1 << bits), branch.labels[0])] |= 1 << thread
        return ways

    @cached_property
    def arriving(self) -> dict[str, int]:
        """The threads that may get to each block."""
        return self.reaching(self._graph.entry, self.everyone)

    def reaching(
        self, start: str, threads: int, stops: Collection[str] = (), outcomes: Mapping[int, int] | None = None
    ) -> dict[str, int]:
        """Those of `threads` that may get from `start` to each block, going no further than `stops`.

        `outcomes` gives, for some keys of `test_of`, which way all of these threads take.
        """
        found, pending = {start: threads}, [start]
        while pending:
            label = pending.pop()
            targets = () if label in stops else self._graph.successors[label]
            ways = self.ways(label) if len(targets) > 1 else None
            if outcomes and len(targets) > 1 and (test := self.test_of(label)) in outcomes:
                targets = [self._graph.terminator(label).labels[outcomes[test]]]
            for target in targets:
                if fresh := found[label] & (ways[target] if ways else -1) & ~found.get(target, 0):
                    found[target] = found.get(target, 0) | fresh
                    pending.append(target)
        return found

    def test_of(self, label: str) -> int:
        """A key that is equal for two branches whose conditions are the same expression."""
        branch = self._graph.terminator(label)
        return self._key(branch.operands[0], 0) if branch.opcode == "br" else self._number(branch)

    def _number(self, expression: Hashable) -> int:
        return self._expressions.setdefault(expression, len(self._expressions))

    def _key(self, value: Value, depth: int) -> int:
        made = self._graph.function.definitions.get(value.text)
        if made is None or depth > _DEEPEST or not _is_pure(made):
            return self._number(value.start if value.elements else value.text)
        if value.text not in self._keys:
            operands = tuple(self._key(each, depth + 1) for each in made.operands)
            self._keys[value.text] = self._number((made.opcode, made.words, made.type, made.callee_name, operands))
        return self._keys[value.text]

    def _evaluate(self, value: Value, depth: int) -> Numbers:
        made = self._graph.function.definitions.get(value.text)
        if made is None:
            return None if value.integer is None else [value.integer] * self._count
        if value.text not in self._numbers and depth < _DEEPEST:
            self._numbers[value.text] = None
            self._numbers[value.text] = self._built_in(made) or self._compute(made, depth + 1)
        return self._numbers.get(value.text)

    def _compute(self, made: Instruction, depth: int) -> Numbers:
        opcode, is_count = made.opcode, (made.callee_name or "").startswith("llvm.ctpop.")
        is_copy = opcode in ("trunc", "freeze") or (opcode == "phi" and len(made.operands) == 1)
        is_known = is_count or is_copy or opcode in ("zext", "sext", "icmp", "select") or opcode in integers.OPERATIONS
        if not is_known or made.type.startswith("<"):
            return None
        operands = [self._evaluate(each, depth) for each in made.operands]
        if any(isinstance(each, Row) for each in operands):
            return _with_rows(opcode, operands)
        lists = [each for each in operands if isinstance(each, list)]
        if len(lists) < len(operands):
            return None
        bits = width_of(made.operands[0].type)
        if is_copy:
            return lists[0]
        if is_count:
            return [integers.read_as(each, bits, False).bit_count() for each in lists[0]]
        if opcode in ("zext", "sext"):
            return [integers.read_as(each, bits, opcode == "sext") for each in lists[0]]
        if opcode == "select":
            return [one if test & 1 else other for test, one, other in zip(*lists, strict=True)]
        pairs = zip(lists[0], lists[1], strict=True)
        if opcode == "icmp":
            predicate = predicate_of(made)
            return [int(integers.compare(predicate, left, right, bits)) for left, right in pairs]
        results = [integers.operate(opcode, left, right, bits) for left, right in pairs]
        return None if None in results else [each or 0 for each in results]


def _with_rows(opcode: str, operands: list[Numbers]) -> Numbers:
    if opcode in ("zext", "sext", "trunc"):
        return operands[0]
    if opcode == "mul":
        return Row.START
    if opcode != "add" or Row.START not in operands:
        return None
    other = operands[operands[0] is Row.START]
    return Row.START if other is Row.ID else other


def _is_pure(made: Instruction) -> bool:
    if made.callee:
        return (made.callee_name or "").startswith(("llvm.nvvm.read.ptx.sreg.", "llvm.amdgcn.")) and not made.operands
    if made.opcode == "load":
        return "invariant.load" in made.metadata
    return made.opcode not in ("phi", "alloca", "atomicrmw", "cmpxchg", "freeze")
