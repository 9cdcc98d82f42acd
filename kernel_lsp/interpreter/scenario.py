"""What is chosen for one run, and the tests on unknown data that the run decides as it goes."""

from collections.abc import Mapping
from math import prod
from typing import NamedTuple

from kernel_lsp.interpreter.arithmetic import comparison
from kernel_lsp.interpreter.spreads import limits
from kernel_lsp.interpreter.values import Spread

_FLOAT_TESTS = {"eq": (0,), "ne": (-1, 1), "lt": (-1,), "le": (-1, 0), "gt": (1,), "ge": (0, 1), "rd": (-1, 0, 1)}


class Scenario(NamedTuple):
    size: tuple[int, ...]
    """Of the group, along three axes."""
    warp: int
    number: int
    """For each integer argument that has no value below."""
    given: Mapping[str, int] = {}
    """The arguments that are facts, by the parameter's name."""
    picked: Mapping[str, int] = {}
    groups: tuple[int, ...] | None = None
    """How many there are along each axis, if that is a fact."""
    group: int = 0
    """Which one runs, along each axis that has so many."""
    lengths: Mapping[str, int] = {}
    """The bytes that the launch gives to dynamic shared memory and to `local` pointers, by the region's name."""
    is_contrary: bool = False
    """Tests on data come out the other way, and flags are off."""
    most_turns: int = 11
    """Of a loop whose number of turns follows from a choice. A reduction over 1,024 threads has 10."""
    is_trial: bool = False
    """The run ends as soon as the size is seen not to fit."""

    @property
    def threads(self) -> int:
        return prod(self.size)


class Decisions:
    """Gives an unknown value a number when it is first tested, so that all later tests agree with that one."""

    def __init__(self, *, is_contrary: bool) -> None:
        self._is_contrary = is_contrary
        self._numbers: dict[int, int] = {}
        self._orders: dict[tuple[int, int], int] = {}

    @property
    def were_made(self) -> bool:
        return bool(self._numbers or self._orders)

    def number(self, unknown: int, spread: Spread | None, predicate: str, other: int, *, is_left: bool) -> int:
        """A few past the bound, so that a loop has some turns."""
        if unknown not in self._numbers:
            least, most = limits(spread) or (0, 1 << 62)
            near = [min(max(other + step, least), most) for step in (3, -3, 0)]
            wanted, test = (predicate == "eq") == self._is_contrary, comparison(predicate)
            fitting = (each for each in near if (test(each, other) if is_left else test(other, each)) == wanted)
            self._numbers[unknown] = next(fitting, near[0])
        return self._numbers[unknown]

    def holds(self, predicate: str, left: int, right: int) -> bool:
        """Of two unknown values, or two floating-point numbers, only the order is chosen."""
        orders = _FLOAT_TESTS.get(predicate[-2:], ())
        if left == right:
            return 0 in orders
        if (left, right) not in self._orders:
            wanted = (orders == (0,)) == self._is_contrary
            order = next((each for each in (-1, 1, 0) if (each in orders) == wanted), 1)
            self._orders[left, right], self._orders[right, left] = order, -order
        return self._orders[left, right] in orders
