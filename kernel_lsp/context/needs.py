"""Turns the compiler's errors into needs: what a configuration must provide to fix them."""

import re
from collections.abc import Iterator
from enum import Enum, auto
from typing import NamedTuple

from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.context.outline import OPERATOR, definitions_in
from kernel_lsp.context.reach import WORDS, reaches
from kernel_lsp.frontends.c.conditions import Macros, conditionals_of, is_the_projects
from kernel_lsp.frontends.c.lexer import WORD, code_of, words_of
from kernel_lsp.frontends.c.macros import MacroWords
from kernel_lsp.frontends.clang.driver import CompileError, absent_header
from kernel_lsp.frontends.llvm_ir.model import Location
from kernel_lsp.model.text import decode, encode
from kernel_lsp.project.languages import Language

_MOST_NEEDS = 100
_UNKNOWN_NAME = re.compile(
    r"(?:use of undeclared identifier|unknown type name|call to undeclared function|no template named) '(\w+)'"
)
_SINCE_OPENCL_2 = frozenset({"__generic", "generic", "pipe"})
_SINCE_CXX_20 = re.compile(
    r"'(?:concept|requires|consteval|constinit|char8_t)'|'auto' not allowed in function prototype"
    r"|'(?:ranges|views|span|numbers|bit_cast|same_as|integral|floating_point|remove_cvref_t|ssize)' in namespace 'std'"
)


class Kind(Enum):
    HEADER = auto()
    NAME = auto()
    """A macro, a type, a function or a constant. `usage.role_of` tells which."""
    SWITCH = auto()
    """A macro under which an `#error` is not reached."""
    STANDARD = auto()
    INCLUDER = auto()
    """The file makes no sense alone."""


class Need(NamedTuple):
    kind: Kind
    name: str
    """The header, the name or the standard. For a switch, the candidate macros, joined by spaces."""


@stage
def errors_of(unit: Unit) -> tuple[CompileError, ...]:
    """The unit's errors, from the compile or the parse that the checks need anyway."""
    if unit.language.is_opencl or (unit.language.is_gpu and not reaches(unit, WORDS)):
        return unit.as_written(unit.sides[-1]).errors
    errors = []
    for each in unit.ast.diagnostics if unit.ast else ():
        if each.is_error and unit.is_own(each.path):
            source = unit.files.text(each.path)
            line = source.position_of_byte(each.offset).line
            place = Location(each.path, line, each.offset - source.byte_at(line, 1) + 1)
            errors.append(CompileError(each.message, (place,)))
    return tuple(errors)


@stage
def needs_of(unit: Unit) -> dict[Need, CompileError]:
    """Each with the first error that shows it."""
    # Code that reduction dropped may really lack something from the project, and not a library.
    dropped = (cause for cause in unit.context.skipped if cause.owner and unit.context.reduced)
    causes = [CompileError(each.message, (Location(each.span.path, each.span.line, 1),)) for each in dropped]
    needs: dict[Need, CompileError] = {}
    for error in (*errors_of(unit), *causes):
        for need in needs_in(unit, error) if len(needs) < _MOST_NEEDS else ():
            needs.setdefault(need, error)
    return needs


def needs_in(unit: Unit, error: CompileError) -> Iterator[Need]:
    if not error.places:
        return
    message, (path, number, _) = error.message, error.places[0]
    line = unit.files.text(path).line(number)
    if header := absent_header(message):
        yield Need(Kind.HEADER, header)
    elif name := unknown_name(error) or _misplaced_macro(unit, error):
        if not _is_half_typed(unit, name, error.places[0]):
            yield Need(Kind.NAME, name)
    elif is_error_directive(unit, error) and (switches := open_switches(unit, error.places[0])):
        yield Need(Kind.SWITCH, " ".join(switches))
    elif unit.language.is_gpu and message.startswith(("invalid operands", "no viable overloaded")):
        yield Need(Kind.NAME, OPERATOR)
    if unit.language is Language.OPENCL and _SINCE_OPENCL_2 & words_of(encode(f"{message} {line}")):
        yield Need(Kind.STANDARD, "-cl-std=CL1.2")
    elif unit.language.is_c_family and unit.language is not Language.C and _SINCE_CXX_20.search(message):
        yield Need(Kind.STANDARD, "-std=gnu++20")
    if unit.path.endswith(".inc") and not header:
        yield Need(Kind.INCLUDER, "")


def is_error_directive(unit: Unit, error: CompileError) -> bool:
    return any(
        unit.files.text(path).line(line).lstrip("# \t").split()[:1] == ["error"] for path, line, _ in error.places[:1]
    )


def names_needed(unit: Unit) -> list[str]:
    return [need.name for need in needs_of(unit) if need.kind is Kind.NAME]


def unknown_name(error: CompileError) -> str | None:
    found = _UNKNOWN_NAME.search(error.message)
    return found[1] if found else None


def _misplaced_macro(unit: Unit, error: CompileError) -> str | None:
    """A word in capitals where no name can stand: after the last parameter, or before a function's name."""
    if not (unit.language.is_opencl and error.message.startswith(("expected ')'", "expected ';' after top level"))):
        return None
    path, number, column = error.places[0]
    line = encode(unit.files.text(path).line(number))
    if error.message.startswith("expected ')'"):
        words = WORD.findall(line[column - 1 :])[:1] if WORD.match(line, column - 1) else []
    else:
        words = WORD.findall(line[: column - 1])[-1:] if WORD.match(line[column - 1 :].lstrip()) else []
    word = decode(b"".join(words))
    is_unknown = word.isupper() and word not in defined_names(unit)
    return word if is_unknown and word not in Macros(unit.snapshot.command.flags, ()).given else None


def _is_half_typed(unit: Unit, name: str, place: Location) -> bool:
    """Whether the name ends its line and the next line does not continue it, so that no macro could fix it."""
    source = unit.files.text(place.path)
    line, goes_on = source.line(place.line), source.line(place.line + 1).lstrip()[:1] in {*"+-*/%&|^?:,)<>=.[({"}
    return not name.isupper() and line.rstrip().endswith(name) and line[:1].isspace() and not goes_on


def open_switches(unit: Unit, place: Location) -> dict[str, tuple[str, ...]]:
    """The macros that a flag could set, each with its conditions, in the innermost `#if` that has any."""
    codes = own_codes(unit).values()
    macros, words = Macros(unit.snapshot.command.flags, codes), MacroWords(codes, ())
    offset = unit.files.text(place.path).byte_at(place.line, place.column)
    for tests in reversed(conditionals_of(own_code(unit, place.path)).groups_at(offset)):
        tested = (
            decode(word) for each in tests for word in sorted(words.expanded(frozenset(WORD.findall(encode(each)))))
        )
        names = (name for name in tested if is_the_projects(name) and name != "defined")
        if found := [name for name in names if name not in macros.given and not macros.is_fixed(name)]:
            return dict.fromkeys(found, tests)
    return {}


def own_code(unit: Unit, path: str) -> bytes:
    return code_of(unit.written_text(path))


@stage
def own_codes(unit: Unit) -> dict[str, bytes]:
    """The code of the file and of the project's files that are compiled with it, without comments and literals."""
    included = unit.as_written().includes if unit.language.is_opencl else unit.includes.headers
    return {path: own_code(unit, path) for path in (unit.path, unit.main, *filter(unit.is_own, included))}


@stage
def defined_names(unit: Unit) -> frozenset[str]:
    """The names that those files define, in any `#if` branch."""
    return frozenset(name for code in own_codes(unit).values() for name in definitions_in(code))
