"""Works out the strings and the constants of a C or C++ host file."""

import re
from collections.abc import Callable, Iterable, Iterator
from enum import Enum, auto
from functools import cache, cached_property
from itertools import islice

from tree_sitter import Node

from kernel_lsp.frontends.c.lexer import NOT_CODE
from kernel_lsp.frontends.host import cxx_syntax as syntax
from kernel_lsp.frontends.host.cxx_syntax import ancestors, callee_of, text_of
from kernel_lsp.frontends.host.values import Pair, Unknown, Value, combined, converted, formatted, printed
from kernel_lsp.model.text import decode, encode

_MOST_STEPS = 20_000
_DEEPEST = 60
_MOST_PLACES = 400
_LITERALS = ("string_literal", "raw_string_literal", "char_literal")
_AROUND_A_LITERAL = ("concatenated_string", "user_defined_literal", "parenthesized_expression")
_ESCAPES = {"n": "\n", "t": "\t", "r": "", "\n": "", "\r": "", "0": ""}
_INTEGER_TYPE = re.compile(r"(?:std::|cl_)?(?:u?(?:int|long|short)(?:\d+_t)?|unsigned|s?size_t|[ui]\d+)\b")
_PRINTS_A_NUMBER = re.compile(r"(?i)to_?str|stringi[fz]|^_*x?str_*$|^quote$")


class Use(Enum):
    """What becomes of a string."""

    INITIALIZER = auto()
    APPENDED = auto()
    OTHER = auto()


