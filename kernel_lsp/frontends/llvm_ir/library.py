"""A library of built-ins, read one symbol at a time from its index."""

import re
import sqlite3
from collections.abc import Collection
from functools import lru_cache
from typing import NamedTuple

from kernel_lsp.frontends.llvm_ir.function_types import FunctionType, type_of_function
from kernel_lsp.frontends.llvm_ir.lexer import NAME, unquoted
from kernel_lsp.frontends.llvm_ir.library_index import open_index, version_of
from kernel_lsp.frontends.llvm_ir.parser import parse_signature, parse_variable
from kernel_lsp.model.text import encode

MARK = "kernel_lsp.builtin"
"""The attachment on each function and variable that came from a library. Its node holds the library's name."""

_MARK_NODE = "!2000000000"
_PLAIN_NAME = re.compile(r"[-A-Za-z$._][-\w$.]*|\d+", re.ASCII)
# Local values are left out by their digits; named ones are told from types by looking them up.
_REFERENCE = re.compile(rf'@{NAME}|!\d+|#\d+|%(?!\d){NAME}|"[^"]*"', re.ASCII)
_NUMBERED_TYPE = re.compile(r"%\d+")
# The linker would drop these if the module itself does not call them yet.
_DISCARDABLE = re.compile(rf"\A(define|@{NAME} =) (?:linkonce(?:_odr)?|available_externally) ")
_VARIABLE_END = re.compile(r"( #\d+)?\Z")


class _Entity(NamedTuple):
    visibility: str
    text: str


def quoted(text: str) -> str:
    return (
        '"'
        + "".join(chr(byte) if 32 <= byte < 127 and byte not in b'"\\' else f"\\{byte:02X}" for byte in encode(text))
        + '"'
    )


def _key(symbol: str) -> str:
    """As LLVM prints it."""
    return "@" + (symbol if _PLAIN_NAME.fullmatch(symbol) and "$" not in symbol else quoted(symbol))


class Library:
    def __init__(self, path: str, index: sqlite3.Connection) -> None:
        self.path = path
        self._index = index
        self._entities: dict[str, _Entity | None] = {}
        self._references: dict[str, tuple[str, ...]] = {}
        self._types = frozenset(key for (key,) in index.execute("SELECT key FROM entities WHERE key GLOB '%*'"))
        self._has_numbered_types = "%0" in self._types
        self.triple, self.data_layout = self._header("target triple"), self._header("target datalayout")

    def _entity(self, key: str) -> _Entity | None:
        if key not in self._entities:
            row = self._index.execute("SELECT visibility, text FROM entities WHERE key = ?", (key,)).fetchone()
            self._entities[key] = row and _Entity(*row)
        return self._entities[key]

    def _header(self, key: str) -> str:
        entity = self._entity(key)
        return entity.text.split('"')[1] if entity else ""

    def exports(self, symbol: str) -> bool:
        entity = self._entity(_key(symbol))
        return entity is not None and entity.visibility == "exported"

    def is_private(self, symbol: str) -> bool:
        entity = self._entity(_key(symbol))
        return entity is not None and entity.visibility == "local"

    def starting_with(self, prefix: str) -> list[str]:
        """Of the exported symbols."""
        query = "SELECT key FROM entities WHERE key >= ? AND key < ? AND visibility = 'exported'"
        start = _key(prefix)
        return [key[1:] for (key,) in self._index.execute(query, (start, start + "\x7f"))]

    def _keys_in(self, key: str) -> tuple[str, ...]:
        if key not in self._references:
            entity = self._entity(key)
            text = entity.text if entity else ""
            names = _REFERENCE.findall(text) + (_NUMBERED_TYPE.findall(text) if self._has_numbered_types else [])
            self._references[key] = tuple(
                name for name in dict.fromkeys(names) if name != key and (name[0] in "@!#" or name in self._types)
            )
        return self._references[key]

    def references(self, symbol: str) -> list[str]:
        """The functions and variables that its definition names."""
        return [unquoted(key)[1:] for key in self._keys_in(_key(symbol)) if key[0] == "@"]

    def type_of(self, symbol: str) -> FunctionType | None:
        """None for a variable or an alias."""
        entity = self._entity(_key(symbol))
        if entity is None or not entity.text.startswith("define"):
            return None
        return type_of_function(parse_signature(entity.text, 0, entity.text.index("\n") - 1))

    def extract(self, symbols: Collection[str], title: str) -> str:
        """A module that defines just these symbols, each with its mark, and declares what else they name."""
        defined = {_key(symbol) for symbol in symbols}
        keys, seen = sorted(defined), set(defined)
        types, texts = [], [f"{_MARK_NODE} = !{{!{quoted(title)}}}"]
        for key in keys:
            if (entity := self._entity(key)) is None:
                continue
            if key[0] == "@" and key not in defined and entity.visibility != "declared":
                text = _declaration(key, entity.text)
                following = tuple(name for name in _REFERENCE.findall(text) if name in self._types)
            else:
                text, following = _marked(entity.text) if key in defined else entity.text, self._keys_in(key)
            types += [text] if key[0] == "%" else []
            texts += [] if key[0] == "%" else [text]
            keys += [name for name in following if name not in seen]
            seen.update(following)
        return _with_names_for_numbers("\n".join([*types, *texts]), seen)


def _marked(text: str) -> str:
    text = _DISCARDABLE.sub(r"\1 ", text)
    if text.startswith("define"):
        return text.replace(" {\n", f" !{MARK} {_MARK_NODE} {{\n", 1)
    if parse_variable(text, 0, min(len(text), 400)).is_alias:
        return text
    return _VARIABLE_END.sub(rf", !{MARK} {_MARK_NODE}\1", text, count=1)


def _declaration(key: str, text: str) -> str:
    if text.startswith("define"):
        listed = str(type_of_function(parse_signature(text, 0, text.index("\n") - 1)))
        returns = parse_signature(text, 0, text.index("\n") - 1).returns
        return f"declare {returns} {key}{listed[len(returns) :]}"
    variable = parse_variable(text, 0, len(text))
    space = re.search(r" addrspace\(\d+\)(?= (?:externally_initialized )?(?:global|constant) )", text)
    return f"{key} = external{space[0] if space else ''} global {'i8' if variable.is_alias else variable.type}"


def _with_names_for_numbers(text: str, keys: Collection[str]) -> str:
    """LLVM wants unnamed globals in the order of their numbers, which a part of a library no longer has."""
    if not any(key[0] == "@" and key[1:].isdigit() for key in keys):
        return text
    return re.sub(r'"[^"]*"|@(\d+)\b', lambda found: f"@.unnamed.{found[1]}" if found[1] else found[0], text)


def open_library(path: str) -> Library:
    """Raises UnreadableLibrary."""
    return _library(path, version_of(path))


def forget_libraries() -> None:
    """Their indexes stay on disk."""
    _library.cache_clear()


@lru_cache(maxsize=32)
def _library(path: str, version: str) -> Library:
    return Library(path, open_index(path, version))
