"""The arithmetic of all lanes at once is that of one number at a time, and a spread holds every value."""

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from kernel_lsp.flow import integers
from kernel_lsp.interpreter import arithmetic
from kernel_lsp.interpreter.values import INPUT, Val, hashed

QUICK = settings(derandomize=True, database=None, deadline=None, max_examples=400)
NUMBERS = st.integers(-70, 70) | st.integers(-(2**63), 2**63 - 1)


def spellings(number):
    return Val(number), Val(np.array([number, number]))


@QUICK
@given(st.sampled_from(sorted(integers.OPERATIONS)), st.sampled_from([8, 32, 64]), NUMBERS, NUMBERS)
def test_operations(opcode, width, left, right):
    left, right = (integers.read_as(each, width, True) for each in (left, right))
    expected = integers.operate(opcode, left, right, width)
    with np.errstate(all="ignore"):
        results = [arithmetic.binary(opcode, width)(one, two) for one in spellings(left) for two in spellings(right)]
    assert expected is None or all(np.all(each.bits == expected) for each in results)


@QUICK
@given(st.sampled_from(sorted(integers.PREDICATES)), NUMBERS, NUMBERS)
def test_comparisons_and_hashes(predicate, left, right):
    left, right = (integers.read_as(each, 32, True) for each in (left, right))
    for one, two in ((one, two) for one in spellings(left) for two in spellings(right)):
        assert np.all(
            arithmetic.comparison(predicate)(one.bits, two.bits) == integers.compare(predicate, left, right, 32)
        )
        assert np.all(hashed(1, one.bits, two.bits) == hashed(1, left, right))


@QUICK
@given(
    st.integers(0, 2**12),
    st.lists(st.tuples(st.sampled_from(["add", "mul", "and", "urem", "lshr", "udiv"]), st.integers(1, 31)), max_size=3),
)
def test_spreads(number, steps):
    unknown = Val(1, True, spread=INPUT)
    for opcode, operand in steps:
        unknown = arithmetic.binary(opcode, 32)(unknown, Val(operand))
        number = integers.operate(opcode, number, operand, 32)
    if spread := unknown.spread:
        index, rest = divmod(number - spread.base, spread.step)
        assert not rest and (spread.length is None or 0 <= index < spread.length)
