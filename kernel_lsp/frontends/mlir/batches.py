"""Decodes many attributes of one kind together, which is several times faster than one by one.

It only takes what is regular. All else, and every error, is left to `Attributes.get`, which gives the same values.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import compress, islice, pairwise, repeat
from typing import Any, cast

import numpy as np

from kernel_lsp.frontends.mlir.builtin import Code
from kernel_lsp.frontends.mlir.columns import TOO_WIDE, Flags, Numbers, different
from kernel_lsp.frontends.mlir.entries import Attributes
from kernel_lsp.frontends.mlir.layouts import KIND_OF_CODE, Slot, Storage
from kernel_lsp.frontends.mlir.model import Attribute, Value, fits, is_location
from kernel_lsp.frontends.mlir.schema import Plain

SMALLEST_BATCH = 48
"""Fewer are decoded faster one by one."""
_LONGEST_LIST = 256
_SAMPLE = 100
_DEEPEST = 24
"""Each level may read an entry again. This also ends a cycle."""

_Accepts = Callable[[Value], bool]


class _Batch:
    """Entries of one kind, read field by field. Their values are made once all that they refer to is decoded."""

    def __init__(self, table: Attributes, indexes: Numbers) -> None:
        self.table, self.indexes = table, indexes
        self.cursors = table.cursors(indexes)
        self.starts = self.cursors.at
        self.cursors.varint()
        self.is_regular: Flags = np.ones(len(indexes), np.bool_)
        self.references: list[tuple[Numbers, _Accepts]] = []
        self._fields: list[tuple[str, Flags | None, Callable[[], Iterable[Any]]]] = []

    def below(self, limit: int, numbers: Numbers) -> Numbers:
        self.is_regular &= numbers < limit
        return numbers

    def add(self, name: str, values: Callable[[], Iterable[Any]], where: Flags | None = None) -> None:
        """`values` has one for each entry of `where`."""
        if where is None or where.any():
            self._fields.append((name, None if where is None or where.all() else where, values))

    def referred(self, indexes: Numbers, accepts: _Accepts) -> Callable[[], Iterable[Any]]:
        self.references.append((indexes, accepts))
        known = self.table.values
        if len(indexes) and indexes.min() == indexes.max():
            return lambda: repeat(known[indexes[0]], len(indexes))
        return lambda: map(known.__getitem__, indexes.tolist())

    def add_reference(self, name: str, accepts: _Accepts) -> None:
        self.add(name, self.referred(self.below(self.table.count, self.cursors.varint()), accepts))

    def strings(self) -> Callable[[], Iterable[str]]:
        container = self.table.container
        return partial(container.strings, self.below(container.string_count, self.cursors.varint()))

    def counts(self, where: Flags | None = None) -> Numbers:
        counts = self.below(_LONGEST_LIST, self.cursors.varint(where))
        self.is_regular &= (counts != 0) & (counts <= self.cursors.end - self.cursors.at)
        return np.where(self.is_regular & (counts > 0), counts, 0)

    def items(self, counts: Numbers, limit: int, mark: int = 0) -> Numbers:
        """`mark` is 1 if each item has a flag, which must be set."""
        stored = self.cursors.lists(counts)
        is_wrong = (stored >> mark >= limit) | (stored & mark != mark)
        self.is_regular[np.repeat(np.arange(len(counts)), counts)[is_wrong]] = False
        return stored >> mark

    def add_lists(self, name: str, counts: Numbers, items: Callable[[], Iterable[Any]]) -> None:
        def lists() -> Iterable[tuple[Any, ...]]:
            lengths = counts[counts > 0]
            if lengths.min() == lengths.max():
                return zip(*[iter(items())] * int(lengths[0]), strict=True)
            flat = tuple(items())
            return [flat[start:end] for start, end in pairwise([0, *lengths.cumsum().tolist()])]

        self.add(name, lists, counts > 0)

    def fields(self) -> list[dict[str, Any]]:
        made: list[dict[str, Any]] = [{} for _ in range(len(self.indexes))]
        for name, where, values in self._fields:
            for fields, value in zip(made if where is None else compress(made, where.tolist()), values(), strict=True):
                fields[name] = value
        return made

    def attributes(self, kind: str) -> "_Values":
        return lambda: map(Attribute, repeat(kind), self.fields(), self.starts.tolist())

    def are_different(self) -> bool:
        """True if one field alone tells all entries apart, as an id or a line often does."""
        given = (values for _, where, values in self._fields if where is None)
        hopeful = (values for values in given if len(set(islice(values(), _SAMPLE))) == min(_SAMPLE, len(self.indexes)))
        return any(len(set(values())) == len(self.indexes) for values in hopeful)


_Values = Callable[[], Iterable[Value]]
_Reader = Callable[[_Batch], _Values]


def _add_slot(batch: _Batch, slot: Slot) -> None:
    (field, storage), cursors, count = slot, batch.cursors, batch.table.count
    accepts = partial(fits, field=field)
    if storage is Storage.VARINT:
        numbers = batch.below(TOO_WIDE, cursors.varint())
        batch.add(field.name, numbers[numbers > 0].tolist, numbers > 0)
    elif storage is Storage.OPTIONAL:
        is_number = field.type is Plain.OPTIONAL_NUMBER
        stored = batch.below(TOO_WIDE if is_number else count << 1, cursors.varint())
        batch.is_regular &= (stored == 0) | (stored & 1 == 1)
        given = stored[stored > 0] >> 1
        batch.add(field.name, given.tolist if is_number else batch.referred(given, accepts), stored > 0)
    elif storage is Storage.REQUIRED:
        batch.add_reference(field.name, accepts)
    elif storage is Storage.STRING:
        batch.add(field.name, batch.strings())
    elif storage is Storage.BYTE:
        is_set = batch.below(2, cursors.byte()) > 0
        batch.add(field.name, is_set[is_set].tolist, is_set)
    else:
        counts = batch.counts(batch.below(2, cursors.byte()) > 0)
        if field.type is Plain.NUMBER:
            batch.add_lists(field.name, counts, batch.items(counts, TOO_WIDE).tolist)
        else:
            batch.add_lists(field.name, counts, batch.referred(batch.items(counts, count, mark=1), accepts))


def _native(kind: str, batch: _Batch) -> _Values:
    for slot in batch.table.layout.encoding[kind]:
        _add_slot(batch, slot)

    def values() -> Iterable[Attribute]:
        pool, fields, starts = batch.table.pool, batch.fields(), batch.starts.tolist()
        if batch.are_different():
            return pool.make_different(kind, fields, starts)
        return map(pool.make, repeat(kind), fields, starts)

    return values


def _distinct(batch: _Batch) -> _Values:
    batch.below(batch.table.count, batch.cursors.varint())
    return lambda: map(Attribute, repeat("distinct"), repeat({}), batch.starts.tolist())


def _is_string(value: Value) -> bool:
    return type(value) is str


def _file(batch: _Batch, *, is_range: bool = False) -> _Values:
    batch.add_reference("name", _is_string)
    counts = batch.counts() if is_range else np.full(len(batch.indexes), 2)
    batch.add_lists("numbers", counts, batch.items(counts, TOO_WIDE).tolist)
    return batch.attributes("file")


def _fused(batch: _Batch, *, has_metadata: bool = False) -> _Values:
    counts = batch.counts()
    batch.add_lists("children", counts, batch.referred(batch.items(counts, batch.table.count), is_location))
    if has_metadata:
        batch.add_reference("metadata", lambda _: True)
    return batch.attributes("fused")


def _named(batch: _Batch) -> _Values:
    batch.add_reference("name", _is_string)
    batch.add_reference("child", is_location)
    return batch.attributes("name")


def _callsite(batch: _Batch) -> _Values:
    batch.add_reference("callee", is_location)
    batch.add_reference("caller", is_location)
    return batch.attributes("callsite")


# What refers to others comes after them, so that few entries are read twice.
_READERS: dict[tuple[str, int], _Reader] = {
    ("builtin", Code.STRING): _Batch.strings,
    ("builtin", Code.DISTINCT): _distinct,
    ("builtin", Code.FILE): _file,
    ("builtin", Code.FILE_RANGE): partial(_file, is_range=True),
    **{("llvm", code): partial(_native, kind) for code, kind in enumerate(KIND_OF_CODE)},
    ("builtin", Code.FUSED): _fused,
    ("builtin", Code.FUSED_WITH_METADATA): partial(_fused, has_metadata=True),
    ("builtin", Code.NAME): _named,
    ("builtin", Code.CALLSITE): _callsite,
}


class Batches:
    def __init__(self, table: Attributes) -> None:
        self._table = table
        self._readers = list(_READERS.values())
        self._is_done = np.zeros(table.count, np.bool_)
        """Those that were asked for here. The table may have decoded more."""
        self._reader_of = np.full(table.count, -1, np.int8)
        for number, (dialect, code) in enumerate(_READERS):
            self._reader_of[table.having(dialect, code)] = number

    def decoded(self, indexes: Numbers) -> list[Value]:
        self._decode(indexes, 0)
        return cast(list[Value], list(map(self._table.values.__getitem__, indexes.tolist())))

    def _undecoded(self, indexes: Numbers) -> Numbers:
        values = self._table.values
        return indexes[np.frombuffer(bytes([values[index] is None for index in indexes.tolist()]), np.bool_)]

    def _decode(self, indexes: Numbers, depth: int) -> None:
        wanted = different(indexes[~self._is_done[indexes]])
        indexes = self._undecoded(wanted)
        readers = self._reader_of[indexes]
        for number in (np.flatnonzero(np.bincount(readers + 1)) - 1).tolist():
            alike = indexes[readers == number]
            for index in self._left_over(self._readers[number], alike, depth) if number >= 0 else alike.tolist():
                self._table.get(index)
        self._is_done[wanted] = True

    def _left_over(self, read: _Reader, indexes: Numbers, depth: int) -> Iterator[int]:
        """Decodes what it can, and yields the rest."""
        while len(indexes) >= SMALLEST_BATCH and depth < _DEEPEST:
            batch = _Batch(self._table, indexes)
            values = read(batch)
            is_regular = batch.is_regular & (batch.cursors.at == batch.cursors.end)
            if not is_regular.all():
                yield from indexes[~is_regular].tolist()
                indexes = indexes[is_regular]
                continue
            self._decode(np.concatenate([indexes[:0], *(referred for referred, _ in batch.references)]), depth + 1)
            if len(left := self._undecoded(indexes)) < len(indexes):
                indexes = left
                continue
            if not all(self.all_are(accepts, referred) for referred, accepts in batch.references):
                break
            known = self._table.values
            for index, value in zip(indexes.tolist(), values(), strict=True):
                known[index] = value
            return
        yield from indexes.tolist()

    def all_are(self, accepts: _Accepts, indexes: Numbers) -> bool:
        """What one reader makes is of one kind, so one of those stands for all."""
        readers = self._reader_of[indexes]
        of_reader = np.full(len(self._readers) + 1, -1)
        of_reader[readers] = indexes
        samples = different(np.append(of_reader[of_reader >= 0], indexes[readers < 0])).tolist()
        return all(accepts(self._table.get(index)) for index in samples)
