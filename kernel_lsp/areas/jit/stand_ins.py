"""Finds an annotated function whose symbol or layout may be another with a library's real headers.

The stand-ins for the runtimes copy the real names and sizes. Those for libraries cannot: releases differ in both.
"""

import os
import re
from collections.abc import Iterable, Iterator

from kernel_lsp.areas.jit.targets import Target
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.clang.arguments import HEADERS
from kernel_lsp.frontends.clang.ast import BODIES, FUNCTIONS, Ast, Cursor, Kind, descendants, kind_of
from kernel_lsp.model.paths import normalized

_FOLDER = os.path.join(HEADERS, "libraries", "")
_LIBRARY_OF_FILE = {
    "thrust": "Thrust",
    "torch": "PyTorch",
    "cub": "CUB",
    "cuda": "libcu++",
    "glm": "glm",
    "random": "cuRAND or hipRAND",
}
_MANGLED = {
    "Thrust": "6thrust",
    "PyTorch": "N3c10|N2at",
    "CUB": "N3cub|N6hipcub",
    "libcu++": "N4cuda",
    "glm": "N3glm",
    "cuRAND or hipRAND": r"\d(cu|hip)randState",
}
_REFERENCES = frozenset(
    kind.value for kind in (Kind.TYPE_REF, Kind.TEMPLATE_REF, Kind.NAMESPACE_REF, Kind.DECL_REF_EXPR)
)


def resting_on_a_stand_in(unit: Unit, targets: tuple[Target, ...]) -> tuple[Target, str] | None:
    """The first such function, and the library."""
    ast = unit.ast if targets else None
    libraries = sorted(set(_libraries(ast.includes))) if ast else []
    if not (ast and libraries):
        return None
    # Only the symbol shows the arguments of a template's instance.
    for target in targets:
        for library in libraries:
            if re.search(_MANGLED[library], target.symbol or ""):
                return target, library
    target_at = {target.declaration.span: target for target in targets}
    for declared in ast.declarations(unit.is_own):
        for function in [declared] if kind_of(declared) in FUNCTIONS else descendants(declared, FUNCTIONS, BODIES):
            if annotated := target_at.get(ast.name_span(function)):
                for library in _libraries(_files_behind(unit, ast, function)):
                    return annotated, library
    return None


def _libraries(paths: Iterable[str]) -> Iterator[str]:
    for path in map(normalized, paths):
        if path.startswith(_FOLDER):
            yield _LIBRARY_OF_FILE[re.split(r"[\W_]", path.removeprefix(_FOLDER))[0]]


def _files_behind(unit: Unit, ast: Ast, function: Cursor) -> Iterator[str]:
    """Where the names in its signature are declared, through the project's own aliases and structs."""
    pending, seen = [function], set()
    while pending:
        for reference in descendants(pending.pop(), _REFERENCES, BODIES):
            if (named := reference.referenced) is not None and named.hash not in seen:
                seen.add(named.hash)
                yield (path := ast.path(named))
                if unit.is_own(path) and kind_of(named) != Kind.NAMESPACE.value:
                    pending.append(named)
