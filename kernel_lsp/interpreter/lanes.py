"""The set of lanes that are active at one place.

A lane that branches on unknown data goes down both arms, and its *weight* of 1 is split between them. Weights add up
where arms join, so the lane is sure again exactly where all of its paths have met. The sums are modulo 2^64, and exact.
"""

from functools import cached_property

import numpy as np

from kernel_lsp.interpreter.values import Bits, Mask, hashed


class Lanes:
    def __init__(self, mask: Mask, weights: Bits | None = None, likely: Mask | None = None) -> None:
        self.mask = mask
        self.count = int(np.count_nonzero(mask))
        self.is_full = self.count == len(mask)
        self.sure: Mask = mask if weights is None else weights == 1
        self.is_sure = weights is None or np.count_nonzero(self.sure) == self.count
        self.weights = None if self.is_sure else weights
        self.likely: Mask = mask if self.is_sure else self.sure if likely is None else likely & mask | self.sure
        """The sure ones, and those that some input brings here whatever the other lanes do."""

    @cached_property
    def first(self) -> int:
        return int(self.mask.argmax())

    @cached_property
    def active(self) -> Bits:
        return self.mask.nonzero()[0]

    @cached_property
    def witnesses(self) -> Bits:
        """The likely ones, by number."""
        return self.active if self.is_sure else self.likely.nonzero()[0]

    def _weights(self) -> Bits:
        return self.mask.astype(np.int64) if self.weights is None else self.weights

    def where(self, condition: Mask) -> "Lanes":
        if self.weights is None:
            return Lanes(self.mask & condition)
        return Lanes(self.mask & condition, self.weights * condition, self.likely)

    def split(self, holds: Mask, unknown: Mask, hashes: Bits, *, is_open: bool) -> tuple["Lanes", "Lanes"]:
        """Lanes with equal conditions get equal weights, so a weight identifies the path that a lane took."""
        weights = self._weights()
        taken = np.where(unknown & self.mask, hashed(3, hashes, weights), weights * holds)
        likely = self.likely if is_open else self.likely & ~unknown
        return Lanes(taken != 0, taken, likely), Lanes(taken != weights, weights - taken, likely)

    def joined(self, other: "Lanes") -> "Lanes":
        if self.weights is None and other.weights is None:
            return Lanes(self.mask | other.mask)
        return Lanes(self.mask | other.mask, self._weights() + other._weights(), self.likely | other.likely)

    def common(self, bits: Bits) -> int | None:
        """The number that all of them have."""
        if type(bits) is int:
            return bits
        differs = bits != bits[self.first]
        return None if np.count_nonzero(differs if self.is_full else differs & self.mask) else int(bits[self.first])
