"""Reads the calls of Proteus's functions in a body from libclang's tree."""

import re

from kernel_lsp.areas.jit.sites import CallKind, CallSite, Capture
from kernel_lsp.frontends.clang.ast import (
    FUNCTIONS,
    Ast,
    Cursor,
    Kind,
    children,
    descendants,
    first_overload,
    kind_of,
    qualified_name,
    spelling,
)

_NAMES = frozenset({Kind.DECL_REF_EXPR.value})
_TRANSPARENT = frozenset(
    kind.value
    for kind in (
        *(Kind.UNEXPOSED_EXPR, Kind.PAREN_EXPR, Kind.CSTYLE_CAST_EXPR, Kind.CXX_FUNCTIONAL_CAST_EXPR),
        *(Kind.CXX_STATIC_CAST_EXPR, Kind.CXX_REINTERPRET_CAST_EXPR, Kind.CXX_CONST_CAST_EXPR),
    )
)
_COMPUTED = frozenset(
    kind.value
    for kind in (Kind.INTEGER_LITERAL, Kind.FLOATING_LITERAL, Kind.CXX_BOOL_LITERAL_EXPR, Kind.BINARY_OPERATOR)
)
_LOOPS = frozenset({Kind.FOR_STMT.value, Kind.WHILE_STMT.value})
_UNEVALUATED = frozenset({Kind.CXX_UNARY_EXPR.value})
BRANCHES = _LOOPS | {Kind.IF_STMT.value}


def proteus_function(call: Cursor) -> str | None:
    """The name of the function in `namespace proteus` that a call is of."""
    callee = call.referenced
    if callee is None or kind_of(callee) not in FUNCTIONS:
        # In a template, the call stays a set of overloads until it is instantiated.
        overloads = [ref for first in children(call)[:1] for ref in children(first, Kind.OVERLOADED_DECL_REF)]
        callee = first_overload(overloads[0]) if overloads else None
    namespace, _, name = qualified_name(callee).rpartition("::") if callee is not None else ("", "", "")
    return name if namespace.rpartition("::")[2] == "proteus" else None


def read_call(ast: Ast, call: Cursor, kind: CallKind, parameters: list[Cursor], branches: list[Cursor]) -> CallSite:
    span = ast.span(call)
    source = ast.text_of(span.path)
    # A default argument has no place of its own.
    arguments = [argument for argument in children(call)[1:] if ast.path(argument)]
    first = _bare(arguments[0]) if arguments else None
    named = first.referenced if first is not None and kind_of(first) in _NAMES else None
    names = [name.referenced for argument in arguments for name in _names_in(argument)]
    is_statement = re.match(r"\s*;", source.text[source.offset(span.end) :][:80]) and kind in source.slice(span)
    return CallSite(
        kind,
        span,
        ast.presumed(call.extent.start),
        tuple(map(ast.span, arguments)),
        parameter=next((index for index, parameter in enumerate(parameters) if _same(parameter, named)), None),
        is_computed=first is not None and kind_of(first) in _COMPUTED,
        follows_branch=any(_leads_away(ast, branch, call) for branch in branches),
        is_movable=bool(is_statement) and all(any(_same(known, name) for known in parameters) for name in names),
    )


def read_captures(ast: Ast, closure: Cursor) -> tuple[Capture, ...]:
    captures = []
    for reference in children(closure, Kind.VARIABLE_REF):
        variable = reference.referenced
        # A plain capture refers to a variable that is declared elsewhere.
        if variable is None or variable.location != reference.location:
            continue
        for call in descendants(variable, frozenset({Kind.CALL_EXPR.value}), frozenset({Kind.LAMBDA_EXPR.value})):
            if proteus_function(call) == "jit_variable":
                span = ast.name_span(reference).through(ast.span(call))
                captures.append(Capture(spelling(reference), span, ast.presumed(call.extent.start)))
    return tuple(captures)


def registered_closure(call: Cursor) -> Cursor | None:
    """The class of what `register_lambda` is called on."""
    return next((argument.type.get_canonical().get_declaration() for argument in children(call)[1:2]), None)


def _same(one: Cursor, other: Cursor | None) -> bool:
    return other is not None and bool(one == other)


def _bare(expression: Cursor) -> Cursor:
    while kind_of(expression) in _TRANSPARENT and (inner := children(expression)):
        expression = inner[-1]
    return expression


def _names_in(expression: Cursor) -> list[Cursor]:
    return [expression] if kind_of(expression) in _NAMES else descendants(expression, _NAMES)


def _leads_away(ast: Ast, branch: Cursor, call: Cursor) -> bool:
    """Whether a branch on a parameter stands between the function's entry and a call, at any optimization level."""
    where, at = ast.range(branch), ast.range(call).start
    parts = children(branch)
    if where.start >= at or not parts or re.match(rb"if\s+constexpr", ast.text_of(where.path).data[where.start :][:40]):
        return False
    header = parts[:-1] if kind_of(branch) in _LOOPS else parts[:1]
    names = (name.referenced for part in header for name in descendants(part, _NAMES, _UNEVALUATED))
    if not any(name is not None and kind_of(name) == Kind.PARM_DECL.value for name in names):
        return False
    return at < where.end or kind_of(branch) in _LOOPS or bool(descendants(branch, frozenset({Kind.RETURN_STMT.value})))