class CxxHost:
    def __init__(
        self,
        data: bytes,
        macro: Callable[[str], str | None] = lambda _name: None,
        headers: Callable[[], Iterable["CxxHost"]] = tuple,
    ) -> None:
        """`macro` gives a macro's replacement, and `headers` the files whose constants this one sees."""
        self.data, self._macro, self._headers = data, cache(macro), headers
        self.values, self._member = cache(self._values), cache(self._kind_of_member)
        self._declared, self._is_changed = cache(syntax.declarations_of), cache(syntax.is_changed)
        self._steps = self._depth = 0
        self._arm = "alternative"

    @cached_property
    def root(self) -> Node:
        return syntax.parse(self.data)

    def literals(self) -> list[str]:
        found = NOT_CODE.finditer(self.data)
        return [decode(each["raw"] or each[0][1:-1]) for each in found if each["raw"] or each[0][:1] == b'"']

    def strings_with(self, word: str) -> Iterator[str]:
        for whole in dict.fromkeys(map(self._whole_string, self._literals_with(self.root, encode(word)))):
            yield from (each for each in self.values(whole) if isinstance(each, str))

    def _literals_with(self, scope: Node, word: bytes) -> Iterator[Node]:
        for node in islice(syntax.nodes_at(scope, word), _MOST_PLACES):
            if node.type == "preproc_arg" and (body := syntax.parse_expression(node.text or b"")):
                yield from self._literals_with(body, word)
            yield from (each for each in (node, node.parent) if each and each.type in _LITERALS)

    def _whole_string(self, node: Node) -> Node:
        """The largest expression that only joins, chooses or formats `node`."""
        while parent := node.parent:
            sign, call = text_of(parent.child_by_field_name("operator")), parent.parent
            if parent.type == "argument_list" and call and call.type == "call_expression":
                if not (_is_a_format(call) or callee_of(call) == "string"):
                    break
                parent = call
            elif parent.type not in (*_AROUND_A_LITERAL, "conditional_expression") and sign not in ("+", "<<"):
                break
            node = parent
        return node

    def joined_with(self, start: int, end: int) -> tuple[list[tuple[int, int]], Use]:
        """The extents of all that is joined with the literal, or the macro's call, that holds these bytes."""
        node = self.root.descendant_for_byte_range(start, end) or self.root
        if (node.type == "argument_list" and node.parent) or (node.parent and node.parent.type in _LITERALS):
            node = node.parent
        while node.parent and _only_joins(node.parent):
            node = node.parent
        operands, waiting = [], [node]
        while waiting:
            if _only_joins(each := waiting.pop()):
                waiting += (child for child in reversed(each.named_children) if child.type != "literal_suffix")
            elif each.end_byte - each.start_byte:
                operands.append(each.byte_range)
        is_read = _only_joins(node) or node.type in (*_LITERALS, "call_expression", "initializer_list")
        return operands if is_read and operands else [(start, end)], _use_of(node)

    def paired_with(self, name: str) -> Iterator[Pair]:
        for node in islice(syntax.nodes_at(self.root, encode(name)), _MOST_PLACES):
            key = node.parent if node.type == "string_content" else node
            if not (key and key.parent and (outer := key.parent.parent)) or text_of(node) != name:
                continue
            items, is_quoted = key.parent.named_children, key != node
            holder, value = text_of(outer.named_children[0]), items[1] if len(items) == 2 else None
            if key.parent.type == "subscript_argument_list" and is_quoted and outer.parent:
                value = outer.parent.child_by_field_name("right")
                if outer.parent.type != "assignment_expression" or value == outer:
                    continue
            elif key.parent.type == "initializer_list" and is_quoted and value:
                holder = text_of(next((each for each in ancestors(key) if each.type.endswith("statement")), None))[:80]
            elif key.parent.type != "argument_list" or not _adds_a_pair(callee_of(outer), is_quoted):
                continue
            if items[0] == key:
                yield from (Pair(holder, each) for each in (self.values(value) if value else [Unknown.ANY]))

    def _values(self, node: Node) -> list[Value]:
        """With the last arm of each choice, and then with the first."""
        found = []
        for self._arm in ("alternative", "consequence"):
            self._steps = 0
            found.append(self._value(node))
        return list(dict.fromkeys(found))

    def _value(self, node: Node | None) -> Value:
        self._steps += 1
        if node is None or self._steps > _MOST_STEPS or self._depth > _DEEPEST:
            return Unknown.ANY
        self._depth += 1
        try:
            return self._evaluate(node)
        finally:
            self._depth -= 1

    def _evaluate(self, node: Node) -> Value:
        field, children = node.child_by_field_name, node.named_children
        match node.type:
            case "string_literal" | "raw_string_literal" | "char_literal" | "number_literal":
                return literal_value(node)
            case "concatenated_string":
                return "".join(printed(self._value(each)) for each in children)
            case "parenthesized_expression" | "user_defined_literal":
                return self._value(children[0])
            case "argument_list" | "initializer_list" if len(children) == 1:
                return self._value(children[0])
            case "binary_expression":
                return self._chain(node)
            case "unary_expression" if text_of(field("operator")) == "-":
                return combined("-", 0, self._value(field("argument")))
            case "conditional_expression":
                known = self._value(field("condition"))
                is_known = isinstance(known, int)
                return self._value(field(("consequence" if known else "alternative") if is_known else self._arm))
            case "cast_expression":
                return converted(self._value(field("value")), _kind(field("type")))
            case "call_expression":
                return self._call(node)
            case "identifier" | "qualified_identifier":
                name = text_of(node).rpartition("::")[2]
                return "\n" if name == "endl" else self._named(name, node)
            case "field_expression":
                return self._member(text_of(field("field")))
        return Unknown.ANY

    def _chain(self, node: Node) -> Value:
        """A sum may have thousands of operands, so its left side is followed in a loop."""
        links = []
        while node.type == "binary_expression" and (left := node.child_by_field_name("left")):
            links.append(node)
            node = left
        value = self._value(node)
        for link in reversed(links):
            sign, right = text_of(link.child_by_field_name("operator")), self._value(link.child_by_field_name("right"))
            is_whole = sign == "/" and isinstance(value, int) and isinstance(right, int)
            value = converted(combined(sign, value, right), Unknown.INTEGER if is_whole else Unknown.ANY)
        return value

    def _call(self, call: Node) -> Value:
        name, function, given = callee_of(call), call.child_by_field_name("function"), call.named_children[-1]
        if name == "c_str" and function:
            return self._value(function.child_by_field_name("argument"))
        if _is_a_format(call):
            values = [self._value(each) for each in given.named_children]
            at = next((at for at, each in enumerate(values) if isinstance(each, str) and {*each} & {*"%{"}), None)
            return (
                next((v for v in values if isinstance(v, str)), Unknown.ANY)
                if at is None
                else (formatted(printed(values[at]), values[at + 1 :]))
            )
        if name == "string":
            return self._value(given)
        if name.endswith("_cast") and function:
            return converted(self._value(given), _kind(function.named_children[-1]))
        if _PRINTS_A_NUMBER.search(name):
            is_real, is_integer = name.startswith(("double", "float")), name.startswith("int")
            value = converted(self._value(given), Unknown.REAL if is_real else Unknown.ANY)
            if name == "to_string" or is_real or is_integer:
                return printed(Unknown.INTEGER if value is Unknown.ANY else value)
            # Such a function may as well give the name of the type with that number.
            return printed(value) if name.isupper() or name.lower() in ("tostring", "tostr") else Unknown.ANY
        return converted(self._value(given), kind) if (kind := _kind(function)) is not Unknown.ANY else Unknown.ANY

    def _named(self, name: str, use: Node) -> Value:
        for scope in ancestors(use):
            if declared := self._declared(scope, name):
                return self._variable(name, scope, declared)
        if (body := self._macro(name)) is not None:
            return self._value(syntax.parse_expression(encode(body)))
        for host in (self, *self._headers()):
            if encode(name) in host.data and (declared := self._declared(host.root, name)):
                return self._variable(name, host.root, declared)
        return self._member(name)

    def _variable(self, name: str, scope: Node, declared: list[tuple[Node, Node]]) -> Value:
        (declaration, declarator), *others = declared
        kind = _kind(declaration.child_by_field_name("type")) if "*" not in text_of(declarator)[:1] else Unknown.ANY
        is_constant = any(text_of(each) in ("const", "constexpr") for each in declaration.children)
        value = declarator.child_by_field_name("value")
        if is_constant and declaration.type == "field_declaration":
            value = declaration.child_by_field_name("default_value")
        if others or value is None:
            return kind
        if not is_constant and self._is_changed(scope, name):
            return kind
        return converted(self._value(value), kind)

    def _kind_of_member(self, name: str) -> Unknown:
        """Of a member, only the type is told, and only if all members of that name agree."""
        hosts = (host for host in (self, *self._headers()) if name and encode(name) in host.data)
        nodes = (node for host in hosts for node in islice(syntax.nodes_at(host.root, encode(name)), _MOST_PLACES))
        fields = (node.parent for node in nodes if node.parent and text_of(node) == name)
        kinds = {_kind(each.child_by_field_name("type")) for each in fields if each.type == "field_declaration"}
        return kinds.pop() if len(kinds) == 1 else Unknown.ANY


