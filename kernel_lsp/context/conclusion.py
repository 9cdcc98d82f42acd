"""Says what a configuration leaves in doubt: which code rests on a guess, and which errors are not the file's."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context import guesses
from kernel_lsp.context.choices import Choice, Choices, Doubt
from kernel_lsp.context.dependence import Dependence
from kernel_lsp.context.needs import (
    Kind,
    Need,
    defined_names,
    errors_of,
    is_a_refusal,
    open_switches,
    own_code,
    unknown_name,
)
from kernel_lsp.context.providers import providers_of
from kernel_lsp.context.trial import amended, listed, noted, setting_fix
from kernel_lsp.context.usage import usage_in
from kernel_lsp.frontends.c.conditions import conditionals_of, macro_of
from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.c.lexer import WORD, words_of
from kernel_lsp.frontends.clang.driver import CompileError
from kernel_lsp.model.report import Certainty
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import encode
from kernel_lsp.model.unchecked import Cause
from kernel_lsp.project.context import StandIns

ASK_A_RUN = "name a folder that the OpenCL intercept layer wrote with `CLI_DumpProgramSource=1` in `opencl.dumps`"
_NUMBERS = (Doubt.NUMBER, Doubt.RUN_TIME_NUMBER)
# A small value and a large one, each with others to fall back on where it does not compile, as in a vector's width.
_UNLIKE_NUMBERS = (("3", "2", "4"), ("1024", "64", "8"))


def concluded(unit: Unit, chosen: Choices) -> Unit:
    if header := next((each for each in chosen.values() if each.doubt is Doubt.HEADER), None):
        guess = f"`{os.path.basename(header.flags[-1])}` read first"
        unit.context = replace(unit.context, certainty=Certainty.GUESSED, guess=guess, doubted=None)
        note = f"nothing includes this file, so it was checked only with a guess, {guess}"
        return noted(unit, Cause(unit.start, f"{note}. Include what it needs, or name that in `compile.prepend`"))
    if not guesses.is_built_at_run_time(unit):
        return unit
    for need, each in chosen.items():
        if each.rival:
            stand_ins = StandIns(listed(each.flags), Dependence(unit).on([need.name]), (), (((each.rival,),),))
            unit.context = replace(unit.context, stand_ins=(*unit.context.stand_ins, stand_ins))
    return _Conclusion(unit, chosen).drawn()


def with_other_values(unit: Unit, focus: frozenset[Span | None]) -> Iterator[Unit | None]:
    """The file with other values for its guesses. None stands for values with which it does not compile as well."""
    for ways in zip_longest(*(each.unlike for each in unit.context.stand_ins), fillvalue=((),)):
        overrides = (sum(each, ()) for each in zip_longest(*ways, fillvalue=()))
        trials = (amended(unit, "", flags, None, focus=focus) for flags in dict.fromkeys(overrides) if flags)
        if any(map(any, ways)):
            yield next((each for each in trials if len(errors_of(each)) <= len(errors_of(unit))), None)


class _Conclusion:
    def __init__(self, unit: Unit, chosen: Choices) -> None:
        self._unit = unit
        self._lost = [each.left_out for each in chosen.values() if each.left_out]
        doubts = ((name, each) for need, each in chosen.items() if each.doubt for name in _names(need, each))
        self._missing = dict(sorted(doubts, key=lambda each: each[0]))
        self._unsure = {path for each in chosen.values() if each.is_one_of_several for path in each.pasted}
        self._was_refused = any(need.kind is Kind.SWITCH for need in chosen)

    def _of(self, *doubts: Doubt) -> list[str]:
        return [name for name, each in self._missing.items() if each.doubt in doubts]

    def drawn(self) -> Unit:
        unit, missing = self._unit, self._missing
        dependence = Dependence(unit) if missing else None
        doubted = dependence.on(missing) if dependence else ()
        excused = self._excused(doubted) if unit.language.is_opencl else list(errors_of(unit))
        flags = list(dict.fromkeys(flag for each in missing.values() for flag in each.flags))
        shown = listed((*flags, *(each.declaration[:40] for each in missing.values() if each.declaration)))
        if dependence and shown:
            tied = dependence.lines_with(self._of(*_NUMBERS, Doubt.FUNCTION), self._of(Doubt.NUMBER, Doubt.SWITCH))
            stand_ins = StandIns(shown, doubted, tied, tuple(self._unlike()))
            unit.context = replace(unit.context, stand_ins=(*unit.context.stand_ins, stand_ins))
        numbers = self._of(Doubt.RUN_TIME_NUMBER)
        # A library may lack a built-in that only another value leads to.
        if dependence and not (excused or unit.settings.builtins_libraries):
            doubted = (*dependence.on_the_value(numbers), *dependence.on(missing.keys() - numbers))
            if not doubted and len(numbers) == len(missing):
                host = providers_of(unit).near.shown(providers_of(unit).close(numbers[0])[0].path)
                step = f"{host} works out {listed(numbers)} when it runs, and no kernel's barriers depend on the value"
                unit.context = replace(unit.context, steps=(*unit.context.steps, step))
                missing, shown = {}, ""
        if self._was_refused and self._of(Doubt.SWITCH):
            doubted = (*doubted, unit.source.span_of_bytes(0, len(unit.source.data)))
        context = unit.context
        all_doubted = None if context.doubted is None else (*context.doubted, *doubted)
        unit.context = context = replace(context, excused=context.excused.union(excused), doubted=all_doubted)
        if shown:
            steps = (*context.steps, f"{shown}: a guess, since nothing in the project gives a value")
            context = replace(context, steps=steps, elsewhere=context.elsewhere or context.certainty)
            unit.context = replace(context, certainty=Certainty.GUESSED, guess=shown)
        noted(unit, *self._lost_headers())
        if missing:
            noted(unit, self._note(shown, excused))
        elif excused and not self._lost and unit.language.is_opencl:
            noted(unit, self._blame(excused[0]))
        return unit

    def _unlike(self) -> Iterator[tuple[tuple[str, ...], ...]]:
        """A function stands for its first argument, and here for a constant. A value that an `#if` names is kept."""
        functions = self._of(Doubt.FUNCTION)
        zero = [f"-D{name}(a,...)=((__typeof__((a)+0))0)" for name in functions if self._has(name, "=(a)")]
        integers = [name for name in self._of(*_NUMBERS) if self._has(name, *"0123456789")]
        reals = [name for name in self._of(*_NUMBERS) if self._has(name, "f")]
        is_named = {name for name in integers if guesses.values_named(self._unit, name)}
        for values in _UNLIKE_NUMBERS if integers or reals else [("",)] * bool(zero):
            yield tuple(
                (
                    *(f"-D{name}={value}" for name in integers if name not in is_named),
                    *(f"-D{name}={value}.25f" for name in reals),
                    *zero,
                )
                for value in values
            )

    def _has(self, name: str, *endings: str) -> bool:
        return any(flag.endswith(endings) for flag in self._missing[name].flags)

    def _lost_headers(self) -> Iterator[Cause]:
        for name, path in self._lost:
            source = self._unit.files.text(path)
            start = next((each.start for each in includes_of(source.data) if each.name == name), 0)
            message = f"`{name}` was not found, so the code that needs it was not checked"
            span = source.span_of_line(source.position_of_byte(start).line)
            yield Cause(span, f"{message}. Name its folder in `compile.flags`")

    def _note(self, shown: str, excused: list[CompileError]) -> Cause:
        unit, vendors = self._unit, self._of(Doubt.VENDOR)
        names = [name for name in self._missing if name not in vendors] or vendors
        span, them = _first_use(unit, names), "it" if len(names) == 1 else "them"
        if names == vendors:
            message = f"only a vendor's driver knows {listed(names)}, so the code that uses {them} was not checked"
            return Cause(span, f"{message}. Declare {them} in a file of `compile.prepend`")
        start = f"{listed(names)} {'is' if len(names) == 1 else 'are'} not defined"
        outcome = "was not checked" if excused or not shown else f"was checked only with a guess, {shown}"
        way_out = f"Set {them} in `compile.flags` or `compile.prepend`" + f", or {ASK_A_RUN}" * unit.language.is_opencl
        message = f"{start}, and no value was found in the host program, so the code that uses {them} {outcome}"
        settable = self._of(*_NUMBERS, Doubt.TYPE, Doubt.SWITCH)
        flags = list(dict.fromkeys(flag for name in settable for flag in self._missing[name].flags))
        return Cause(span, f"{message}. {way_out}", (), setting_fix(unit, flags))

    def _blame(self, error: CompileError) -> Cause:
        unit = self._unit
        span = unit.span_at(error.places[0])
        if _is_for_another_gpu(error):
            return Cause(span, f"the code that uses this GPU's assembly was not checked: {error.message}")
        if span.path == unit.path:
            way_out = f"Set the host's macros and files in `compile.flags` and `compile.prepend`, or {ASK_A_RUN}"
            return Cause(span, f"the file does not compile with what was found for it: {error.message}. {way_out}")
        where = f"{providers_of(unit).near.shown(span.path)}:{span.line}"
        where = "a declaration that the host prints" if span.path in unit.context.generated else where
        return Cause(unit.start, f"what depends on {where} was not checked, since it has an error: {error.message}")

    def _excused(self, doubted: Sequence[Span]) -> list[CompileError]:
        unit, excused = self._unit, list[CompileError]()
        errors = [error for error in errors_of(unit) if error.places]
        is_refused = any(map(self._refuses_our_macros, errors))
        for error in errors:
            span, name = unit.span_at(error.places[0]), unknown_name(error)
            is_in_doubt = is_refused or any(each.touches(span) for each in doubted)
            # A declaration that did not compile leaves its name unknown.
            is_a_sequel = excused and name and (is_in_doubt or name in defined_names(unit))
            is_a_sequel = is_a_sequel and name and (usage_in(unit).is_a_variable(name) or name in defined_names(unit))
            if is_a_sequel or not unit.is_subject(span.path) or self._may_follow(error, span, is_in_doubt, is_refused):
                excused.append(error)
        return excused

    def _refuses_our_macros(self, error: CompileError) -> bool:
        """An `#error` that is reached for want of a macro, or with one that the search has set."""
        unit = self._unit
        is_ours = bool(self._missing) or any(flag.startswith("-D") for flag in unit.context.flags)
        return is_a_refusal(unit, error) and (is_ours or bool(open_switches(unit, error.places[0])))

    def _may_follow(self, error: CompileError, span: Span, is_in_doubt: bool, is_refused: bool) -> bool:
        """From what is missing. A slip of the pen and a forgotten semicolon do not."""
        unit, name, missing = self._unit, unknown_name(error), self._missing
        if name in missing or self._refuses_our_macros(error) or _is_for_another_gpu(error):
            return True
        if any(place.path in self._unsure for place in error.places):
            return True
        is_open = bool(missing) or is_refused or self._was_refused
        if name and is_open and (name in defined_names(unit) or _is_in_a_variant(unit, error)):
            return True
        vendors = self._of(Doubt.VENDOR)
        if name and usage_in(unit).is_a_slip(name, [name]) and not vendors:
            return False
        if self._lost or is_refused:
            return not error.message.startswith("expected ';' at end") or any(map(unknown_name, errors_of(unit)))
        if any(flag.endswith(f"={name}") for flag in unit.context.flags):
            return True
        on_its_line = words_of(encode(unit.files.text(span.path).line(span.line)))
        is_plain_mistake = name or error.message.startswith("expected ';'")
        is_all_given = not (vendors or self._of(Doubt.UNDEFINED, Doubt.STATEMENT))
        if is_plain_mistake and is_all_given and (name or on_its_line.isdisjoint(missing)):
            return False
        return is_in_doubt


def _names(need: Need, choice: Choice) -> list[str]:
    return list(map(macro_of, choice.flags)) if choice.doubt is Doubt.SWITCH else [need.name]


def _is_for_another_gpu(error: CompileError) -> bool:
    """Only the driver of the GPU that it is written for knows an `asm` statement's registers."""
    return error.message.endswith(" in asm")


def _first_use(unit: Unit, names: list[str]) -> Span:
    wanted = set(map(encode, names))
    found = next((each for each in WORD.finditer(own_code(unit, unit.path)) if each[0] in wanted), None)
    return unit.source.span_of_bytes(*found.span()) if found else unit.start


def _is_in_a_variant(unit: Unit, error: CompileError) -> bool:
    """Whether it stands in, or comes from, a branch that a macro's value selects, as under `#if WIDTH == 1`."""
    for path, line, column in (place for place in error.places if unit.is_own(place.path)):
        tests = conditionals_of(own_code(unit, path)).tests_at(unit.files.text(path).byte_at(line, column))
        if any(sign in test for test in tests for sign in "=<>"):
            return True
    return False
