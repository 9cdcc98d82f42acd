"""Finds the device functions that a file defines, and writes C++ that instantiates each template among them."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import takewhile
from typing import NamedTuple

from kernel_lsp.frontends.c.lexer import code_of
from kernel_lsp.frontends.c.template_uses import TemplateUse
from kernel_lsp.frontends.clang.ast import (
    CLASSES,
    FUNCTIONS,
    Ast,
    Cursor,
    Kind,
    TypeKind,
    body_of,
    children,
    kind_of,
    qualified_name,
    spelling,
)
from kernel_lsp.model.span import Position, Span
from kernel_lsp.model.text import decode

# A type and a number, for all parameters alike. Sizes are mostly multiples of a warp, and widths and factors small.
_CHOICES = (("float", 32), ("int", 32), ("float", 4), ("float", 128), ("float", 1), ("int", 1))
# For one warp, a template may leave its barriers out.
_COUNTS_THREADS = re.compile("threads(?!_?per_?(?:warp|row))|block_?(?:size|dim)", re.IGNORECASE)
_SEVERAL_WARPS = 64
_NO_USE = TemplateUse((), (), False)
_CALL_OPERATOR = "template <class... All> __device__ %s operator()(All...) const { return 1; }"
_PARAMETERS = (Kind.TEMPLATE_TYPE_PARAMETER, Kind.TEMPLATE_NON_TYPE_PARAMETER, Kind.TEMPLATE_TEMPLATE_PARAMETER)
_WITHOUT_AN_ADDRESS = frozenset(kind.value for kind in (Kind.CONSTRUCTOR, Kind.DESTRUCTOR, Kind.CONVERSION_FUNCTION))


class Trial(NamedTuple):
    arguments: str
    """As a message shows them. Empty if all are the project's own."""
    text: str
    """One line, for the end of the file."""


class Definition(NamedTuple):
    name: str
    span: Span
    start: Position
    last_line: int
    is_template: bool
    trials: tuple[Trial, ...]
    written: int
    """How many of the trials, at most, come from its launches."""


def device_definitions(
    ast: Ast, path: str, uses_at: Callable[[int], list[TemplateUse]], *, is_opencl: bool
) -> Iterator[Definition]:
    """`uses_at` gives the arguments that the text gives the template on a line."""
    functions = [each for cursor in ast.declarations(lambda other: other == path) for each in _functions_in(cursor)]
    overloads = Counter(map(qualified_name, functions))
    source = ast.text_of(path)
    for number, cursor in enumerate(functions):
        is_kernel = bool(children(cursor, Kind.CUDAGLOBAL_ATTR))
        if body_of(cursor) is None or not (is_opencl or is_kernel or children(cursor, Kind.CUDADEVICE_ATTR)):
            continue
        scopes, name = _scopes(cursor), qualified_name(cursor)
        is_template = any(map(_parameters, scopes))
        if is_template and (kind_of(cursor) in _WITHOUT_AN_ADDRESS or _is_partly_specialized(scopes)):
            continue
        instantiator = _Instantiator(ast, scopes, f"__klsp_trial_{number}", is_kernel, overloads[name] > 1)
        written = uses_at(ast.name_span(cursor).line) if is_template else []
        trials = instantiator.trials(written) if is_template else ()
        _, start, end = ast.expanded_range(cursor)
        first, last = source.position_of_byte(start), source.position_of_byte(end).line
        yield Definition(name, ast.name_span(cursor), first, last, is_template, trials, len(written))


def _functions_in(cursor: Cursor) -> Iterator[Cursor]:
    if kind_of(cursor) in FUNCTIONS:
        yield cursor
    elif kind_of(cursor) in CLASSES:
        yield from (each for member in cursor.get_children() for each in _functions_in(member))


def _scopes(cursor: Cursor) -> list[Cursor]:
    """From the outermost namespace to the function itself."""
    scopes = []
    while cursor is not None and kind_of(cursor) != Kind.TRANSLATION_UNIT.value:
        if kind_of(cursor) != Kind.LINKAGE_SPEC.value:
            scopes.append(cursor)
        cursor = cursor.semantic_parent
    return scopes[::-1]


def _parameters(scope: Cursor) -> list[Cursor]:
    return [] if kind_of(scope) == Kind.NAMESPACE.value else children(scope, *_PARAMETERS)


def _is_partly_specialized(scopes: list[Cursor]) -> bool:
    """Its arguments are a pattern, not a list that could be filled in."""
    return any(kind_of(each) == Kind.CLASS_TEMPLATE_PARTIAL_SPECIALIZATION.value for each in scopes)


