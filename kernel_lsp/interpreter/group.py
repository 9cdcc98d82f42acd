"""The state of a running group that every part of the interpreter reads: who is active, and under what conditions."""

import numpy as np

from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.interpreter.arithmetic import comparison, partly_known, uncomputed
from kernel_lsp.interpreter.events import Action, Fault, Kind, Record, Touch
from kernel_lsp.interpreter.lanes import Lanes
from kernel_lsp.interpreter.program import Program
from kernel_lsp.interpreter.scenario import Decisions, Scenario
from kernel_lsp.interpreter.spreads import limits
from kernel_lsp.interpreter.values import ARGUMENT, OPAQUE, TIED, Bits, Spread, Val, in_lane, is_known_in, stirred

_OPEN_TEST = Spread(0, 1, 2, True)


def _is_open(predicate: str, *operands: Val) -> bool:
    """Whether some input gives the test any outcome in any lane.

    That holds for an order between data. It does not for a lane's id against data, or for equality, which may pick one
    lane.
    """
    varying = [each for each in operands if type(each.bits) is not int]
    if predicate[-2:] not in ("eq", "ne"):
        return all(each.unknown is not False for each in varying)
    unknown = [each for each in operands if each.unknown is not False]
    if len(unknown) == 1 and unknown[0].spread == _OPEN_TEST:
        return True
    spread = varying[0].spread if len(varying) == 1 else None
    return spread is not None and spread.is_free and type(spread.base) is int


class Group:
    def __init__(self, program: Program, scenario: Scenario) -> None:
        self.program = program
        self.scenario = scenario
        self.record = Record()
        self.numbers = np.arange(scenario.threads)
        self.everyone = self.lanes = Lanes(np.ones(scenario.threads, bool))
        self.control = 0
        """The taint of the conditions that the present block stands under."""
        self.clock = 0
        """The present block's start, less the index of its first instruction."""
        self.decisions = Decisions(is_contrary=scenario.is_contrary)
        self._salt = self._dropped_garbage = 0
        self._garbage: list[tuple[Fault, Bits]] = []

    def new_salt(self) -> int:
        self._salt += 1 << 20
        return self._salt

    def fresh(self) -> Val:
        """A value of which nothing is known."""
        return Val(stirred(self.numbers, self.new_salt()), True, OPAQUE)

    def time_of(self, site: Instruction) -> int:
        return self.clock + self.program.graph.index[site]

    def touch(self, site: Instruction, lane: int, action: Action = Action.READ) -> Touch:
        return Touch(site, lane, self.time_of(site), action)

    def garbage(self, fault: Fault, numbers: Bits) -> Bits:
        """Registers a read of uninitialized memory, and returns the tags for the value's `undefined`.

        `fault` is reported, with the lane and its entry of `numbers`, once the value is used.
        """
        self.record.has_read_garbage = True
        self._garbage.append((fault._replace(control=self.control), numbers))
        return len(self._garbage) * len(self.numbers) + self.numbers

    def drop_unwritten_faults(self) -> None:
        """Drops the uninitialized reads so far, since the lanes ran in an order that a GPU may never take."""
        self._dropped_garbage = len(self._garbage)
        self.record.faults = {key: each for key, each in self.record.faults.items() if each.kind is not Kind.UNWRITTEN}

    def use(self, site: Instruction, value: Val) -> None:
        if value.undefined is None or not np.count_nonzero(used := value.undefined * self.lanes.sure):
            return
        user = int((used != 0).argmax())
        index, lane = divmod(int(used[user]), len(self.numbers))
        if index <= self._dropped_garbage:
            return
        fault, numbers = self._garbage[index - 1]
        self.record.misfits = True
        self.record.add(
            fault._replace(
                at=fault.at._replace(lane=lane),
                other=self.touch(site, user),
                number=in_lane(numbers, lane),
                control=fault.control | self.control,
            )
        )

    def compare(self, predicate: str, left: Val, right: Val, *, is_float: bool = False) -> Val:
        """Compares two values. A test on unknown data that all lanes share gets its outcome from the scenario."""
        for each in (left, right):
            if each.spread and each.spread.masking:
                each.spread.masking.is_tested = True
        if not is_float and left.unknown is False and right.unknown is False:
            return Val(comparison(predicate)(left.bits, right.bits), False, left.taint | right.taint)
        if (outcome := self._decided(predicate, left, right, is_float)) is not None:
            return outcome
        operate = uncomputed(predicate) if is_float else partly_known(predicate, comparison(predicate))
        result = operate(left, right)
        result.taint |= TIED * (not _is_open(predicate, left, right))
        if result.unknown is True and not result.taint & (TIED | OPAQUE):
            result.spread = _OPEN_TEST
        return result

    def _decided(self, predicate: str, left: Val, right: Val, is_float: bool) -> Val | None:
        lanes, taint = self.lanes, left.taint | right.taint
        is_left = not is_known_in(left, lanes.mask)
        unknown, other = (left, right) if is_left else (right, left)
        has_bound = not is_float and is_known_in(other, lanes.mask)
        if has_bound and is_known_in(unknown, lanes.mask):
            return Val(comparison(predicate)(left.bits, right.bits), False, taint)

        def outcome(number: int) -> Bits:
            return comparison(predicate)(*((number, other.bits) if is_left else (other.bits, number)))

        ends = limits(unknown.spread) if has_bound and type(other.bits) is int else None
        if ends and ends[0] >= 0 and predicate not in ("eq", "ne") and outcome(ends[0]) == outcome(ends[1]):
            return Val(outcome(ends[0]), False, taint)
        if taint & OPAQUE or not lanes.is_sure or left.undefined is not None or right.undefined is not None:
            return None
        if (origin := lanes.common(unknown.bits)) is None or unknown.region:
            return None
        bound = lanes.common(other.bits)
        if bound is None and has_bound and unknown.spread and unknown.spread.is_free and predicate not in ("eq", "ne"):
            bound = int(other.bits[lanes.active].max())  # A length in memory is as good as an argument.
        if bound is None:
            return None
        if has_bound:
            bits = outcome(self.decisions.number(origin, unknown.spread, predicate, bound, is_left=is_left))
        else:
            bits = int(self.decisions.holds(predicate, *((origin, bound) if is_left else (bound, origin))))
        return Val(bits, False, taint | ARGUMENT)
