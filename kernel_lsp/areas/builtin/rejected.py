"""The compiler's errors about calls to built-ins, reworded to name the nearest names and overloads."""

import re
from typing import NamedTuple

from kernel_lsp.areas.builtin.catalogue import INTEGERS, REALS, builtins, overloads_of
from kernel_lsp.areas.builtin.nearest import nearest_name, nearest_overloads, standard_overload
from kernel_lsp.areas.rule import Problem
from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.frontends.clang.ast import Cursor
from kernel_lsp.frontends.clang.driver import CompileError
from kernel_lsp.frontends.clang.lookup import arguments_of_call
from kernel_lsp.frontends.clang.opencl_arguments import standard_of, version_of
from kernel_lsp.model.finding import Edit, Fix
from kernel_lsp.model.span import Span

_UNDECLARED = re.compile(r"(?:use of undeclared identifier|call to undeclared function) '(\w+)'")
_NO_OVERLOAD = re.compile(r"no matching function for call to '(\w+)'|call to '(\w+)' is ambiguous")
_ARGUMENT = re.compile(
    r"(?:conversion from|argument \()\s*'([^']+)'.*?(\d+)\w\w argument|(\d+)\w\w argument \('([^']+)'"
)
_COUNT = re.compile(r"but (\d+) w(?:as|ere) provided|but no arguments were provided")
_WIDE_ATOMIC = re.compile(r"(volatile )?__(global|local) (unsigned )?long")
_EXTENDED_ATOMICS = ("atom_min", "atom_max", "atom_and", "atom_or", "atom_xor")
_OPENS_A_CALL = re.compile(r"\s*\(")


class Rejected(NamedTuple):
    problem: Problem
    is_mistyped: bool


@stage
def rejected_calls(unit: Unit) -> dict[CompileError, Rejected]:
    """With clangd in charge of errors, there are none."""
    errors = unit.as_written().errors if unit.reports_compile_errors else ()
    own = (error for error in errors if error.places and not _is_from_missing_context(unit, error))
    return {error: rejected for error in own if (rejected := _explain(unit, error))}


def _is_from_missing_context(unit: Unit, error: CompileError) -> bool:
    """An undeclared name in this file is still looked at, since it may be a misspelt built-in."""
    is_named_here = _UNDECLARED.match(error.message) and error.places[0].path == unit.path
    return error in unit.context.ignored_errors and not is_named_here


def where_written(unit: Unit, error: CompileError) -> Span | None:
    """An unknown name in a macro is one mistake, however often the macro is used."""
    found = _UNDECLARED.match(error.message)
    spans = (unit.span_at(place) for place in error.places if unit.is_own(place.path))
    return found and next((span for span in spans if unit.files.text(span.path).slice(span) == found[1]), None)


def _explain(unit: Unit, error: CompileError) -> Rejected | None:
    if not unit.is_own(error.places[0].path):
        return None
    span = where_written(unit, error) or unit.span_at(error.places[0])
    source = unit.files.text(span.path)
    if found := _NO_OVERLOAD.match(error.message):
        name = found[1] or found[2]
        if name not in builtins():
            return None
        arguments = _arguments_in_tree(unit, name, span)
        problem = _needs_wide_atomics(name, span, arguments, error)
        problem = problem or (_needs_a_cast(unit, name, span, arguments) if found[2] else None)
        return Rejected(problem or Problem(span, _mistyped(name, error, bool(found[2]))), True)
    found = _UNDECLARED.match(error.message)
    if found is None:
        return None
    is_written_here = source.slice(span) == found[1]
    if found[1] in builtins() and (not is_written_here or _OPENS_A_CALL.match(source.text, source.offset(span.end))):
        return Rejected(Problem(span, _unavailable(unit, found[1])), False)
    is_call = is_written_here and _OPENS_A_CALL.match(source.text, source.offset(span.end))
    misspelt = _misspelt(found[1], span) if is_call else None
    return misspelt and Rejected(misspelt, False)


def _unavailable(unit: Unit, name: str) -> str:
    since, version = builtins()[name].since, version_of(unit.snapshot)
    if version < since:
        return (
            f"`{name}` is a built-in from OpenCL C {since} on, but the file is compiled as "
            f"{standard_of(unit.snapshot)}. Pass `-cl-std=CL{since}` or `-cl-std=CL3.0`"
        )
    return f"`{name}` is a built-in of an extension or feature that is switched off: see `opencl.extensions`"


