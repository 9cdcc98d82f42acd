"""Reading in columns, which large files get, gives what reading one by one does."""

import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernel_lsp.frontends.mlir import columns, container, graph, wire
from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode
from kernel_lsp.frontends.mlir.columns import TOO_WIDE, Words
from kernel_lsp.frontends.mlir.container import Container, Section
from kernel_lsp.frontends.mlir.entries import Attributes
from kernel_lsp.frontends.mlir.listing import listing
from kernel_lsp.frontends.mlir.walk import Walk

SAMPLES = Path(__file__).parent / "samples"
READABLE = sorted(path.name for path in SAMPLES.glob("*.mlirbc") if "corrupt" not in path.name)


def outcome(data, *, is_large):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(container, "LARGE", 0 if is_large else 10**9)
        patch.setattr(columns, "_FEWEST_TOGETHER", 2)
        patch.setattr(graph, "_WIDE_LEVELS", 3)
        try:
            bytecode = Bytecode(Container(data))
            operations = bytecode.operations
            return (
                list(operations.stored()),
                operations.enclosing(bytecode.names).tolist(),
                list(operations.nested),
                listing(bytecode).text,
            )
        except wire.Malformed:
            return "malformed"


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.lists(st.integers(0, 64).flatmap(lambda bits: st.integers(0, 2**bits - 1)), min_size=1))
def test_a_column_of_varints(numbers):
    stored = list(map(wire.varint, numbers))
    offsets = np.cumsum([0, *map(len, stored)])
    cursors = Words(b"".join(stored)).cursors(offsets[:-1], offsets[1:])
    assert cursors.varint().clip(max=TOO_WIDE).tolist() == [min(number, TOO_WIDE) for number in numbers]
    assert cursors.at.tolist() == offsets[1:].tolist()


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(
    st.lists(st.lists(st.integers(0, 32).flatmap(lambda bits: st.integers(0, 2**bits - 1)), max_size=9), max_size=60)
)
def test_lists_of_varints(lists):
    stored, numbers = [b"".join(map(wire.varint, each)) for each in lists], [item for each in lists for item in each]
    data, offsets = b"".join(stored), np.cumsum([0, *map(len, stored)])
    cursors = Words(data).cursors(offsets[:-1], offsets[1:])
    assert cursors.lists(np.array(list(map(len, lists)), np.int64)).items.tolist() == numbers
    assert cursors.at.tolist() == offsets[1:].tolist()
    cursor = wire.Cursor(data + b"\1", 0, len(data) + 1, "")
    assert (columns.sizes(Words(cursor.data), cursor, len(numbers)).tolist(), cursor.at) == (numbers, len(data))


@pytest.mark.parametrize("name", READABLE)
def test_both_ways_read_a_file_alike(name):
    data = (SAMPLES / name).read_bytes()
    assert outcome(data, is_large=True) == outcome(data, is_large=False) != "malformed"


@pytest.mark.parametrize("name", ["grid-22.mlirbc", "grid-jaxlib-0.10.2.mlirbc", "rich-22.mlirbc"])
@pytest.mark.parametrize("section", [Section.ENTRIES, Section.IR], ids=lambda section: section.name)
def test_both_ways_read_a_damaged_file_alike(name, section):
    data, rng, outcomes = (SAMPLES / name).read_bytes(), random.Random(name), Counter()
    part = Container(data).section(section)
    for _ in range(60):
        damaged = bytearray(data)
        damaged[rng.randrange(part.at, part.end)] ^= 1 << rng.randrange(8)
        together = outcome(bytes(damaged), is_large=True)
        assert together == outcome(bytes(damaged), is_large=False)
        outcomes[together == "malformed"] += 1
    assert min(outcomes[True], outcomes[False]) > 3


def test_columns_take_most_of_an_ordinary_file(monkeypatch):
    calls = Counter()
    for owner, name in ((Attributes, "_decode"), (Walk, "_operation")):
        real = getattr(owner, name)
        monkeypatch.setattr(owner, name, lambda *given, name=name, real=real: calls.update([name]) or real(*given))
    data = (SAMPLES / "loops-22.mlirbc").read_bytes()
    outcome(data, is_large=False)
    one_by_one = calls.copy()
    calls.clear()
    outcome(data, is_large=True)
    assert all(calls[name] < count / 3 for name, count in one_by_one.items())
