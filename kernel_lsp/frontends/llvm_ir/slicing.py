"""Cuts functions out of a module, with all that they need."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping

from kernel_lsp.frontends.llvm_ir.lexer import NAME, unquoted
from kernel_lsp.frontends.llvm_ir.module import Function, Module

_GLOBAL = re.compile(rf'(@{NAME})|"[^"]*"', re.ASCII)
_LOCAL = re.compile(rf'%{NAME}|"[^"]*"', re.ASCII)
_IN_METADATA = re.compile(rf"^!\d+ = .*\bptr (?:addrspace\(\d+\) )?(@{NAME})", re.MULTILINE | re.ASCII)
_LINKAGE = r"(?:(?:private|internal|linkonce_odr|weak_odr|external|dso_local|hidden|protected) )*"
_DEFINE = re.compile(rf"define {_LINKAGE}(?!available_externally|weak |linkonce )")
_COMDAT = re.compile(rf' comdat(?:\(\$(?:{NAME})\))?(?= |$)|("[^"]*")', re.ASCII)
_HIDDEN_VARIABLE = re.compile(r"= (?:private|internal) ")
# Strings and comments are matched only so that nothing in them is taken for a name.
_REFERENCE = re.compile(rf'[@%$]{NAME}|[!#]\d+|"[^"]*"|;[^\r\n]*', re.ASCII)

Replacement = tuple[int, int, str]


def replaced(text: str, replacements: Iterable[Replacement]) -> str:
    """The ranges must not overlap."""
    pieces, done = [], 0
    for start, end, new in sorted(replacements):
        pieces += [text[done:start], new]
        done = end
    return "".join(pieces) + text[done:]


def uses_replaced(module: Module, function: Function, constants: Mapping[str, str]) -> Iterator[Replacement]:
    """Puts constants in the place of local values, which are named as `%n`."""
    for use in _LOCAL.finditer(module.text, function.body_start or function.end, function.end):
        if use[0][0] == "%" and (constant := constants.get(unquoted(use[0]))):
            yield *use.span(), constant


def sliced(module: Module, roots: Collection[str]) -> str:
    """A module that exports only `roots`, so that the optimizer may inline and drop the functions that they call."""
    needed = reachable(module, [*roots, *(unquoted(name)[1:] for name in _IN_METADATA.findall(module.text))])
    edits: list[Replacement] = []
    for name, function in module.functions.items():
        if name not in needed:
            edits.append((function.start, function.end, ""))
        elif function.body_start is not None:
            header = _COMDAT.sub(r"\1", module.text[function.start : function.body_start])
            is_exported = name in roots or module.is_kernel(function)
            header = _DEFINE.sub("define " if is_exported else "define internal ", header, count=1)
            edits.append((function.start, function.body_start, header))
    for name in module.variable_names:
        start, end = module.ranges[f"@{name}"]
        if name not in needed:
            edits.append((start, end, ""))
        elif (variable := module.variable(name)) and not (variable.is_constant or variable.is_alias):
            # The code that was cut may write to it, so the optimizer must not take its first value for good.
            declared = module.text[start:end]
            if "addrspace(3)" not in declared:
                edits.append((start, end, _HIDDEN_VARIABLE.sub("= ", declared, count=1)))
    return replaced(module.text, edits)


def extracted(module: Module, bodies: Mapping[str, str]) -> str:
    """A module of these functions, given with their text, and of the globals, types and metadata that they lead to.

    They keep their order, and leave their comdats. Any other function that is named is left hollow.
    Nothing else of the module is read.
    """
    parts = (each.partition("\n") for each in bodies.values())
    given = [(_COMDAT.sub(r"\1", head) if " comdat" in head else head) + end + rest for head, end, rest in parts]
    seen = {f"@{name}" for name in bodies}
    pieces: dict[int, str] = {}
    names = {"target triple", "target datalayout", *_names_in(given)} - seen
    while names:
        seen |= names
        found = dict(filter(None, (_entity(module, name) for name in names)))
        pieces |= found
        comdats = (f"${name[1:]}" for name in names if name[0] == "@")
        names = {*_names_in(found.values()), *comdats} - seen
    return "\n".join([*(pieces[start] for start in sorted(pieces)), *given, ""])


def _names_in(pieces: Iterable[str]) -> list[str]:
    names = set(_REFERENCE.findall("\n".join(pieces)))
    return [unquoted(name) if name[-1] == '"' else name for name in names if name[0] not in '";']


def _entity(module: Module, name: str) -> tuple[int, str] | None:
    """Its offset and its text."""
    if place := module.ranges.get(f"attributes {name}" if name[0] == "#" else name):
        return place[0], module.text[place[0] : place[1]]
    if name[0] != "@" or not (function := module.functions.get(name[1:])):
        return None
    header = module.text[function.start : function.body_start or function.end]
    return function.start, header + "{ unreachable }" * function.is_definition


def reachable(module: Module, roots: Iterable[str]) -> dict[str, None]:
    """The globals that `roots` lead to, nearest first."""
    order = list(dict.fromkeys(roots))
    found = dict.fromkeys(order)
    for name in order:
        named = list(module.references(name))
        if (function := module.functions.get(name)) and function.body_start is not None:
            # The personality routine stands before the body.
            header = _GLOBAL.findall(module.text, function.name_range[1], function.body_start)
            named += [unquoted(each)[1:] for each in header if each]
        fresh = [each for each in dict.fromkeys(named) if each not in found]
        found.update(dict.fromkeys(fresh))
        order += fresh
    return found