def _misspelt(name: str, span: Span) -> Problem | None:
    """A name that is far from every built-in is an ordinary undeclared identifier."""
    known = nearest_name(name, 1 if len(name) < 8 else 2) if len(name) > 3 else None
    if known is None:
        return None
    message = f"`{name}` is neither declared nor a built-in, so the file does not compile; did you mean `{known}`?"
    return Problem(span, message, (Fix(f"Change to `{known}`", (Edit(span, known),)),))


def _arguments_in_tree(unit: Unit, name: str, span: Span) -> list[Cursor]:
    """The notes on an ambiguous call do not tell its types."""
    source, ast = unit.files.text(span.path), unit.ast
    opening = _OPENS_A_CALL.match(source.text, source.offset(span.end))
    is_written_here = opening and source.slice(span) == name
    return (
        arguments_of_call(ast, source, source.position(opening.end() - 1))
        if ast and opening and is_written_here
        else []
    )


def _needs_wide_atomics(name: str, span: Span, arguments: list[Cursor], error: CompileError) -> Problem | None:
    """With the extension on, an overload would take the pointer, and a note would be about another argument."""
    pointer = arguments[0].type.get_canonical() if name.startswith("atom_") and arguments else None
    if pointer is None or not _WIDE_ATOMIC.fullmatch(pointer.get_pointee().spelling):
        return None
    if any("2nd argument" in note or _COUNT.search(note) for _, note in error.notes):
        return None
    extension = f"cl_khr_int64_{'extended' if name in _EXTENDED_ATOMICS else 'base'}_atomics"
    message = f"`{name}` takes a 64-bit integer only with `{extension}`, which is switched off: see `opencl.extensions`"
    return Problem(span, message)


def _needs_a_cast(unit: Unit, name: str, span: Span, arguments: list[Cursor]) -> Problem | None:
    source, ast = unit.files.text(span.path), unit.ast
    given = [_scalar_name(each.type.get_canonical().spelling) for each in arguments]
    targets = [each for each in dict.fromkeys(given) if standard_overload(name, [each] * len(given))]
    if ast is None or len(set(given)) < 2 or not targets or not set(given) <= {*INTEGERS, *REALS}:
        return None
    fixes = []
    for target in targets:
        spans = [ast.span(each) for each, own in zip(arguments, given, strict=True) if own != target]
        fixes.append(Fix(f"Cast to `{target}`", tuple(Edit(at, _cast(target, source.slice(at))) for at in spans)))
    choices = " or ".join(f"`{each}`" for each in targets)
    message = (
        f"`{name}({', '.join(given)})` is ambiguous, so the file does not compile. Cast the arguments to {choices}"
    )
    return Problem(span, message, tuple(fixes))


def _scalar_name(spelled: str) -> str:
    return re.sub(r"\b(__\w+|const|volatile) ", "", spelled).replace("unsigned ", "u").replace("signed ", "")


def _cast(target: str, text: str) -> str:
    return f"({target}){text}" if re.fullmatch(r"[\w.]+", text) else f"({target})({text})"


def _mistyped(name: str, error: CompileError, is_ambiguous: bool) -> str:
    given = _arguments(name, error)
    call = f"`{name}({', '.join(given)})`" if given and set(given) != {"_"} else "this call"
    nearest = nearest_overloads(name, given)
    if is_ambiguous:
        return (
            f"no overload of `{name}` has these argument types, and several are as near, so the file does not compile. "
            f"Give it the types of one, such as {nearest}"
        )
    return f"no overload of `{name}` fits {call}, so the file does not compile. The nearest: {nearest}"


def _arguments(name: str, error: CompileError) -> list[str]:
    """The types of the arguments, as far as the notes on the rejected overloads tell them. `_` for the others."""
    types: dict[int, str] = {}
    count = len(overloads_of(name)[0].parameters) if overloads_of(name) else 0
    for _, note in error.notes:
        if found := _ARGUMENT.search(note):
            spelled = re.sub(r"__private ?|(?<=\*)(const|restrict| )+", "", found[1] or found[4]).strip()
            types[int(found[2] or found[3])] = spelled.replace("__", "").replace("unsigned ", "u")
        elif found := _COUNT.search(note):
            count = int(found[1] or 0)
    return [types.get(number, "_") for number in range(1, max([count, *types]) + 1)]
