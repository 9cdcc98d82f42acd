"""Gets IR for the device code that clang does not emit because nothing uses it.

A function that is `inline` or `static` is marked as used. A template gets the arguments that the text of its launches
gives it, or else *trial arguments*: the first of a few common choices that compiles.
This IR is only for the checks of kernels, since the real build has no such instances.
"""

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from typing import NamedTuple, TypeVar

from kernel_lsp.compilation.kernels import DEVICE_WORDS, declaration_index, macro_words, uses_in
from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.frontends.c.declarations import Declaration
from kernel_lsp.frontends.c.heads import Kind
from kernel_lsp.frontends.c.lexer import WORD
from kernel_lsp.frontends.c.template_uses import TemplateUse, written_instances
from kernel_lsp.frontends.clang.driver import CompileError
from kernel_lsp.frontends.clang.trial_arguments import Definition, Trial, device_definitions
from kernel_lsp.frontends.llvm_ir.module import Module
from kernel_lsp.model.finding import Edit
from kernel_lsp.model.paths import normalized
from kernel_lsp.model.span import Position, Span
from kernel_lsp.model.text import SourceText, encode
from kernel_lsp.model.unchecked import Cause

Item = TypeVar("Item")
_MOST_COMPILES = 12
_MOST_INSTANCES = 3
_TRIALS_FILE = "<trial arguments>"


class DeviceCode(NamedTuple):
    module: Module | None
    skipped: tuple[Cause, ...] = ()
    trials: Mapping[int, str] = {}
    """The trial arguments of each template that we instantiated, by the line of its name."""


