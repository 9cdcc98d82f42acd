"""Goes on with an OpenCL file whose context was not all found: guesses its macros, and says so in one note."""

import re
from collections.abc import Sequence
from dataclasses import replace

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context import absent
from kernel_lsp.context.absent import badness, errors_of, refusals_of, switches_of, wanted_by
from kernel_lsp.context.conditions import macro_of
from kernel_lsp.context.declared import HostMacros
from kernel_lsp.context.dependence import Dependence
from kernel_lsp.context.expected import Expected
from kernel_lsp.context.host_values import Kind
from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.context.trial import amended, listed, noted, setting_fix
from kernel_lsp.frontends.c.lexer import words_of
from kernel_lsp.frontends.clang.driver import CompileError
from kernel_lsp.model.report import Certainty
from kernel_lsp.model.span import Span
from kernel_lsp.model.unchecked import Cause

_MOST_ROUNDS = 8
_MOST_TRIALS = 4
_WIDTH = re.compile(r"(?<=[A-Za-z_]{3})(?:[2348]|16)$")
_TYPES = ("float", "int", "")


class Guesser:
    def __init__(self, unit: Unit, near: Neighbours, macros: HostMacros, lost: dict[str, Span]) -> None:
        """`lost` has the headers that were not found."""
        self._unit, self._near, self._macros, self._lost = unit, near, macros, lost
        self._guesses: dict[str, str | None] = {}
        """Each missing name, with its flag if it could be given one."""
        self._vendors: list[str] = []

    def run(self) -> Unit:
        """The errors that come of what is missing are excused."""
        first = {absent.unknown_name(error): error for error in reversed(errors_of(self._unit))}
        if wanted_by(self._unit) or refusals_of(self._unit):
            self._guess()
        unit, guesses = self._unit, self._guesses
        dependence = Dependence(unit) if guesses or self._vendors else None
        doubted = dependence.on([*guesses, *self._vendors]) if dependence else ()
        excused = self._excused(doubted)
        # A library may lack a built-in that only another value leads to.
        if dependence and not (excused or unit.settings.builtins_libraries):
            doubted = self._doubted_for_values(dependence)
        flags = [flag for flag in guesses.values() if flag]
        context, earlier = unit.context, unit.context.doubted
        all_doubted = None if earlier is None else (*earlier, *doubted)
        unit.context = context = replace(context, excused=context.excused.union(excused), doubted=all_doubted)
        if flags:
            steps = (*context.steps, f"{listed(flags)}: a guess, since nothing in the project gives a value")
            context = replace(context, steps=steps, elsewhere=context.elsewhere or context.certainty)
            unit.context = replace(context, certainty=Certainty.GUESSED, guess=listed(flags))
        for name, span in self._lost.items():
            way_out = "Name its folder in `compile.flags`"
            noted(unit, Cause(span, f"`{name}` was not found, so the code that needs it was not checked. {way_out}"))
        if missing := [*guesses, *self._vendors]:
            places = [place for name in missing if name in first for place in first[name].places[:1]]
            span = next((unit.span_at(place) for place in places if place.path == unit.path), unit.start)
            note = _note(guesses, bool(excused)) if guesses else _vendors_note(self._vendors)
            noted(unit, Cause(span, note, (), setting_fix(unit, flags)))
        elif excused and not self._lost:
            noted(unit, Cause(*self._blame(excused[0])))
        return unit

    def _guess(self) -> None:
        for _ in range(_MOST_ROUNDS):
            if switched := self._switched_on():
                self._guesses[macro_of(switched.context.flags[-1])] = switched.context.flags[-1]
                self._unit = switched
            expected = Expected(self._unit, self._near, self._macros)
            wanted = [name for name in wanted_by(self._unit) if name not in (*self._guesses, *self._vendors)]
            self._vendors += expected.of_a_vendor(wanted)
            wanted = [name for name in wanted if name not in self._vendors]
            names = expected.among(wanted, lacks_more=bool(self._guesses))
            if not names:
                break
            # Not every locale can put other letters on a command line.
            passable = list(filter(str.isascii, names))
            types = [name for name in passable if expected.is_a_type(name)]
            plain = [name for name in passable if name not in types and not absent.is_called(expected.code, name)]
            numbers = {name: (self._kind(name) or Kind.INTEGER).value for name in plain}
            self._unit, values = self._with_types(numbers, types)
            self._guesses |= dict.fromkeys(names) | {name: _flag(name, value) for name, value in values.items()}

    def _with_types(self, numbers: dict[str, str], types: list[str]) -> tuple[Unit, dict[str, str]]:
        """One type for all, and then an integer for each that does better with one."""

        def tried(values: dict[str, str]) -> tuple[Unit, dict[str, str]]:
            return amended(self._unit, "", [_flag(name, value) for name, value in values.items()]), values

        best = tried(numbers | dict.fromkeys(types, _TYPES[0]))
        for names in (types, *([name] for name in types[: 2 * _MOST_TRIALS] if len(types) > 1)) if types else ():
            for other in _TYPES[1:] if names is types else _TYPES[:2]:
                if errors_of(best[0]) and (values := best[1] | dict.fromkeys(names, other)) != best[1]:
                    best = min(best, tried(values), key=lambda pair: badness(pair[0]))
        return best

    def _kind(self, name: str) -> Kind | None:
        declared = self._macros.get(name)
        return declared.kind if declared else None

    def _switched_on(self) -> Unit | None:
        """With the switch under which the file itself defines what it lacks, or does not refuse to compile."""
        trials = (amended(self._unit, "", [f"-D{name}"]) for name in switches_of(self._unit)[:_MOST_TRIALS])
        return next((trial for trial in trials if badness(trial) < badness(self._unit)), None)

    def _doubted_for_values(self, dependence: Dependence) -> tuple[Span, ...]:
        """A number that the host works out is no guess if no result depends on it."""
        guesses, unit = self._guesses, self._unit
        numbers = [each for name in guesses if guesses[name] and (each := self._macros.get(name)) and each.kind]
        names = [each.name for each in numbers]
        doubted = (*dependence.on_the_value(names), *dependence.on(guesses.keys() - names))
        if names and not doubted and len(names) == len(guesses):
            host = self._near.shown(numbers[0].path)
            step = f"{host} works out {listed(names)} when it runs, and no result depends on the value"
            unit.context = replace(unit.context, steps=(*unit.context.steps, step))
            guesses.clear()
        return doubted

    def _blame(self, error: CompileError) -> tuple[Span, str]:
        span = self._unit.span_at(error.places[0])
        if span.path != self._unit.path:
            where = f"{self._near.shown(span.path)}:{span.line}"
            return self._unit.start, f"what depends on {where} was not checked, since it has an error: {error.message}"
        return span, f"the file refuses these macros, so set the host's in `compile.flags`: {error.message}"

    def _excused(self, doubted: Sequence[Span]) -> list[CompileError]:
        unit, excused = self._unit, list[CompileError]()
        refusals, expected = refusals_of(unit), Expected(unit, self._near, self._macros)
        for error in errors_of(unit):
            # A declaration that did not compile leaves its name unknown.
            name = absent.unknown_name(error) if excused and error.places else None
            is_in_doubt = name and any(each.touches(unit.span_at(error.places[0])) for each in doubted)
            is_a_sequel = name and is_in_doubt and expected.is_declared_here(name)
            if is_a_sequel or error in refusals or self._is_excused(error, doubted):
                excused.append(error)
        return excused

    def _is_excused(self, error: CompileError, doubted: Sequence[Span]) -> bool:
        unit, name, guesses = self._unit, absent.unknown_name(error), self._guesses
        if not error.places:
            return False
        span = unit.span_at(error.places[0])
        if span.path in unit.context.pasted or (unit.context.includer and span.path != unit.path):
            return True
        if name in guesses or name in self._vendors or (name and guesses and absent.is_in_a_variant(unit, error)):
            return True
        if name and absent.mistyped(unit, [name]) and not self._vendors:
            return False
        if self._lost:
            return not error.message.startswith("expected ';' at end") or bool(wanted_by(unit))
        on_its_line = words_of(unit.files.text(span.path).line(span.line).encode("ascii", "ignore"))
        is_plain_mistake = name or error.message.startswith("expected ';'")
        is_all_given = all(guesses.values()) and not self._vendors
        if is_plain_mistake and is_all_given and (name or on_its_line.isdisjoint(guesses)):
            return False
        return any(each.touches(span) for each in doubted)


def _flag(name: str, value: str) -> str:
    """A type that is named like `real4` is a vector."""
    width = _WIDTH.search(name) if value.isalpha() else None
    return f"-D{name}={value}{width[0] if width else ''}"


def _note(guesses: dict[str, str | None], has_errors: bool) -> str:
    one = len(guesses) == 1
    start = f"{listed(guesses)} {'is' if one else 'are'} not defined, and no value was found in the host program"
    flags = listed(flag for flag in guesses.values() if flag)
    outcome = "was not checked" if has_errors or not flags else f"was checked only with a guess, {flags}"
    them = "it" if one else "them"
    return f"{start}, so the code that uses {them} {outcome}. Set {them} in `compile.flags` or `compile.prepend`"


def _vendors_note(names: list[str]) -> str:
    them = "it" if len(names) == 1 else "them"
    return (
        f"only a vendor's driver knows {listed(names)}, so the code that uses {them} was not checked. "
        f"Declare {them} in a file of `compile.prepend`"
    )
