"""The types that a setting can have, and how a TOML or JSON value becomes one."""

import difflib
import os
import re
from collections.abc import Callable, Iterable, Mapping
from enum import StrEnum
from typing import Any, NamedTuple

from kernel_lsp.project.globs import Globs


class InvalidValue(Exception):
    """The message continues a sentence that starts with the setting's key."""


class Kind(NamedTuple):
    name: str
    """As the manual and the messages call it."""
    schema: Mapping[str, Any]
    """JSON Schema."""
    read: Callable[[Any, str], Any]
    """From the given value and the folder that relative paths start at."""
    is_table: bool = False
    """A table is read one `(name, value)` entry at a time, and the entries of all sources add up."""


def suggestion(word: str, known: Iterable[str]) -> str:
    """The end of a message about an unknown name."""
    nearest = difflib.get_close_matches(word[:100], list(known), n=1, cutoff=0.5)
    return f"; did you mean `{nearest[0]}`?" if nearest else ""


def _expect(holds: object, what: str, value: object) -> None:
    if not holds:
        raise InvalidValue(f"must be {what}, not {value!r:.60}")


def _text(value: Any, _base: str = "") -> str:
    _expect(isinstance(value, str) and value and "\0" not in value, "a string that is not empty", value)
    return str(value)


def _boolean(value: Any, _base: str) -> bool:
    _expect(isinstance(value, bool), "true or false", value)
    return bool(value)


def _path(value: Any, base: str) -> str:
    return os.path.normpath(os.path.join(base, os.path.expanduser(_text(value))))


def _triple(value: Any, _base: str) -> str:
    _expect(re.fullmatch(r"\w+(-[\w.]*)*", _text(value)), "a triple such as x86_64-unknown-linux-gnu", value)
    return str(value)


def _count(value: Any, _base: str) -> int:
    _expect(type(value) is int and value >= 0, "a whole number from 0 up", value)
    return int(value)


def _local_size(value: Any, base: str) -> tuple[int, ...] | str:
    return str(value) if value == "dynamic" else _extents(value, base, '[X, Y, Z] or "dynamic"')


def _extents(value: Any, _base: str, expected: str = "[X, Y, Z]") -> tuple[int, ...]:
    sizes = [value] if type(value) is int else value
    is_list = isinstance(sizes, list | tuple) and 1 <= len(sizes) <= 3
    _expect(is_list and all(type(size) is int and size > 0 for size in sizes), expected, value)
    return (*sizes, 1, 1)[:3]


def _extension(value: Any, _base: str) -> str:
    _expect(re.fullmatch(r"[-+]?[A-Za-z_]\w*", _text(value), re.ASCII), "a list of names such as cl_khr_fp16", value)
    return str(value)


def _globs(value: Any, base: str) -> Globs:
    try:
        return Globs.checked(base, STRINGS.read(value, base))
    except ValueError as error:
        raise InvalidValue(f"has a pattern that is not valid: {error}") from None


def list_of(item: Kind, name: str) -> Kind:
    def read(value: Any, base: str) -> tuple[Any, ...]:
        # A lone string is a list of one, so that `--config select=jit` needs no quoting.
        items = [value] if isinstance(value, str) else value
        _expect(isinstance(items, list | tuple), f"a {name}", value)
        return tuple(item.read(each, base) for each in items)

    return Kind(name, {"type": "array", "items": item.schema}, read)


def table_of(key: Kind, item: Kind) -> Kind:
    def read(entry: tuple[str, Any], base: str) -> tuple[Any, Any]:
        return key.read(entry[0], base), item.read(entry[1], base)

    return Kind(f"table of {item.name}", {"type": "object", "additionalProperties": item.schema}, read, is_table=True)


def one_of(choices: type[StrEnum]) -> Kind:
    words = [choice.value for choice in choices]
    name = ", ".join(f'"{word}"' for word in words)

    def read(value: Any, _base: str) -> StrEnum:
        # TOML reads a release without its quotes as a number.
        value = str(value) if isinstance(value, float) else value
        _expect(value in words, f"one of {name}", value)
        return choices(value)

    return Kind(name, {"type": "string", "enum": words}, read)


def usually(words: tuple[str, ...]) -> Kind:
    """Editors offer the words. Another one is read too, since a rule tells what becomes of it."""
    return Kind(", ".join(f'"{word}"' for word in words), {"type": "string", "enum": list(words)}, _text)


def path_or(*words: str) -> Kind:
    name = ", ".join(f'"{word}"' for word in words) + " or a path"
    schema = {"type": "string", "examples": list(words)}
    return Kind(name, schema, lambda value, base: value if value in words else _path(value, base))


BOOLEAN = Kind("boolean", {"type": "boolean"}, _boolean)
STRING = Kind("string", {"type": "string"}, _text)
PATH = Kind("path", {"type": "string"}, _path)
TRIPLE = Kind("string", {"type": "string"}, _triple)
STRINGS = list_of(STRING, "list of strings")
PATHS = list_of(PATH, "list of paths")
COUNT = Kind("integer", {"type": "integer", "minimum": 0}, _count)
EXTENSIONS = list_of(Kind("string", {"type": "string"}, _extension), "list of strings")
EXTENTS = Kind("[X, Y, Z]", {"type": "array", "items": {"type": "integer", "minimum": 1}, "maxItems": 3}, _extents)
LOCAL_SIZE = Kind(
    '[X, Y, Z] or "dynamic"',
    {"anyOf": [EXTENTS.schema, {"enum": ["dynamic"]}]},
    _local_size,
)
GLOBS = Kind("list of patterns", STRINGS.schema, _globs)