def _only_joins(node: Node) -> bool:
    is_a_sum = node.type == "binary_expression" and text_of(node.child_by_field_name("operator")) in ("+", "<<")
    return is_a_sum or node.type in _AROUND_A_LITERAL


def _use_of(string: Node) -> Use:
    holder = next(
        (each for each in ancestors(string) if each.type not in ("initializer_list", "argument_list")), string
    )
    if holder.type == "init_declarator":
        return Use.INITIALIZER
    is_appended = text_of(holder.child_by_field_name("operator")) == "+=" or callee_of(holder) in ("append", "strcat")
    return Use.APPENDED if is_appended else Use.OTHER


def _is_a_format(call: Node) -> bool:
    """By its name, or by a literal that gives an option the value of a later argument."""
    literals = (each for each in call.named_children[-1].named_children[:-1] if "string" in each.type)
    is_named = any(word in callee_of(call).lower() for word in ("printf", "format"))
    return is_named or any("=%" in text_of(each) for each in literals)


def _adds_a_pair(callee: str, is_quoted: bool) -> bool:
    is_telling = "define" in callee.lower() or "macro" in callee.lower()
    return is_telling or (is_quoted and callee in ("emplace", "emplace_back", "make_pair", "pair", "insert_or_assign"))


def _kind(type_: Node | None) -> Unknown:
    name = text_of(type_).strip("<> ").removeprefix("const ")
    if name.removeprefix("cl_") in ("float", "double"):
        return Unknown.REAL
    return Unknown.INTEGER if _INTEGER_TYPE.match(name) and "*" not in name else Unknown.ANY


def literal_value(node: Node) -> Value:
    return _number(text_of(node)) if node.type == "number_literal" else "".join(map(_content, node.named_children))


def _content(node: Node) -> str:
    text = text_of(node)
    if node.type == "escape_sequence":
        return _ESCAPES.get(text[1], text[1])
    return "" if node.type == "raw_string_delimiter" else text


def _number(text: str) -> Value:
    digits = text.replace("'", "").lower().rstrip("ul")
    try:
        if digits.removeprefix("-").isdecimal() or digits.startswith(("0x", "0b")):
            return int(digits, 8 if digits.isdecimal() and digits[0] == "0" else 0)
        return float(digits.rstrip("f"))
    except ValueError:
        return Unknown.ANY
