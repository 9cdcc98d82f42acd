"""Bytecode files that differ from a sample in a field, a location or a property, and are mostly still readable."""

from collections import Counter, defaultdict

from kernel_lsp.frontends.mlir import container, wire
from kernel_lsp.frontends.mlir.bytecode_document import read_document
from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode
from kernel_lsp.frontends.mlir.container import Container, Contents, Section
from kernel_lsp.frontends.mlir.entry_writer import EntryWriter
from kernel_lsp.frontends.mlir.enumerations import OPERATIONS, Enumeration
from kernel_lsp.frontends.mlir.model import LOCATIONS, UNKNOWN, Attribute, Integer, fits
from kernel_lsp.frontends.mlir.operation_attributes import CALLS, OF_INTEREST
from kernel_lsp.frontends.mlir.schema import SCHEMA, Plain

TELLING = {"llvm.func", *OF_INTEREST}
NUMBERS = [0, 1, 2, 3, 32, 64]
OPCODES = [OPERATIONS.numbers[f"DW_OP_{name}"] for name in ("LLVM_fragment", "LLVM_entry_value", "deref", "swap")]


class Mutator:
    def __init__(self, data, rng):
        self.rng, self.bytecode = rng, Bytecode(Container(data))
        read_document(self.bytecode)
        self.with_leading_properties = sorted(OF_INTEREST.intersection(self.bytecode.names) - CALLS)
        self.indexes = defaultdict(list)
        for index, value in enumerate(self.bytecode.attributes.values):
            if type(value) is Attribute and (value.kind in SCHEMA or value.kind in ("distinct", "array", *LOCATIONS)):
                self.indexes[value.kind].append(index)

    def mutant(self):
        source, table = self.bytecode.container, self.bytecode.attributes
        self.writer = EntryWriter(table, table.layout, Counter())
        self.writer.convert(set(range(table.count)), keep_text=True)
        self.properties = [source.properties(index).rest() for index in range(len(source.property_starts))]
        changes = [self.change_field] * 7 + [self.change_location] * 3 + [self.copy_location]
        changes += [self.change_property] * bool(self.properties and self.with_leading_properties)
        for change in self.rng.choices(changes, k=self.rng.choice([1, 1, 2])):
            change()
        entries = self.writer.strings, self.writer.attributes, self.writer.types
        operations = source.section(Section.IR).rest()
        return container.write(source, Contents(source.version, source.producer, *entries, operations, self.properties))

    def index(self, kinds):
        """Each kind is as likely as any other, however many attributes it has."""
        present = sorted(self.indexes.keys() & set(kinds))
        return self.rng.choice(self.indexes[self.rng.choice(present)]) if present else None

    def some(self, kinds):
        index = self.index(kinds)
        return None if index is None else self.bytecode.attributes.get(index)

    def replace(self, index, attribute):
        self.writer.index_of(Attribute(attribute.kind, attribute.fields))  # A copy always gets a new entry.
        self.writer.attributes[index] = self.writer.attributes.pop()

    def change_field(self):
        index = self.index([kind for kind in SCHEMA if SCHEMA[kind]])
        old = self.bytecode.attributes.get(index)
        field = SCHEMA[old.kind][self.rng.choice(sorted(self.bytecode.attributes.layout.holds[old.kind]))]
        items = [self.value(field, old.get(field.name)) for _ in range(self.rng.randint(1, 1 + field.is_list))]
        value = tuple(item for item in items if item is not None) if field.is_list else items[0]
        fields = old.fields | {field.name: value}
        if value is None or field.is_default(value) or self.rng.random() < 0.2:
            fields = old.fields if field.is_required else {k: v for k, v in fields.items() if k != field.name}
        self.replace(index, Attribute(old.kind, {name: fields[name] for name in SCHEMA[old.kind] if name in fields}))

    def value(self, field, old):
        rng = self.rng
        if field.type is OPERATIONS:
            return rng.choice(OPCODES)
        if isinstance(field.type, Enumeration):
            chosen = rng.choice(sorted(field.type.names)[:70])
            return chosen ^ (old or 0) if field.name.lower().endswith("flags") else chosen
        plain = {
            Plain.NUMBER: NUMBERS,
            Plain.OPTIONAL_NUMBER: NUMBERS,
            Plain.FLAG: [True],
            Plain.BOOLEAN_ATTRIBUTE: [True, False],
            Plain.STRING: ["", "x"],
            Plain.INTEGER_ATTRIBUTE: [Integer(number, "i32") for number in NUMBERS],
            Plain.ANY_ATTRIBUTE: [Integer(-2), Integer(3), self.some(SCHEMA)],
        }
        if field.type in plain:
            return rng.choice(plain[field.type])
        if fits(null := Attribute("di_null_type", {}), field) and rng.random() < 0.15:
            return null
        return self.some(field.type.members)

    def location(self, depth):
        if not depth:
            return self.rng.choice([UNKNOWN, self.some(["file"]), *[self.some(LOCATIONS)] * 3]) or UNKNOWN
        one, other = (self.location(self.rng.randrange(depth)) for _ in range(2))
        scope = self.some(self.rng.choice([["di_subprogram"], ["di_subprogram", "di_lexical_block"], SCHEMA]))
        return self.rng.choice(
            [
                Attribute("name", {"name": "x", "child": one}),
                Attribute("callsite", {"callee": one, "caller": other}),
                Attribute("fused", {"children": (one, other)}),
                Attribute("fused", {"children": (one,), "metadata": scope}),
                Attribute("fused", {"children": (one, other), "metadata": scope}),
            ]
        )

    def location_of(self, name):
        operations = self.bytecode.operations
        return self.rng.choice(operations.locations[operations.named([name])].tolist())

    def change_location(self):
        names = self.bytecode.names
        index = self.location_of(
            self.rng.choice([name for name in names if self.rng.random() < 0.1 or name in TELLING] or names)
        )
        location = UNKNOWN if self.rng.random() < 0.2 else self.location(self.rng.randint(1, 3))
        self.replace(self.rng.choice([index, index, self.index(LOCATIONS)]), location)

    def copy_location(self):
        name = self.rng.choice([*self.bytecode.names, *["llvm.func"] * len(self.bytecode.names)])
        self.writer.attributes[self.location_of(name)] = self.writer.attributes[self.location_of(name)]

    def change_property(self):
        operations, name = self.bytecode.operations, self.rng.choice(self.with_leading_properties)
        index = self.rng.choice(operations.properties[operations.named([name])].tolist())
        cursor = self.bytecode.container.properties(index)
        numbers = []
        while cursor.at < cursor.end:
            numbers.append(cursor.varint())
        other = self.index(["di_local_variable", "di_label", "di_expression", "loop_annotation", "array"])
        place = 4 if name.endswith("global") else self.rng.randrange(min(2, len(numbers)))
        numbers[place] = other if "dbg" in name and place == len(numbers) - 1 else other << 1 | 1
        self.properties[index] = b"".join(map(wire.varint, numbers))
