"""Searches for a configuration in which a file compiles.

The search is greedy: compile, read the needs from the errors, and take the first move that helps. A move helps if it
removes a need and defines nothing twice. When no move is left, the choices that the remaining errors point to are
*revised*: another of their options is taken if it leaves fewer errors. All compiles share one budget, and the best
configuration so far is the result.
"""

from collections.abc import Iterator

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context.choices import NUMBERS, Choice, Doubt, applied
from kernel_lsp.context.moves import Options, moves
from kernel_lsp.context.needs import Kind, Need, errors_of, needs_of, own_codes, unknown_name
from kernel_lsp.frontends.c.lexer import WORD
from kernel_lsp.frontends.c.macros import MacroWords
from kernel_lsp.frontends.clang.driver import CompileError
from kernel_lsp.model.text import encode

_BUDGET = 40
# In compiles of OpenCL, which has no headers to read.
_COST_OF_CXX = 3
_COST_OF_A_REDUCTION = 10
_CLASHES = ("redefinition", "typedef redefinition", "conflicting types")


class Search:
    def __init__(self, base: Unit, start: Unit) -> None:
        """`start` is `base` with no choices applied."""
        self._base, self.unit = base, start
        self.chosen: dict[Need, Choice] = {}
        self.trigger_lines: set[bytes] = set()
        """The lines of the file whose errors led to the choices."""
        self._options: Options = {}
        self._tried: set[object] = set()
        self._budget = _BUDGET

    def run(self) -> None:
        while needs_of(self.unit) or errors_of(self.unit):
            if not (any(map(self._move, self._affordable(moves(self.unit, self.chosen)))) or self._revise()):
                break

    def _affordable(self, candidates: Iterator[Options]) -> Iterator[Options]:
        while self._budget > 0 and (options := next(candidates, None)) is not None:
            key = frozenset((need, choices[0]) for need, choices in options.items())
            if options and key not in self._tried:
                self._tried.add(key)
                yield options

    def _trial(self, options: Options) -> tuple[Unit, dict[Need, Choice]]:
        chosen = self.chosen | {need: choices[0] for need, choices in options.items()}
        trial = applied(self._base, chosen.values())
        is_reduced = trial.context.reduced
        self._budget -= 1 if trial.language.is_opencl else _COST_OF_A_REDUCTION if is_reduced else _COST_OF_CXX
        return trial, chosen

    def _take(self, trial: Unit, chosen: dict[Need, Choice], causes: list[CompileError]) -> bool:
        places = (place for error in causes for place in error.places if place.path == trial.path)
        self.trigger_lines.update(encode(trial.source.line(place.line).strip()) for place in places)
        self.unit, self.chosen = trial, chosen
        return True

    def _move(self, options: Options) -> bool:
        trial, chosen = self._trial(options)
        if not _helps(self.unit, trial, options):
            return False
        self._options |= options
        met = [error for need, error in needs_of(self.unit).items() if need in options or need not in needs_of(trial)]
        return self._take(trial, chosen, met)

    def _revise(self) -> bool:
        for options in self._affordable(self._revisions()):
            trial, chosen = self._trial(options)
            if _badness(trial) < _badness(self.unit):
                gone = [error for error in errors_of(self.unit) if error not in errors_of(trial)]
                return self._take(trial, chosen, gone)
        return False

    def _revisions(self) -> Iterator[Options]:
        """All guessed types at once, and then one choice at a time: numbers last, and only on the lines with errors."""
        errors = [error for error in errors_of(self.unit) if _may_be_revised(self.unit, error)]
        words = _words_at(self.unit, errors)
        types = [need for need, choice in self.chosen.items() if choice.doubt is Doubt.TYPE] if errors else []
        named = [need for need in self._options if encode(need.name) in words]
        given = [need for need in self._options if self.chosen[need].doubt in (None, Doubt.SWITCH)] if errors else []
        suspects = sorted((*named, *types, *given), key=lambda need: self.chosen[need].doubt in NUMBERS)
        others = {need: [each for each in self._options[need] if each != self.chosen[need]] for need in suspects}
        if len(types) > 1:
            yield {need: others[need] for need in types if others[need]}
        for rank in range(max(map(len, others.values()), default=0)):
            yield from ({need: choices[rank:]} for need, choices in others.items() if rank < len(choices))


def _may_be_revised(unit: Unit, error: CompileError) -> bool:
    """Another value cannot fix an unknown name, unless the name came from a macro's value."""
    name = unknown_name(error)
    return not name or len(error.places) > 1 or any(name in flag for flag in unit.context.flags)


def _words_at(unit: Unit, errors: list[CompileError]) -> frozenset[bytes]:
    places = {place[:2] for error in errors for place in error.places if unit.is_own(place.path)}
    lines = b" ".join(encode(unit.files.text(path).line(line)) for path, line in places)
    return MacroWords(own_codes(unit).values(), ()).expanded(frozenset(WORD.findall(lines))) if lines else frozenset()


def _badness(unit: Unit) -> tuple[int, int]:
    """Lower is better. In C and C++, the includer's own errors do not count."""
    errors = errors_of(unit)
    if unit.context.includer and unit.language.is_c_family:
        errors = tuple(each for each in errors if any(place.path == unit.path for place in each.places))
    dropped = sum(cause.owner is not None for cause in unit.context.skipped)
    return sum(need.kind in (Kind.HEADER, Kind.SWITCH) for need in needs_of(unit)), len(errors) + dropped


def _helps(unit: Unit, trial: Unit, options: Options) -> bool:
    """Needs are compared, and not error counts: clang stops at 100 errors, so one fix may bring more to light."""
    need, (choice, *_) = next(iter(options.items()))
    if choice.left_out:
        return errors_of(trial) != errors_of(unit)
    if choice.doubt not in (None, Doubt.SWITCH, Doubt.HEADER):
        return True
    if choice.includer and not reads_the_file(trial):
        return False
    if need.kind is Kind.STANDARD and unit.language.is_opencl:
        return set(errors_of(trial)) < set(errors_of(unit))
    if need.kind is Kind.STANDARD or choice.doubt is Doubt.HEADER or (choice.includer and unit.language.is_c_family):
        return _badness(trial)[1] < _badness(unit)[1]
    before, after = needs_of(unit), needs_of(trial)
    if need.kind is Kind.HEADER:
        return need not in after
    clashes = [sum(error.message.startswith(_CLASHES) for error in errors_of(each)) for each in (unit, trial)]
    if clashes[1] > clashes[0]:
        return False
    if need.kind is Kind.SWITCH:
        return before[need] not in errors_of(trial) and _badness(trial)[0] <= _badness(unit)[0]
    if need.kind is Kind.INCLUDER or choice.doubt:
        return bool((before if need.kind is Kind.INCLUDER else options).keys() - after.keys())
    return True


def reads_the_file(trial: Unit) -> bool:
    """Whether the includer reaches the file, or may do so once its own missing headers are found."""
    if trial.language.is_c_family and not trial.language.is_gpu:
        return trial.ast is not None and trial.path in trial.ast.includes
    is_cut_short = any(need.kind is Kind.HEADER for need in needs_of(trial)) or len(errors_of(trial)) >= 100
    return is_cut_short or trial.path in trial.as_written(trial.sides[-1]).includes