class _Instantiator(NamedTuple):
    """Declares each argument under its parameter's name, in a namespace of its own, and then takes the address."""

    ast: Ast
    scopes: list[Cursor]
    label: str
    is_kernel: bool
    is_overloaded: bool

    def trials(self, written: list[TemplateUse]) -> tuple[Trial, ...]:
        """The arguments of its launches, and then ours. A `bool` parameter is tried with both values."""
        given = ([self._instance(*_CHOICES[0], "true", use)] for use in written)
        chosen = ([self._instance(*choice, switch) for switch in ("true", "false")] for choice in _CHOICES)
        return tuple(
            self._together(dict.fromkeys(each), at)
            for at, each in enumerate(dict.fromkeys(map(tuple, (*given, *chosen))))
        )

    def _together(self, instances: Iterable[Trial], number: int) -> Trial:
        namespaces = [spelling(each) for each in self.scopes if kind_of(each) == Kind.NAMESPACE.value]
        opening = "".join(f"namespace {name} {{ " for name in namespaces if name.isidentifier())
        bodies = "".join(
            f"namespace {self.label}_{number}_{at} {{ {each.text} }} " for at, each in enumerate(instances)
        )
        shown = " and ".join(dict.fromkeys(each.arguments for each in instances if each.arguments))
        return Trial(shown, opening + bodies + "}" * opening.count("{"))

    def _instance(self, type_name: str, number: int, switch: str, use: TemplateUse = _NO_USE) -> Trial:
        aliases, declarations, shown, path = [], [], list[str](), []
        for scope in self.scopes:
            if kind_of(scope) == Kind.NAMESPACE.value:
                continue
            given = list(map(decode, use.arguments)) if scope is self.scopes[-1] else []
            arguments = []
            for at, parameter in enumerate(self._to_fill(scope, len(given))):
                name, alias = spelling(parameter) or f"__klsp_{len(shown)}", f"__klsp_argument_{len(shown)}"
                is_type = kind_of(parameter) != Kind.TEMPLATE_NON_TYPE_PARAMETER.value
                if at < len(given):
                    shown.append(given[at])
                elif is_type and self._is_called(name):
                    shown.append(f"Function{len(shown)}")
                    aliases.append(f"struct {shown[-1]} {{ {_CALL_OPERATOR % type_name} }};")
                else:
                    shown.append(type_name if is_type else _value(parameter, number, switch))
                aliases.append(f"using {alias} = {shown[-1]};" if is_type else f"constexpr auto {alias} = {shown[-1]};")
                declarations.append(
                    f"using {name} = {alias};"
                    if is_type
                    else f"constexpr auto {name} = ({parameter.type.spelling}){alias};"
                )
                arguments.append(name)
            own = spelling(scope) if spelling(scope).startswith("operator") else spelling(scope).partition("<")[0]
            plain = scope.displayname if kind_of(scope) in CLASSES else own  # An explicit specialization has arguments.
            path.append(f"{own} <{', '.join(arguments)}>" if _parameters(scope) else plain)
        inner = " ".join((*declarations, self._address(f"&{'::'.join(path)}")))
        scopes = (*map(decode, use.scopes), " ".join(aliases), inner)
        text = "".join(f"namespace __klsp_scope_{at} {{ {each} " for at, each in enumerate(scopes)) + "}" * len(scopes)
        is_trial = use.is_trial or len(shown) > len(use.arguments)
        return Trial(f"`<{', '.join(shown)}>`" if is_trial else "", text)

    def _is_called(self, type_name: str) -> bool:
        """Whether the function calls an object of this type parameter."""
        code = decode(self._written(self.scopes[-1]))
        objects = re.findall(rf"\b{type_name}\b[\s&]+(\w+)\s*[,;)]", code)
        callees = "|".join([*objects, rf"{type_name}\s*(?:\(\)|\{{\}})"])
        return bool(re.search(rf"\b(?:{callees})\s*\(", code))

    def _to_fill(self, scope: Cursor, given: int) -> list[Cursor]:
        """The parameters that need a value: not a pack, and not trailing ones that have a default."""
        parameters = list(takewhile(lambda each: b"..." not in self._written(each), _parameters(scope)))
        while len(parameters) > given and b"=" in self._written(parameters[-1]):
            parameters.pop()
        return parameters

    def _written(self, cursor: Cursor) -> bytes:
        path, start, end = self.ast.expanded_range(cursor)
        return code_of(self.ast.text_of(path).data)[start:end]

    def _address(self, address: str) -> str:
        side = "" if self.is_kernel else "__device__ "
        if not self.is_overloaded:
            return f"{side}auto instance = {address};"
        spelled = (each.type.spelling for each in children(self.scopes[-1], Kind.PARM_DECL))
        types = ", ".join(each for each in spelled if not each.endswith("..."))
        function, owner, constness = self.scopes[-1], "", ""
        if kind_of(function.semantic_parent) in CLASSES and not function.is_static_method():
            owner, constness = "__Class::", " const" * function.is_const_method()
        parameters = "class __Result" + ", class __Class" * bool(owner)
        pick = (
            f"template <{parameters}> constexpr auto pick(__Result ({owner}*it)({types}){constness}) {{ return it; }}"
        )
        return f"{pick} {side}auto instance = pick({address});"


def _value(parameter: Cursor, number: int, switch: str) -> str:
    kind = parameter.type.get_canonical()._kind_id
    if number == _CHOICES[0][1] and _COUNTS_THREADS.search(spelling(parameter)):
        number = _SEVERAL_WARPS
    return switch if kind == TypeKind.BOOL.value else "0" if kind == TypeKind.ENUM.value else str(number)
