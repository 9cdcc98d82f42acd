"""The arguments that host code gives a template, read from its text, so that the host code need not compile.

For `fill<Traits, N>` in a launcher, the result is C++ that declares `Traits` and `N` as the launcher does. If the
launcher is a template itself, its parameters are bound by its own users in turn. A name that only a dispatch macro can
bind, such as PyTorch's `scalar_t`, is given a trial value.
"""

import re
from collections.abc import Iterator
from itertools import islice
from typing import NamedTuple

from kernel_lsp.frontends.c.declarations import Declaration
from kernel_lsp.frontends.c.heads import Kind
from kernel_lsp.frontends.c.lexer import WORD
from kernel_lsp.frontends.c.uses import Uses

_MOST_FOLLOWED = 32
_MOST_READ = 64
_SHARES = (0, 1, 0.5, 0.25, 0.75, 0.9, 0.1, 0.6, 0.4)
_BRACKETS = re.compile(rb"->|[<>]=|[()\[\]{}<>,;]")
_LOCAL = re.compile(
    rb"\b(?:using\s+(\w+)\s*=|(?:constexpr|const)\s[\w\s:<>]*?\b(\w+)\s*=)[^;{}]*;|\btypedef\s[^;{}]*?\b(\w+)\s*;"
)
_TAKES_A_LAMBDA = re.compile(rb"\b[A-Z][A-Z\d_]+\s*\([^;{}]*\[[&=]\]\s*(?:\(\)\s*)?\{")
_TEMPLATE = re.compile(rb"\btemplate\s*<")
_NAME_OF_A_TYPE = re.compile(rb"\w+_(?:t|type)|\w*T|\w*Type")
_BOUND_BY_DISPATCH = frozenset({b"scalar_t", b"index_t", b"underlying_t"})


class TemplateUse(NamedTuple):
    scopes: tuple[bytes, ...]
    """Declarations for nested namespaces, the outermost first. The arguments mean what they should in the innermost."""
    arguments: tuple[bytes, ...]
    is_trial: bool


class _Parameter(NamedTuple):
    name: bytes
    type: bytes | None
    """None for a type parameter."""
    default: bytes | None


def written_instances(uses: Uses, template: Declaration) -> list[TemplateUse]:
    """A spread of the template's uses. One that needs a trial value counts only if there is no other."""
    return _instances(uses, template, {}) if template.heads[0].is_template else []


def instance_count(uses: Uses, template: Declaration, known: dict[Declaration, int]) -> int:
    """About how many instances the text asks for. A macro that takes a lambda is taken to run it in two ways."""
    if template not in known:
        known[template] = 0
        users = uses.users_of(template) if len(known) < _MOST_FOLLOWED else ()
        known[template] = sum(
            2 ** sum(_is_in_scope(before[each.end() :]) for each in _TAKES_A_LAMBDA.finditer(before))
            * (instance_count(uses, user, known) if user.kind is Kind.FUNCTION and user.heads[0].is_template else 1)
            for user in users
            for before, _ in _mentions(uses, template, user)
        )
    return known[template]


def _instances(uses: Uses, template: Declaration, known: dict[Declaration, list[TemplateUse]]) -> list[TemplateUse]:
    if template not in known:
        known[template] = []  # For a template that uses itself.
        found = (
            list(dict.fromkeys(islice(_uses_of(uses, template, known), _MOST_READ)))
            if len(known) < _MOST_FOLLOWED
            else []
        )
        found = [each for each in found if not each.is_trial] or found
        # Launchers list their cases by size.
        known[template] = list(dict.fromkeys(found[round(share * (len(found) - 1))] for share in _SHARES if found))
    return known[template]


def _uses_of(uses: Uses, template: Declaration, known: dict[Declaration, list[TemplateUse]]) -> Iterator[TemplateUse]:
    for user in uses.users_of(template):
        for before, arguments in _mentions(uses, template, user):
            yield from _with_scopes(uses, user, before, arguments, known)


def _mentions(uses: Uses, template: Declaration, user: Declaration) -> Iterator[tuple[bytes, tuple[bytes, ...]]]:
    """For each use of the template in `user`, the code before it and its arguments."""
    if name := template.heads[0].name:
        code = uses.macros.with_calls_expanded(user.code, name.text)
        for found in re.finditer(rb"\b%b\s*<(?!\s*<)" % re.escape(name.text), code):
            if (arguments := _split(code, found.end())) is not None:
                yield code[: found.start()], arguments


