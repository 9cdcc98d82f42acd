"""Reads attributes and locations from text, in the spelling of any release. Other dialects' stay opaque."""

import re
from collections.abc import Callable, Hashable
from typing import Any, NamedTuple

from kernel_lsp.frontends.mlir.enumerations import ENCODINGS, Enumeration
from kernel_lsp.frontends.mlir.model import LOCATIONS, UNKNOWN, Attribute, Integer, Pool, Value, fits
from kernel_lsp.frontends.mlir.scanner import BARE, SPACE, STRING, SUFFIX, Scanner
from kernel_lsp.frontends.mlir.schema import SCHEMA, Field, Kinds, Plain
from kernel_lsp.frontends.mlir.wire import Malformed
from kernel_lsp.project.setting_kinds import suggestion

_HASH_NAME = re.compile(rf"#({SUFFIX})")
_KEYWORD = re.compile(r"(true|false|loc|distinct)\b(?![$.])")
_INTEGER_TYPE = re.compile(rf":{SPACE}([su]?i\d+|index)\b")
_SYMBOL = re.compile(rf"@(?:({SUFFIX})|(?=\"))")
_NEXT_IN_LIST = re.compile(rf",(?!{SPACE}{BARE}{SPACE}=)")
_TYPE_FOLLOWS = re.compile(r"[ \t]*:")
_NAMED_LOCATION = re.compile(rf"{STRING}(?!{SPACE}:)")
_MOST_COMPARED = 2000
_TO = re.compile(r"to\b")


class Poisoned(Malformed):
    """A use of an alias whose own mistake has been reported."""


class Mention(NamedTuple):
    start: int
    end: int
    value: Value
    alias: str | None = None


