"""The type of the expression before a `.` or a `->`, as far as members depend on it. Pointers make no difference."""

import re
from collections.abc import Iterator
from itertools import pairwise

from kernel_lsp.areas.builtin.catalogue import builtins
from kernel_lsp.frontends.c.heads import Token, outer_tokens
from kernel_lsp.frontends.c.lexer import WORD, closing
from kernel_lsp.frontends.c.names import VECTOR, Names, Type
from kernel_lsp.frontends.c.scopes import Declared, Role
from kernel_lsp.model.text import decode, encode

_TOKEN = re.compile(rb"\w+|->|::|\S")
_SCALAR = Type(b"int")
_HALVES = (b"lo", b"hi", b"even", b"odd")
_CONDITIONS = (b"if", b"while", b"for")
_DEEPEST = 16


def width_of(type_: Type) -> int:
    """0 if it is no vector."""
    return int(found[1]) if (found := VECTOR.fullmatch(type_.name)) else 0


def components(width: int) -> list[str]:
    names = [*"xyzw"[:width], *("xy", "xyz", "xyzw")[: max(width - 1, 0)]] if width <= 4 else []
    return names + [f"s{index:x}" for index in range(width)] + (list(map(decode, _HALVES)) if width else [])


def last_operand(code: bytes) -> bytes:
    """The name or the parentheses at the end of `code`, with the subscripts, calls and members that follow it."""
    start, depth, follows_word = len(code), 0, False
    for token in reversed(list(_TOKEN.finditer(code))):
        is_word = WORD.fullmatch(token[0]) is not None
        if not depth:
            if token[0] in _CONDITIONS and (end := closing(code, start + 1)):
                return code[end + 1 :]
            is_part = token[0] not in (b"return", b"else") if is_word else token[0] in (b")", b"]", b".", b"->", b"::")
            if not is_part or (follows_word and token[0] not in (b".", b"->", b"::")):
                break
        depth += (token[0] in (b")", b"]")) - (token[0] in (b"(", b"["))
        start, follows_word = token.start(), is_word
    return code[start:]


def type_of(expression: bytes, names: Names, depth: int = 0) -> Type:
    """Of several operands, the first that has members decides."""
    code = names.macros.expanded(expression) if depth == 0 else expression
    found = [_of_operand(code, each, names, depth + 1) for each in _operands(code)] if depth < _DEEPEST else []
    with_members = (each for each in found if each.tag or width_of(each))
    return next(with_members, None) or next(
        (each for each in found if not each.is_fundamental), _SCALAR if found else Type()
    )


def _operands(code: bytes) -> Iterator[list[Token]]:
    operand: list[Token] = []
    for token in outer_tokens(code):
        if token.is_name or token.text in (b"(", b"[", b".", b"->", b"::"):
            operand.append(token)
        elif operand:
            yield operand
            operand = []
    if operand:
        yield operand


def _of_operand(code: bytes, tokens: list[Token], names: Names, depth: int) -> Type:
    def inside(group: Token) -> bytes:
        return code[group.start + 1 : group.end - 1]

    while len(tokens) > 2 and tokens[1].text == b"::":
        tokens = tokens[2:]
    first, *rest = tokens
    if first.text == b"(" and any(map(names.is_type, WORD.findall(re.split(rb"[(\[]", inside(first))[0]))):
        current = names.type_of(Declared(b"", Role.VARIABLE, inside(first)))
        rest = rest if rest and rest[0].text == b"(" else []
    elif first.text == b"(":
        current = type_of(inside(first), names, depth)
    elif declared := names.values.get(first.text):
        current = names.type_of(declared)
        if current.name == b"auto" and declared.role is Role.VARIABLE:
            current = type_of(names.macros.expanded(declared.inner), names, depth)
    elif rest and rest[0].text == b"(":
        current = _of_builtin(first.text, inside(rest[0]), names, depth)
    else:
        current = Type()
    for sign, name in pairwise(rest):
        if sign.text in (b".", b"->"):
            current = _of_member(current, name.text, names)
    return current


def _of_builtin(name: bytes, arguments: bytes, names: Names, depth: int) -> Type:
    if name == b"__builtin_astype":
        return names.type_of(Declared(b"", Role.VARIABLE, arguments.rpartition(b",")[2]))
    if (builtin := builtins().get(decode(name))) is None:
        return names.type_of(Declared(b"", Role.VARIABLE, name))
    results = [Type(encode(each.returns)) for each in builtin.signatures]
    if vector := max(filter(width_of, results), key=width_of, default=None):
        return vector
    signature = builtin.signatures[0]
    if "gentype" not in signature.returns or signature.returns == "sgentype":
        return _SCALAR
    return (
        Type(encode(f"float{signature.widths[0]}")) if len(signature.widths) == 1 else type_of(arguments, names, depth)
    )


def _of_member(owner: Type, name: bytes, names: Names) -> Type:
    if width := width_of(owner):
        count = (width + 1) // 2 if name in _HALVES else len(name) - (name[:1] in b"sS")
        return Type(b"float%d" % count) if count > 1 else _SCALAR
    member = next((each for each in names.members(owner.tag) if each.name == name), None) if owner.tag else None
    return names.type_of(member) if member else Type()