def _split(code: bytes, start: int) -> tuple[bytes, ...] | None:
    """The items of the angle brackets that are open at `start`."""
    items, angles, others = [], 1, 0
    for found in _BRACKETS.finditer(code, start):
        sign = found[0]
        others += (sign in (b"(", b"[", b"{")) - (sign in (b")", b"]", b"}"))
        if others < 0 or sign == b";":
            return None
        angles += 0 if others else (sign == b"<") - (sign == b">")
        if not others and (not angles or (sign == b"," and angles == 1)):
            items.append(b" ".join(code[start : found.start()].split()))
            start = found.end()
        if not angles:
            return tuple(filter(None, items))
    return None


def _parameters(declaration: Declaration) -> Iterator[_Parameter]:
    opening = _TEMPLATE.search(declaration.code, 0, declaration.parts[0].body or 0)
    for item in (_split(declaration.code, opening.end()) or ()) if opening else ():
        declared, equals, default = item.partition(b"=")
        words = WORD.findall(declared)
        if len(words) > 1 and b"..." not in declared:
            is_type = len(words) == 2 and words[0] in (b"class", b"typename")
            yield _Parameter(
                words[-1], None if is_type else declared.rpartition(words[-1])[0], default if equals else None
            )


def _with_scopes(
    uses: Uses,
    user: Declaration,
    before: bytes,
    arguments: tuple[bytes, ...],
    known: dict[Declaration, list[TemplateUse]],
) -> Iterator[TemplateUse]:
    """The use with the declarations that its arguments need, for each instance of `user`."""
    statements, words = _locals_for(
        before[user.parts[0].body or len(before) :], {word for each in arguments for word in WORD.findall(each)}
    )
    parameters = list(_parameters(user))
    named = {each.name for each in parameters}
    unbound = sorted(word for word in words - named if _is_bound_by_a_macro(uses, word, before))
    inner = b" ".join(
        (*(_trial(word, None if _NAME_OF_A_TYPE.fullmatch(word) else b"int") for word in unbound), *statements)
    )
    if words.isdisjoint(named):
        yield TemplateUse((inner,), arguments, bool(unbound))
        return
    callers = _instances(uses, user, known)[:3] or [TemplateUse((), (), False)]
    for caller in callers:
        # An argument may use a name that a parameter hides, so each first gets a name of its own.
        given = list(zip(parameters, caller.arguments, strict=False))
        aliases = b" ".join(_binding(b"__klsp_" + each.name, each.type and b"auto", value) for each, value in given)
        bound = [_binding(each.name, each.type, b"__klsp_" + each.name) for each, _ in given]
        rest = parameters[len(given) :]
        bound += (
            _binding(each.name, each.type, each.default) if each.default else _trial(each.name, each.type, 32)
            for each in rest
        )
        is_trial = caller.is_trial or bool(unbound) or any(not each.default and each.name in words for each in rest)
        yield TemplateUse((*caller.scopes, aliases, b" ".join(bound), inner), arguments, is_trial)


def _locals_for(before: bytes, words: set[bytes]) -> tuple[list[bytes], set[bytes]]:
    """The constants and aliases in scope that `words` lead to, and the words that then remain."""
    statements: list[bytes] = []
    declared = set()
    for found in reversed(list(_LOCAL.finditer(before))):
        name = found[1] or found[2] or found[3]
        if name in words and name not in declared and _is_in_scope(before[found.end() :]):
            statements.insert(0, b" ".join(found[0].split()))
            declared.add(name)
            words = words.union(WORD.findall(found[0]))
    return statements, words - declared


def _is_in_scope(between: bytes) -> bool:
    depth = 0
    return all((depth := depth + (1 if brace == b"{" else -1)) >= 0 for brace in re.findall(rb"[{}]", between))


def _is_bound_by_a_macro(uses: Uses, word: bytes, before: bytes) -> bool:
    """As in `BOOL_SWITCH(flag, kFlag, [&] { … })`, or by a macro's own text."""
    if word in uses.macros.names or any(uses.definers([word])):
        return False
    if word in _BOUND_BY_DISPATCH or re.search(rb"\b[A-Z][A-Z\d_]+\s*\([^;{}]*?[\s,(]%b\s*," % word, before):
        return True
    hidden = uses.macros.expanded(frozenset(WORD.findall(before)) & uses.macros.names)
    return word in hidden and word.endswith(b"_t") and not re.fullmatch(rb"u?int\d+_t|size_t|ptrdiff_t", word)


def _binding(name: bytes, type_: bytes | None, value: bytes) -> bytes:
    return b"using %b = %b;" % (name, value) if type_ is None else b"constexpr %b %b = %b;" % (type_, name, value)


def _trial(name: bytes, type_: bytes | None, number: int = 1) -> bytes:
    is_number = type_ is not None and re.search(rb"int|size_t|unsigned|long", type_)
    return _binding(name, type_, b"float" if type_ is None else b"(%b)%d" % (type_, number if is_number else 0))
