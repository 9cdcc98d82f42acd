"""Which attributes refer to which. What passes along the references does so a whole level at a time."""

from collections.abc import Iterator

import numpy as np

from kernel_lsp.frontends.mlir.columns import Flags, Irregular, Numbers, different
from kernel_lsp.frontends.mlir.model import DEEPEST_NESTING

_WIDE_LEVELS = 48
"""Recursive types make thousands of thin levels below these, which are faster taken reference by reference."""


class Graph:
    """Raises `Irregular` for a cycle, and for a depth at which the limit on nesting may come into play."""

    def __init__(self, count: int, parents: Numbers, children: Numbers) -> None:
        self._count = count
        self._children = np.sort(parents << 32 | children) & 0xFFFFFFFF
        self._starts = np.bincount(parents + 1, minlength=count + 1).cumsum()
        waiting = np.bincount(children, minlength=count)
        # References as parents and children. All those to an attribute come before its own.
        self._levels: list[tuple[Numbers, Numbers]] = []
        self._deep: list[tuple[int, int]] = []
        ready = np.flatnonzero((waiting == 0) & (self._starts[1:] > self._starts[:-1]))
        while len(ready) and len(self._levels) < _WIDE_LEVELS:
            ready = self._take_level(ready, waiting)
        self._take_deep(ready.tolist(), waiting.data)
        if waiting.any():
            raise Irregular

    def _take_level(self, ready: Numbers, waiting: Numbers) -> Numbers:
        ends = self._starts.take(ready + 1)
        degrees = ends - self._starts.take(ready)
        places = np.repeat(ends - degrees.cumsum(), degrees)
        children = self._children.take(places + np.arange(len(places)))
        self._levels.append((np.repeat(ready, degrees), children))
        np.subtract.at(waiting, children, 1)
        return different(children.compress(waiting.take(children) == 0))

    def _take_deep(self, ready: list[int], waiting: memoryview) -> None:
        starts, children = self._starts.data, self._children.data
        for _ in range(DEEPEST_NESTING - _WIDE_LEVELS):
            level, ready = ready, []
            for parent in level:
                for child in children[starts[parent] : starts[parent + 1]]:
                    self._deep.append((parent, child))
                    waiting[child] -= 1
                    if not waiting[child]:
                        ready.append(child)
            if not ready:
                return

    def flags(self, indexes: Numbers) -> Flags:
        """One for each attribute, set for these."""
        flags = np.zeros(self._count, np.bool_)
        flags[indexes] = True
        return flags

    def below(self, indexes: Numbers) -> Flags:
        """These attributes, and all that they lead to."""
        flags = self.flags(indexes)
        for parents, children in self._levels:
            flags[children.compress(flags.take(parents))] = True
        view = flags.data
        for parent, child in self._deep:
            if view[parent]:
                view[child] = True
        return flags

    def above(self, indexes: Numbers) -> Flags:
        """These attributes, and all that lead to them."""
        flags = self.flags(indexes)
        view = flags.data
        for parent, child in reversed(self._deep):
            if view[child]:
                view[parent] = True
        for parents, children in reversed(self._levels):
            flags[parents.compress(flags.take(children))] = True
        return flags

    def upward(self, flags: Flags) -> Iterator[tuple[int, int]]:
        """The references to flagged attributes, each one's own first. The caller may flag a parent as they come."""
        view = flags.data
        yield from (each for each in reversed(self._deep) if view[each[1]])
        for parents, children in reversed(self._levels):
            places = np.flatnonzero(flags.take(children))
            yield from zip(parents.take(places).tolist(), children.take(places).tolist(), strict=True)

    def least_above(self, indexes: Numbers, values: Numbers, default: int) -> Numbers:
        """For each attribute, the least value among the given ones that lead to it."""
        least = np.full(self._count, default)
        np.minimum.at(least, indexes, values)
        for parents, children in self._levels:
            np.minimum.at(least, children, least.take(parents))
        view = least.data
        for parent, child in self._deep:
            view[child] = min(view[child], view[parent])
        return least
