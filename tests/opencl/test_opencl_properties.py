"""The reader of symbols never fails."""

from hypothesis import given, settings
from hypothesis import strategies as st

from kernel_lsp.areas.builtin.mangling import parameters_of, spelled

quick = settings(derandomize=True, max_examples=400, deadline=None, database=None)


@quick
@given(st.lists(st.sampled_from(["P", "K", "U3AS1", "U7_Atomic", "Dv4_", "S_", "S0_", "f", "Dh", "9", "0", "U", "\n"])))
def test_any_symbol_can_be_spelled(parts):
    assert spelled("_Z3fma" + "".join(parts)).startswith(("fma", "_Z3fma"))


def test_substitutions():
    assert parameters_of("_Z21async_work_group_copyPU3AS3Dv4_fPU3AS1KS_m9ocl_event") == (
        *("local float4 *", "const global float4 *", "ulong", "event_t"),
    )