class AttributeParser(Scanner):
    def __init__(self, text: str, pool: Pool, identity: Hashable = 0) -> None:
        super().__init__(text)
        self.pool = pool
        self.identity = identity
        """Each `distinct[N]` means the same attribute until this is reset."""
        self.aliases: dict[str, Value | None] = {}
        self.mentions: list[Mention] = []
        self.field_places: dict[tuple[Attribute, str], tuple[int, int]] = {}

    def value(self) -> Value:
        start = self.start()
        first = self.text[start : start + 1]
        if first == "#":
            value = self.hashed()
            if _TYPE_FOLLOWS.match(self.text, self.at):
                self.skip()
            return value
        if first == "[":
            self.at += 1
            return self.pool.make("array", {"items": self._items(self.value, "]")}, start)
        if first == "{":
            return Attribute("dictionary", self.dictionary(), start)
        simple = self._simple(start)
        if simple is not None and not _TYPE_FOLLOWS.match(self.text, self.at):
            return simple
        self.at = start
        self.skip()
        if self.at == start:
            raise self.expected("an attribute")
        return self._opaque(start)

    def _opaque(self, start: int) -> Attribute:
        return self.pool.make("opaque", {"text": self.text[start : self.at].strip()}, start)

    def _simple(self, start: int) -> Value | None:
        if self.sees('"'):
            return self.string()
        if self.sees("@"):
            return self.pool.make("symbol", {"name": self.symbol()}, start)
        if (number := self.optional_number()) is not None:
            stated = _INTEGER_TYPE.match(self.text, self.start()) if _TYPE_FOLLOWS.match(self.text, self.at) else None
            self.at = stated.end() if stated else self.at
            return bool(number) if stated and stated[1] == "i1" else Integer(number, stated[1] if stated else "i64")
        keyword = self.match(_KEYWORD)
        if keyword is None:
            return None
        if keyword[0] == "loc":
            return self.parenthesized_location()
        if keyword[0] == "distinct":
            self.expect("[")
            number = self.unsigned()
            self.expect("]")
            if not self.sees("<"):
                raise self.expected("`<`")
            self.skip(one_group=True)
            return self.pool.distinct((self.identity, number), start)
        return keyword[0] == "true"

    def symbol(self) -> str:
        if found := self.match(_SYMBOL):
            return found[1] or self.string()
        raise self.expected("a symbol")

    def _items(self, read: Callable[[], Any], closer: str) -> tuple[Any, ...]:
        items: list[Any] = []
        while not self.accept(closer):
            if items and not self.accept(","):
                raise self.expected(f"`,` or `{closer}`")
            items.append(read())
        return tuple(items)

    def dictionary(self) -> dict[str, Value]:
        self.expect("{")
        return dict(self._items(self._named_value, "}"))

    def _named_value(self) -> tuple[str, Value]:
        name = self.string() if self.sees('"') else self.word("an attribute's name")
        return name, self.value() if self.accept("=") else True

    def hashed(self) -> Value:
        found = self.match(_HASH_NAME)
        if found is None:
            raise self.expected("an attribute")
        name, start = found[1], found.start()
        kind = name.removeprefix("llvm.")
        if kind != name and kind in SCHEMA:
            return self._body(kind, start, found.end())
        if name.startswith(("llvm.di_", "llvm.loop_")):
            raise Malformed(f"the LLVM dialect has no `{kind}`{suggestion(kind, SCHEMA)}", *found.span())
        has_body = self.text.startswith("<", self.at)
        if "." not in name and not has_body:
            return self.alias(name, start)
        if has_body:
            self.skip(one_group=True)
        return self._opaque(start)

    def alias(self, name: str, start: int) -> Value:
        end = start + 1 + len(name)
        if name not in self.aliases:
            advice = suggestion(f"#{name}", [f"#{known}" for known in list(self.aliases)[-_MOST_COMPARED:]])
            raise Malformed(f"`#{name}` is not defined before this use{advice}", start, end)
        value = self.aliases[name]
        if value is None:
            raise Poisoned("", start, end)
        self.mentions.append(Mention(start, end, value, name))
        return value

    def _body(self, kind: str, start: int, name_end: int) -> Attribute:
        places: dict[str, tuple[int, int]] = {}
        given: dict[str, Any] = {}
        if kind == "di_expression_elem":
            given = self._expression_operation()
        elif kind != "di_null_type":
            self.expect("<")
            if kind == "di_file":
                given["name"] = self.string()
                self.expect("in")
                given["directory"] = self.string()
            elif kind == "di_expression":
                given["operations"] = self._items(self._element, "]") if self.accept("[") else ()
            else:
                given = self._struct(kind, places)
            self.expect(">")
        fields = {}
        for name, field in SCHEMA[kind].items():
            if name in given and not field.is_default(given[name]):
                fields[name] = given[name]
            elif name not in given and field.is_required and not given.get("isRecSelf"):
                raise Malformed(f"`{kind}` needs `{name}`", start, name_end)
        attribute = self.pool.make(kind, fields, start)
        for name, place in places.items():
            self.field_places.setdefault((attribute, name), place)
        self.mentions.append(Mention(start, self.at, attribute))
        return attribute

    def _element(self) -> Attribute:
        return self._body("di_expression_elem", self.start(), self.at)

    def _expression_operation(self) -> dict[str, Any]:
        opcode = self._field_item(SCHEMA["di_expression_elem"]["opcode"])
        return {"opcode": opcode, "arguments": self._items(self._argument, ")") if self.accept("(") else ()}

    def _argument(self) -> int:
        return self._enumerator(ENCODINGS) if self.sees("DW_") else self.unsigned()

    def _struct(self, kind: str, places: dict[str, tuple[int, int]]) -> dict[str, Any]:
        given: dict[str, Any] = {}
        while not self.sees(">"):
            if given and not self.accept(","):
                raise self.expected("`,` or `>`")
            start = self.start()
            name = self.word(f"a field of `{kind}`")
            if name in given:
                raise Malformed(f"`{name}` is given twice", start, self.at)
            if name not in SCHEMA[kind]:
                raise Malformed(f"`{kind}` has no field `{name}`{suggestion(name, SCHEMA[kind])}", start, self.at)
            self.expect("=")
            given[name] = self._field(SCHEMA[kind][name])
            places[name] = start, start + len(self.text[start : min(self.at, start + 200)].rstrip())
        return given

    def _field(self, field: Field) -> Any:
        if not field.is_list:
            return self._field_item(field)
        if self.accept("["):
            return self._items(lambda: self._field_item(field), "]")
        items = [self._field_item(field)]
        while self.match(_NEXT_IN_LIST):
            items.append(self._field_item(field))
        return tuple(items)

    def _field_item(self, field: Field) -> Any:
        wanted, start = field.type, self.start()
        if wanted in (Plain.NUMBER, Plain.OPTIONAL_NUMBER):
            return self.unsigned(64 if wanted is Plain.NUMBER else 32)
        if isinstance(wanted, Enumeration):
            return self._enumerator(wanted)
        # Where only one kind can stand, its name may be left out.
        if isinstance(wanted, Kinds) and self.sees("<") and len(wanted.members & SCHEMA.keys()) == 1:
            return self._body(min(wanted.members), start, start + 1)
        value = self.value()
        if wanted is Plain.FLAG and isinstance(value, Integer):
            return bool(value.value)
        if not fits(value, field):
            raise Malformed(f"`{field.name}` must be {field.title}", start, min(self.at, start + 80))
        return value

    def _enumerator(self, enumeration: Enumeration) -> int:
        start = self.start()
        is_quoted = self.sees('"') and not enumeration.is_dwarf
        text = self.string() if is_quoted else self.word(f"a {enumeration.title}")
        number = 0
        for word in map(str.strip, text.split("|") if enumeration.are_bits else [text]):
            if word not in enumeration.numbers:
                advice = suggestion(word, enumeration.numbers)
                raise Malformed(f"`{word:.80}` is no {enumeration.title}{advice}", start, self.at)
            number |= enumeration.numbers[word]
        return number

    def parenthesized_location(self) -> Attribute:
        self.expect("(")
        location = self._location()
        self.expect(")")
        return location

    def _location(self) -> Attribute:
        start = self.start()
        if self.sees("#"):
            return self.as_location(self.hashed(), start, self.at)
        if _NAMED_LOCATION.match(self.text, start):
            name = self.string()
            child = self.parenthesized_location() if self.sees("(") else UNKNOWN
            return self.pool.make("name", {"name": name, "child": child}, start)
        if self.sees('"'):
            return self._file_location(start)
        if self.accept("unknown"):
            return UNKNOWN
        if self.accept("callsite"):
            self.expect("(")
            callee = self._location()
            self.expect("at")
            fields = {"callee": callee, "caller": self._location()}
            self.expect(")")
            return self.pool.make("callsite", fields, start)
        if self.accept("fused"):
            return self._fused(start)
        raise self.expected("a location")

    def as_location(self, value: Value, start: int, end: int) -> Attribute:
        # A dialect may have locations of its own.
        if isinstance(value, Attribute) and (value.kind in LOCATIONS or value.get("text", "").startswith("#")):
            return value
        raise Malformed(f"`{self.text[start:end]:.40}` is not a location", start, end)

    def _file_location(self, start: int) -> Attribute:
        name = self.string()
        numbers = []
        while self.accept(":") or self.match(_TO):
            if not self.sees(":"):
                numbers.append(self.unsigned())
        return self.pool.make("file", {"name": name, "numbers": tuple(numbers)}, start)

    def _fused(self, start: int) -> Attribute:
        metadata = None
        if self.accept("<"):
            metadata = self.value()
            self.expect(">")
        self.expect("[")
        children = tuple(dict.fromkeys([child for child in self._items(self._location, "]") if child is not UNKNOWN]))
        if metadata is None and len(children) < 2:
            return children[0] if children else UNKNOWN
        fields = {"children": children or (UNKNOWN,)} | ({} if metadata is None else {"metadata": metadata})
        return self.pool.make("fused", fields, start)