class _Attempt:
    """The trials that are left for one function. A function that is not a template has one empty trial."""

    def __init__(self, definition: Definition) -> None:
        self.definition = definition
        self.first_error = ""
        self._left = dict(enumerate(definition.trials or (Trial("", ""),)))

    @property
    def live(self) -> dict[int, Trial]:
        """The trials to compile next: a few from the launches, or else one of ours. Empty once all have failed."""
        written = [number for number in self._left if number < self.definition.written]
        return {number: self._left[number] for number in written[:_MOST_INSTANCES] or list(self._left)[:1]}

    def fail(self, number: int, message: str) -> None:
        self.first_error = self.first_error or message
        self._left.pop(number, None)


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """At most `most` evenly spaced items, with the first and the last."""
    return list(items) if len(items) <= most else [items[at * (len(items) - 1) // (most - 1)] for at in range(most)]


def marked_used(source: SourceText, start: Position, line_shift: int = 0) -> Edit:
    """Inserts the `used` attribute, with a `#line` and padding that keep later code in its place.

    `line_shift` is what earlier `#line` directives add.
    """
    padding = " " * len(encode(source.line(start.line)[: start.column - 1]))
    return Edit(Span.at(source.path, start), f"__attribute__((used))\n#line {start.line + line_shift}\n{padding}")


@stage
def device_code(unit: Unit) -> DeviceCode:
    if unit.language.is_llvm:
        return DeviceCode(unit.device_module())
    side = unit.sides[-1]
    compiled = unit.ir(side)
    lines = _lines_with_code(unit, compiled.module) if compiled.module else []
    if compiled.module is None or not (suspects := list(_may_lack_code(unit, lines))):
        return DeviceCode(compiled.module, compiled.skipped)
    ast = unit.parse(compiled.texts, side) if compiled.cuts else unit.tree(side)
    found = (
        device_definitions(ast, unit.path, partial(_written_uses, unit), is_opencl=unit.language.is_opencl)
        if ast
        else ()
    )
    attempts = [
        _Attempt(each)
        for each in found
        if not _count_within(lines, each.span.line, each.span.line)
        and any(first <= each.span.line <= last for first, last in suspects)
    ]
    module = _compile_trials(unit, compiled.texts, attempts) if attempts else None
    failed = [each for each in attempts if not each.live or module is None]
    trials = {
        each.definition.span.line: " and ".join(
            dict.fromkeys(trial.arguments for trial in each.live.values() if trial.arguments)
        )
        for each in attempts
        if each.definition.is_template and each not in failed
    }
    return DeviceCode(module or compiled.module, (*compiled.skipped, *map(_cause, failed)), trials)


def _written_uses(unit: Unit, line: int) -> list[TemplateUse]:
    """The template arguments of launches that did not compile, or that are in an uninstantiated template."""
    declaration = declaration_index(unit).at_line(line)
    if declaration is None or declaration.kind is not Kind.FUNCTION:
        return []
    return written_instances(uses_in(unit), declaration)


def _lines_with_code(unit: Unit, module: Module) -> list[int]:
    places = (module.location(each.signature.metadata) for each in module.functions.values() if each.is_definition)
    return sorted(place.line for place in places if place and normalized(place.path) == unit.path)


def _count_within(lines: list[int], first: int, last: int) -> int:
    return len(set(lines[bisect_left(lines, first) : bisect_left(lines, last + 1)]))


def _may_lack_code(unit: Unit, lines: list[int]) -> Iterator[tuple[int, int]]:
    """The line ranges of declarations that may have no IR. Most files have none, and then need no parse."""
    index, macros = declaration_index(unit), macro_words(unit)
    users: Counter[bytes] = Counter()
    for first, start, declaration in zip(index.first_lines, index.starts, index.declarations, strict=False):
        if unit.texts[unit.path].startswith(b" ", start + declaration.code_start):
            continue  # It needs a missing library.
        last = first + declaration.line_count - declaration.text.endswith((b"\n", b"\r"))
        if _count_within(lines, first, last) >= _count_of_bodies(unit, declaration):
            continue
        is_helper = b"__global__" not in macros.expanded(declaration.head_words)
        if is_helper and declaration.kind is Kind.FUNCTION and declaration.heads[0].is_template:
            users = users or Counter(
                word for each in index.declarations for word in macros.expanded(each.words) - each.names
            )
            if any(users[name] for name in declaration.names):
                continue  # Its callers give it the arguments that are meant.
        yield first, last


def _count_of_bodies(unit: Unit, declaration: Declaration) -> int:
    """An upper bound on the declaration's device functions with a non-empty body."""
    code, macros = declaration.code, macro_words(unit)
    parts = [
        (part, head)
        for part, head in zip(declaration.parts, declaration.heads, strict=True)
        if part.body is not None and code[part.body + 1 : part.end - 1].strip()
    ]
    if unit.language.is_opencl:
        return sum(head.name is not None for _, head in parts)
    stretches = (WORD.findall(code, part.start, part.body or 0 if head.name else part.end) for part, head in parts)
    return sum(not DEVICE_WORDS.isdisjoint(macros.expanded(frozenset([word]))) for each in stretches for word in each)


def _compile_trials(unit: Unit, texts: Mapping[str, bytes], attempts: list[_Attempt]) -> Module | None:
    """Compiles the trials, and replaces each one that causes an error with the next."""
    for _ in range(_MOST_COMPILES):
        if not (live := [(each, number) for each in attempts for number in each.live]):
            break
        outcome = unit.compile(_with_attempts(unit, texts, live), unit.sides[-1])
        if outcome.ir is not None:
            return Module(SourceText(unit.path, outcome.ir))
        blamed = [(at, error) for error in outcome.errors for at in _blamed(unit, error, live)]
        for at, error in blamed or [(at, outcome.errors[0]) for at in range(len(live))]:
            attempt, number = live[at]
            attempt.fail(number, error.message)
    return None


def _with_attempts(unit: Unit, texts: Mapping[str, bytes], live: list[tuple[_Attempt, int]]) -> dict[str, bytes]:
    """Trial N asks for its instances on line N + 1 of a file that does not exist."""
    source = SourceText(unit.path, texts[unit.path])
    plain = (each.definition for each, _ in live if not each.definition.is_template)
    marks = (marked_used(source, each.start) for each in plain)
    changed = {**texts, unit.path: source.edited(marks)}
    if any(uses := [each.live[number].text for each, number in live]):
        changed[unit.main] += encode(f'\n\n#line 1 "{_TRIALS_FILE}"\n' + "\n".join(uses) + "\n")
    return changed


def _blamed(unit: Unit, error: CompileError, live: list[tuple[_Attempt, int]]) -> list[int]:
    """The indexes in `live` of the trials that caused an error.

    clang gives the instantiation stack only with the first error of each instance.
    """
    asked = [place.line - 1 for place in error.places if place.path == _TRIALS_FILE and place.line <= len(live)]
    lines = [place.line for place in error.places if place.path == unit.path]
    plain = ((at, each.definition) for at, (each, _) in enumerate(live) if not each.definition.is_template)
    return asked[:1] or [at for at, each in plain if any(each.start.line <= line <= each.last_line for line in lines)]


def _cause(attempt: _Attempt) -> Cause:
    name, span = attempt.definition.name, attempt.definition.span
    error = f": {attempt.first_error}" if attempt.first_error else ""
    if attempt.definition.is_template:
        message = (
            f"the template `{name}` was not checked, since nothing here instantiates it and no trial arguments compile"
        )
        return Cause(span, f"{message}{error}. Add an explicit instantiation", owner=span)
    return Cause(span, f"`{name}` was not checked, since it does not compile for the device{error}", owner=span)
