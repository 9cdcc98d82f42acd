"""The reader of symbols never fails, and what the forms prove is true of the numbers."""

import operator

from hypothesis import given, settings
from hypothesis import strategies as st

from kernel_lsp.areas.builtin.mangling import parameters_of, spelled
from kernel_lsp.flow import affine

quick = settings(derandomize=True, max_examples=400, deadline=None, database=None)
OPERATIONS = {
    "add": operator.add,
    "mul": operator.mul,
    "udiv": operator.floordiv,
    "urem": operator.mod,
    "and": operator.and_,
    "shl": operator.lshift,
    "lshr": operator.rshift,
}
PREDICATES = {"eq": operator.eq, "slt": operator.lt, "sle": operator.le, "ugt": operator.gt, "uge": operator.ge}


@quick
@given(st.lists(st.sampled_from(["P", "K", "U3AS1", "U7_Atomic", "Dv4_", "S_", "S0_", "f", "Dh", "9", "0", "U", "\n"])))
def test_any_symbol_can_be_spelled(parts):
    assert spelled("_Z3fma" + "".join(parts)).startswith(("fma", "_Z3fma"))


def test_substitutions():
    assert parameters_of("_Z21async_work_group_copyPU3AS3Dv4_fPU3AS1KS_m9ocl_event") == (
        *("local float4 *", "const global float4 *", "ulong", "event_t"),
    )


@quick
@given(
    size=st.sampled_from([1, 3, 4, 8]),
    is_global=st.booleans(),
    steps=st.lists(st.tuples(st.sampled_from(sorted(OPERATIONS)), st.sampled_from([1, 2, 3, 4, 7, 8, 24])), max_size=3),
    predicate=st.sampled_from(sorted(PREDICATES)),
    limit=st.integers(0, 33),
)
def test_what_is_proved_uniform_is(size, is_global, steps, predicate, limit):
    form = affine.add(affine.Form(0, size * is_global), affine.varying("id", (0, size - 1)))
    groups = [[group * size * is_global + item for item in range(size)] for group in range(30)]
    for number, (opcode, operand) in enumerate(steps):
        form = affine.calculate(opcode, form, affine.exactly(operand)) or affine.varying(str(number))
        groups = [[OPERATIONS[opcode](value, operand) for value in group] for group in groups]
    assert form.terms or all(len(set(group)) == 1 for group in groups)
    if affine.agree(predicate, form, affine.exactly(limit)):
        assert all(len({PREDICATES[predicate](value, limit) for value in group}) == 1 for group in groups)
