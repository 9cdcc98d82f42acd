"""Seeded properties of the readers and the writer."""

import random
from collections import Counter
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernel_lsp.frontends.mlir import container, wire
from kernel_lsp.frontends.mlir.bytecode_document import read_document
from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode
from kernel_lsp.frontends.mlir.container import Container, Contents, Section
from kernel_lsp.frontends.mlir.conversion import convert
from kernel_lsp.frontends.mlir.entries import Attributes
from kernel_lsp.frontends.mlir.entry_writer import EntryWriter
from kernel_lsp.frontends.mlir.enumerations import Enumeration
from kernel_lsp.frontends.mlir.layouts import LAYOUTS
from kernel_lsp.frontends.mlir.model import Attribute, Integer
from kernel_lsp.frontends.mlir.schema import SCHEMA, Kinds, Plain
from kernel_lsp.frontends.mlir.text_reader import read_text
from kernel_lsp.model.errors import UserError

SAMPLES = Path(__file__).parent / "samples"
SEEDED = settings(derandomize=True, deadline=None, database=None, max_examples=150)


@SEEDED
@given(st.integers(0, 2**64 - 1), st.integers(-(2**63), 2**63 - 1))
def test_varints(unsigned, signed):
    data = wire.varint(unsigned) * 2 + wire.signed(signed)
    cursor = wire.Cursor(data, 0, len(data), "")
    assert (cursor.varint(), cursor.index(2**64, ""), cursor.signed(), cursor.at) == (
        unsigned,
        unsigned,
        signed,
        len(data),
    )


def random_attribute(kind, layout, rng, depth=0):
    if kind == "distinct":
        return Attribute(kind, {"identity": rng.random()})
    if kind == "fused":
        place = Attribute("file", {"name": "a.c", "numbers": (rng.randrange(999), 1)})
        return Attribute(kind, {"children": (place,), "metadata": random_attribute("di_file", layout, rng)})
    fields = {}
    for name, field in SCHEMA[kind].items():
        is_due = field.is_required or field.was_required
        is_wanted = is_due or (rng.random() < 0.8 / (depth + 1) ** 2 and name not in ("recId", "isRecSelf"))
        if is_wanted and name in layout.holds[kind]:
            items = tuple(random_value(field, layout, rng, depth) for _ in range(1 + field.is_list * rng.randrange(2)))
            if not field.is_default(value := items if field.is_list else items[0]):
                fields[name] = value
    return Attribute(kind, fields)


def random_value(field, layout, rng, depth):
    if isinstance(field.type, Kinds):
        kinds = sorted(kind for kind in field.type.members if kind in layout.holds or kind not in SCHEMA)
        leaves = [kind for kind in kinds if kind in ("di_file", "di_null_type")]
        return random_attribute(rng.choice(leaves if depth > 2 and leaves else kinds), layout, rng, depth + 1)
    if isinstance(field.type, Enumeration):
        return rng.choice(sorted(field.type.names))
    if field.type is Plain.STRING:
        return "".join(rng.choices('ab "\\\n\0é\udce9<>', k=rng.randrange(5)))
    if field.type in (Plain.FLAG, Plain.BOOLEAN_ATTRIBUTE):
        return rng.random() < 0.5
    number = rng.getrandbits(rng.choice([1, 7, 31, 32 if field.type is Plain.OPTIONAL_NUMBER else 64]))
    is_attribute = field.type in (Plain.INTEGER_ATTRIBUTE, Plain.ANY_ATTRIBUTE)
    return rng.choice([Integer(number % 2**32 - 2**31, "i32"), Integer(number - 2**63)]) if is_attribute else number


def shape(value):
    if type(value) is tuple:
        return [shape(item) for item in value]
    if type(value) is Attribute:
        return value.kind, {name: shape(item) for name, item in value.fields.items() if name != "identity"}
    return repr(value)


@pytest.mark.parametrize("layout", LAYOUTS.values(), ids=LAYOUTS)
def test_every_attribute_round_trips_in_every_layout(layout):
    rng = random.Random(layout.name)
    original = Container((SAMPLES / "calls-19.mlirbc").read_bytes())
    writer = EntryWriter(Attributes(original, layout), layout, Counter())
    kinds = [kind for kind in layout.holds if layout.encoding or kind != "di_expression_elem"]
    written = {writer.index_of(each): each for each in (random_attribute(kind, layout, rng) for kind in kinds * 8)}
    stored = [original.properties(index).rest() for index in range(len(original.property_starts))]
    contents = Contents(
        6, "", writer.strings, writer.attributes, writer.types, original.section(Section.IR).rest(), stored
    )
    table = Attributes(Container(container.write(original, contents)), layout)
    assert [shape(table.get(index)) for index in written] == [shape(each) for each in written.values()]


@pytest.mark.parametrize(
    "name", ["grid-22.mlirbc", "grid-22-v0.mlirbc", "grid-jaxlib-0.10.2.mlirbc", "variable-19.mlirbc"]
)
def test_damaged_bytecode_gives_our_own_error(name):
    data, rng, outcomes = (SAMPLES / name).read_bytes(), random.Random(name), Counter()
    for _ in range(250):
        damaged = bytearray(data[: rng.choice([len(data)] * 9 + [rng.randrange(1, len(data))])])
        damaged[rng.randrange(len(damaged))] = rng.randrange(256)
        try:
            bytecode = Bytecode(Container(bytes(damaged)))
            read_document(bytecode)
            convert(bytecode, LAYOUTS[rng.choice(["llvm-22", "portable"])])
            outcomes["read"] += 1
        except wire.Malformed as error:
            assert 0 <= error.start <= len(damaged)
            outcomes["malformed"] += 1
        except UserError:
            outcomes["refused"] += 1
    assert outcomes["malformed"] > 50 and outcomes["read"] > 20


@SEEDED
@given(
    st.sampled_from(["grid.mlir", "grid-generic.mlir"]),
    st.floats(0, 1),
    st.integers(0, 40),
    st.text('#<>(){}[]",=@% \nloc', max_size=4),
)
def test_half_typed_text_gives_errors_inside_the_file(name, where, removed, typed):
    text = (SAMPLES / name).read_text()
    at = int(where * len(text))
    edited = text[:at] + typed + text[at + removed :]
    assert all(error.message and 0 <= error.start <= error.end <= len(edited) for error in read_text(edited).errors)
