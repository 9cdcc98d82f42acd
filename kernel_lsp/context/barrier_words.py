"""A quick test for possible barriers, which picks the configurations that are worth a compile. The IR then decides."""

import re
from collections.abc import Iterable

BARRIER_IN_ASSEMBLY = re.compile(rb'"[^"\n]*\b(?:bar(?:rier)?\.|s_barrier)')
_WORD = re.compile(rb"\w*(?:(?<!a)sync(?:threads\w*|warp)?|barrier\w*)|work_group_\w+|Block[A-Z]\w+")


def may_synchronize(words: Iterable[bytes]) -> bool:
    return any(map(_WORD.fullmatch, words))
