"""The macros and the enumerators of a C or C++ text. Headers have many, and are read by many hosts."""

import re
from functools import lru_cache
from typing import NamedTuple

from kernel_lsp.frontends.c.conditions import conditionals_of
from kernel_lsp.frontends.c.lexer import DIRECTIVE, WORD, code_of, uncommented
from kernel_lsp.frontends.host.cxx import literal_value
from kernel_lsp.frontends.host.cxx_syntax import parse, text_of
from kernel_lsp.model.text import decode

_DEFINITION = re.compile(rb"\s*(\w+)(\([^)]*\))?(.*)", re.DOTALL)
_ENUM = re.compile(rb"\benum\b[\w\s:]*(\{[^{}]*\})")


class Macro(NamedTuple):
    body: bytes
    words: frozenset[bytes]
    """Those of its body that are no parameters."""
    parameters: tuple[bytes, ...] | None
    is_constant: bool
    """It has no parameters, and does not give way to a flag."""


@lru_cache(maxsize=256)
def macros_in(data: bytes) -> list[tuple[str, Macro]]:
    macros = []
    for directive in DIRECTIVE.finditer(uncommented(data)):
        if directive[1] == b"define" and (found := _DEFINITION.match(directive[2])):
            name, body = decode(found[1]), found[3].strip()
            parameters = tuple(WORD.findall(found[2])) if found[2] else None
            words = frozenset(re.findall(rb"\b[A-Za-z_]\w*", code_of(body))).difference(parameters or ())
            tests = conditionals_of(data).tests_at(directive.start())
            is_a_default = any(name in re.findall(r"\w+", each) for each in tests)
            # Text that is pasted without its parentheses need not keep its value.
            is_one_term = bool(re.fullmatch(rb'\w+|\(.*\)|"[^"]*"', body, re.DOTALL))
            is_constant = is_one_term and parameters is None and not is_a_default
            macros.append((name, Macro(body, words, parameters, is_constant)))
    return macros


@lru_cache(maxsize=256)
def enumerators_in(data: bytes) -> dict[str, int | None]:
    """None for one that is declared twice, or does not count up from a plain number."""
    values: dict[str, int | None] = {}
    for found in _ENUM.finditer(code_of(data)):
        listed = parse(b"enum %b;" % found[1]).children[0].child_by_field_name("body")
        following = None if b"#" in found[1] else 0
        for each in listed.named_children if listed else ():
            name, given = text_of(each.child_by_field_name("name")), each.child_by_field_name("value")
            if given:
                number = literal_value(given) if given.type == "number_literal" and b"#" not in found[1] else None
                following = number if isinstance(number, int) else None
            values[name] = None if name in values or each.type != "enumerator" else following
            following = None if following is None or each.type != "enumerator" else following + 1
    return values
