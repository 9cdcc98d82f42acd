"""What the compiler's errors and the text say about the names and headers that an OpenCL file lacks."""

import os
import re
from collections import Counter
from collections.abc import Iterable
from functools import cache

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context.conditions import Macros, conditionals_of, is_the_projects
from kernel_lsp.frontends.c.lexer import DIRECTIVE, WORD, code_of, words_of
from kernel_lsp.frontends.clang.arguments import HEADERS
from kernel_lsp.frontends.clang.driver import CompileError, absent_header
from kernel_lsp.model.spelling import distance
from kernel_lsp.model.text import decode

_UNKNOWN_NAME = re.compile(r"(?:use of undeclared identifier|unknown type name|call to undeclared function) '(\w+)'")
_TYPE_NAME = re.compile(rb"\btypedef\b[^;{}]{1,200}?\b(\w+)\s*;")
_RESERVED = ("CLK_", "FLT_", "DBL_", "HALF_M", "CL_")
_KEYWORDS = "kernel global local constant private const void unsigned return float double short struct typedef"
_MOST_NAMES = 64


def unknown_name(error: CompileError) -> str | None:
    found = _UNKNOWN_NAME.match(error.message)
    return found[1] if found else None


def unknown_names(errors: Iterable[CompileError]) -> list[str]:
    return list(dict.fromkeys(filter(None, map(unknown_name, errors))))[:_MOST_NAMES]


def is_half_typed(unit: Unit, error: CompileError) -> bool:
    """A name that ends its line while the next line starts anew, so that no definition could make it right."""
    name = unknown_name(error)
    if not (name and error.places) or name.isupper():
        return False
    path, line, _ = error.places[0]
    source = unit.files.text(path)
    goes_on = source.line(line + 1).lstrip().startswith(tuple("+-*/%&|^?:,)<>=.[({"))
    return source.line(line).rstrip().endswith(name) and source.line(line)[:1].isspace() and not goes_on


def asks_for_a_macro(unit: Unit, error: CompileError) -> bool:
    if not error.places:
        return False
    path, line, column = error.places[0]
    source = unit.files.text(path)
    if not re.match(r"\s*#\s*error", source.line(line)):
        return False
    code = own_code(unit, path)
    macros = Macros(unit.snapshot.command.flags, [code])
    conditions = conditionals_of(code).at(source.byte_at(line, column))
    names = (atom.name for condition in conditions for atoms in condition for atom in atoms)
    return any(is_the_projects(name) and not name.startswith("cl_") and macros.value(name) is None for name in names)


def is_in_a_variant(unit: Unit, error: CompileError) -> bool:
    """Whether it comes from a macro that the value of another selects, as under `#if WIDTH == 1`."""
    for path, line, column in (place for place in error.places[1:] if unit.is_own(place.path)):
        conditions = conditionals_of(own_code(unit, path)).at(unit.files.text(path).byte_at(line, column))
        if any(atom.value for condition in conditions for atoms in condition for atom in atoms):
            return True
    return False


def errors_of(unit: Unit) -> tuple[CompileError, ...]:
    return unit.as_written().errors


def badness(unit: Unit) -> tuple[int, int, int]:
    """A header that is not found ends the compile, and so hides all other errors."""
    errors = errors_of(unit)
    return sum(bool(absent_header(error.message)) for error in errors), len(unknown_names(errors)), len(errors)


def wanted_by(unit: Unit) -> list[str]:
    return unknown_names(each for each in errors_of(unit) if not is_half_typed(unit, each))


def refusals_of(unit: Unit) -> list[CompileError]:
    """The `#error` lines that are reached because a macro is not given."""
    return [error for error in errors_of(unit) if asks_for_a_macro(unit, error)]


def switches_of(unit: Unit) -> list[str]:
    """Those under which the file may define what it lacks. None for another error, which a switch would only hide."""
    wanted = set(wanted_by(unit))
    codes = [own_code(unit, path) for path in own_paths(unit)]
    defined = {name for code in codes for name, _, _ in conditionals_of(code).definitions}
    defined |= {decode(name) for code in codes for name in _TYPE_NAME.findall(code)}
    if not (refusals_of(unit) or wanted & defined):
        return []
    macros = Macros(unit.snapshot.command.flags, codes)
    tested = (name for code in codes for name in conditionals_of(code).tested)
    return [name for name in tested if macros.value(name) is None and name not in wanted]


def looks_like_a_macro(name: str) -> bool:
    return name.isupper() and not name.startswith(_RESERVED)


def own_code(unit: Unit, path: str) -> bytes:
    return code_of(unit.texts.get(path) or unit.files.text(path).data)


def own_paths(unit: Unit) -> list[str]:
    return list(dict.fromkeys((unit.path, *filter(unit.is_own, unit.as_written().includes))))


def mistyped(unit: Unit, names: list[str]) -> set[str]:
    """Those that are a slip away from a name that exists, or are the start of one."""
    counts = Counter(decode(word) for path in own_paths(unit) for word in WORD.findall(own_code(unit, path)))
    known = (counts.keys() - names) | _standard_names()
    return {name for name in names if name.startswith(_RESERVED) or _is_a_slip(name, known, counts[name])}


def _is_a_slip(name: str, known: set[str], uses: int) -> bool:
    """A name that is used again and again is meant. `TILE_M` beside `TILE_N`, or `n` beside `N`, is another name."""
    if len(name) < 4 or uses > 2:
        return False
    most, letters = 1 if len(name) < 10 else 2, set(name)
    for other in known:
        if other.isupper() != name.isupper() or (name[-2] == "_" and name[:-2] == other.removesuffix(other[-2:])):
            continue
        if other.startswith(name) and not name.isupper():
            return True
        is_close = abs(len(other) - len(name)) <= most and len(letters ^ set(other)) <= 2 * most
        if is_close and distance(name, other) <= most:
            return True
    return False


@cache
def _standard_names() -> frozenset[str]:
    folder = os.path.join(HEADERS, "opencl")
    names = set(_KEYWORDS.split())
    for name in os.listdir(folder):
        with open(os.path.join(folder, name), "rb") as file:
            names |= words_of(code_of(file.read()))
    return frozenset(names)


def is_used_as_a_type(code: bytes, name: str) -> bool:
    bare = DIRECTIVE.sub(b"", code)
    forms = (
        rb"\bNAME[ \t]+[A-Za-z_]|(?:global|local|constant|const)\s+NAME\s*\*|typedef\s+NAME\b",
        rb"(?:[=(,*/+-]|return)\s*\(\s*NAME\s*\)\s*[\w(]",
    )
    return bool(re.search(b"|".join(forms).replace(b"NAME", name.encode()), bare))


def is_called(code: bytes, name: str) -> bool:
    return bool(re.search(rb"\b%b\s*\(" % name.encode(), code))
