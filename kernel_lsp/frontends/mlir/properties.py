"""From version 5 on, an operation's own attributes are stored without names, in an order that varies by release."""

from collections.abc import Mapping
from functools import cache
from typing import NamedTuple

from kernel_lsp.frontends.mlir.container import Since
from kernel_lsp.frontends.mlir.wire import Cursor, optional, varint


class Property(NamedTuple):
    name: str
    mark: str
    """As in `operations.txt`."""
    segments: int = 0


class Number(NamedTuple):
    value: int


Stored = int | Number | tuple[int, ...]
"""An attribute's index, a number, or the sizes of segments."""
Table = Mapping[str, tuple[Property, ...]]

OF_EVERY_RELEASE = {"builtin.module": (Property("sym_name", "?"), Property("sym_visibility", "?"))}


@cache
def tables() -> dict[str, Table]:
    """For each release, its operations."""
    from importlib.resources import files

    found: dict[str, dict[str, tuple[Property, ...]]] = {}
    releases: list[str] = []
    for line in files(__package__).joinpath("operations.txt").read_text("ascii").splitlines():
        if line.startswith("["):
            releases = line.strip("[]").split()
        elif line.startswith("llvm."):
            name, *words = line.split()
            properties = tuple(map(_property, words))
            for release in releases:
                found.setdefault(release, dict(OF_EVERY_RELEASE))[name] = properties
    return dict(found)


def _property(word: str) -> Property:
    name, _, segments = word.partition("%")
    return Property(name, "%", int(segments)) if segments else Property(word[:-1], word[-1])


def _in_stored_order(properties: tuple[Property, ...], version: int) -> list[Property]:
    if version >= Since.INLINE_SEGMENT_SIZES:
        return sorted(properties, key=lambda each: each.mark == "%")
    return [each._replace(mark="!") if each.mark == "%" else each for each in properties]


def read(cursor: Cursor, properties: tuple[Property, ...], version: int) -> dict[str, Stored]:
    values: dict[str, Stored] = {}
    for name, mark, segments in _in_stored_order(properties, version):
        stored = cursor.varint()
        if mark == "%":
            values[name] = _read_sizes(cursor, stored, segments)
        elif mark != "?":
            values[name] = Number(stored) if mark == "#" else stored
        elif stored & 1:
            values[name] = stored >> 1
        elif stored:
            raise cursor.error(f"have a `{name}` that is neither present nor absent")
    cursor.finish()
    return values


def _read_sizes(cursor: Cursor, header: int, segments: int) -> tuple[int, ...]:
    count, is_sparse = divmod(header, 2)
    if count > segments:
        raise cursor.error("have too many segments")
    if not is_sparse:
        return (*cursor.varints(count), *[0] * (segments - count))
    index_bits = cursor.index(9, "index width") if count else 0
    sizes = {pair % (1 << index_bits): pair >> index_bits for pair in cursor.varints(count)}
    return tuple(sizes.get(index, 0) for index in range(segments))


def write(values: Mapping[str, Stored], properties: tuple[Property, ...], version: int) -> bytes:
    parts = []
    for name, mark, _ in _in_stored_order(properties, version):
        value = values.get(name)
        if isinstance(value, Number):
            parts.append(varint(value.value))
        elif isinstance(value, tuple):
            parts += map(varint, (len(value) << 1, *value))
        else:
            parts.append(optional(value) if mark == "?" else varint(value or 0))
    return b"".join(parts)
