"""Finishes a search: marks the code that depends on a guess, and ignores the errors that missing context causes."""

import os
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context import guesses
from kernel_lsp.context.choices import NUMBERS, Choice, Choices, Doubt
from kernel_lsp.context.dependence import Dependence
from kernel_lsp.context.needs import (
    Kind,
    Need,
    defined_names,
    errors_of,
    is_error_directive,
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

_DUMP_ADVICE = "name a folder that the OpenCL intercept layer wrote with `CLI_DumpProgramSource=1` in `opencl.dumps`"
# A small value and a large one, each with others to fall back on where it does not compile, as in a vector's width.
_OTHER_NUMBERS = (("3", "2", "4"), ("1024", "64", "8"))


def concluded(unit: Unit, chosen: Choices) -> Unit:
    if header := next((each for each in chosen.values() if each.doubt is Doubt.HEADER), None):
        guess = f"`{os.path.basename(header.flags[-1])}` read first"
        unit.context = replace(unit.context, certainty=Certainty.GUESSED, guess=guess, guessed_code=None)
        note = f"nothing includes this file, so it was checked only with a guess, {guess}"
        return noted(unit, Cause(unit.start, f"{note}. Include what it needs, or name that in `compile.prepend`"))
    if not guesses.is_built_at_run_time(unit):
        return unit
    for need, each in chosen.items():
        if each.alternative:
            stand_ins = StandIns(listed(each.flags), Dependence(unit).on([need.name]), (), (((each.alternative,),),))
            unit.context = replace(unit.context, stand_ins=(*unit.context.stand_ins, stand_ins))
    return _Conclusion(unit, chosen).run()


def with_other_values(unit: Unit, focus: frozenset[Span | None]) -> Iterator[Unit | None]:
    """The file with other values for its guesses, or None where those values add compile errors."""
    for ways in zip_longest(*(each.variants for each in unit.context.stand_ins), fillvalue=((),)):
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
        self._needed_a_switch = any(need.kind is Kind.SWITCH for need in chosen)

    def _of(self, *doubts: Doubt) -> list[str]:
        return [name for name, each in self._missing.items() if each.doubt in doubts]

    def run(self) -> Unit:
        unit, missing = self._unit, self._missing
        dependence = Dependence(unit) if missing else None
        guessed_code = dependence.on(missing) if dependence else ()
        ignored_errors = self._errors_to_ignore(guessed_code) if unit.language.is_opencl else list(errors_of(unit))
        flags = list(dict.fromkeys(flag for each in missing.values() for flag in each.flags))
        shown = listed((*flags, *(each.declaration[:40] for each in missing.values() if each.declaration)))
        if dependence and shown:
            tied = dependence.lines_with(self._of(*NUMBERS, Doubt.FUNCTION), self._of(Doubt.NUMBER, Doubt.SWITCH))
            stand_ins = StandIns(shown, guessed_code, tied, tuple(self._variants()), len(self._of(*NUMBERS)) > 1)
            unit.context = replace(unit.context, stand_ins=(*unit.context.stand_ins, stand_ins))
        numbers = self._of(Doubt.RUN_TIME_NUMBER)
        # A library may lack a built-in that only another value leads to.
        if dependence and not (ignored_errors or unit.settings.builtins_libraries):
            guessed_code = (*dependence.on_the_value(numbers), *dependence.on(missing.keys() - numbers))
            if not guessed_code and len(numbers) == len(missing):
                host = providers_of(unit).near.shown(providers_of(unit).close(numbers[0])[0].path)
                step = f"{host} works out {listed(numbers)} when it runs, and no kernel's barriers depend on the value"
                unit.context = replace(unit.context, steps=(*unit.context.steps, step))
                missing, shown = {}, ""
        if self._needed_a_switch and self._of(Doubt.SWITCH):
            guessed_code = (*guessed_code, unit.source.span_of_bytes(0, len(unit.source.data)))
        context = unit.context
        all_doubted = None if context.guessed_code is None else (*context.guessed_code, *guessed_code)
        unit.context = context = replace(
            context, ignored_errors=context.ignored_errors.union(ignored_errors), guessed_code=all_doubted
        )
        if shown:
            steps = (*context.steps, f"{shown}: a guess, since nothing in the project gives a value")
            context = replace(context, steps=steps, elsewhere=context.elsewhere or context.certainty)
            unit.context = replace(context, certainty=Certainty.GUESSED, guess=shown)
        noted(unit, *self._lost_headers())
        if missing:
            noted(unit, self._note(shown, ignored_errors))
        elif ignored_errors and not self._lost and unit.language.is_opencl:
            noted(unit, self._note_on_error(ignored_errors[0]))
        return unit

    def _variants(self) -> Iterator[tuple[tuple[str, ...], ...]]:
        """The flags that give the guesses other values.

        A guessed function, which returned its first argument, returns zero. A value that an `#if` compares with is
        kept.
        """
        functions = self._of(Doubt.FUNCTION)
        zero = [f"-D{name}(a,...)=((__typeof__((a)+0))0)" for name in functions if self._has(name, "=(a)")]
        integers = [name for name in self._of(*NUMBERS) if self._has(name, *"0123456789")]
        reals = [name for name in self._of(*NUMBERS) if self._has(name, "f")]
        is_named = {name for name in integers if guesses.values_named(self._unit, name)}
        for values in _OTHER_NUMBERS if integers or reals else [("",)] * bool(zero):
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

    def _note(self, shown: str, ignored_errors: list[CompileError]) -> Cause:
        unit, vendors = self._unit, self._of(Doubt.VENDOR)
        names = [name for name in self._missing if name not in vendors] or vendors
        span, them = _first_use(unit, names), "it" if len(names) == 1 else "them"
        if names == vendors:
            message = f"only a vendor's driver knows {listed(names)}, so the code that uses {them} was not checked"
            return Cause(span, f"{message}. Declare {them} in a file of `compile.prepend`")
        start = f"{listed(names)} {'is' if len(names) == 1 else 'are'} not defined"
        outcome = "was not checked" if ignored_errors or not shown else f"was checked only with a guess, {shown}"
        way_out = (
            f"Set {them} in `compile.flags` or `compile.prepend`" + f", or {_DUMP_ADVICE}" * unit.language.is_opencl
        )
        message = f"{start}, and no value was found in the host program, so the code that uses {them} {outcome}"
        settable = self._of(*NUMBERS, Doubt.TYPE, Doubt.SWITCH)
        flags = list(dict.fromkeys(flag for name in settable for flag in self._missing[name].flags))
        return Cause(span, f"{message}. {way_out}", (), setting_fix(unit, flags))

    def _note_on_error(self, error: CompileError) -> Cause:
        unit = self._unit
        span = unit.span_at(error.places[0])
        if _is_for_another_gpu(error):
            return Cause(span, f"the code that uses this GPU's assembly was not checked: {error.message}")
        if span.path == unit.path:
            way_out = f"Set the host's macros and files in `compile.flags` and `compile.prepend`, or {_DUMP_ADVICE}"
            return Cause(span, f"the file does not compile with what was found for it: {error.message}. {way_out}")
        where = f"{providers_of(unit).near.shown(span.path)}:{span.line}"
        where = "a declaration that the host prints" if span.path in unit.context.generated else where
        return Cause(unit.start, f"what depends on {where} was not checked, since it has an error: {error.message}")

    def _errors_to_ignore(self, guessed_code: Sequence[Span]) -> list[CompileError]:
        unit, ignored_errors = self._unit, list[CompileError]()
        errors = [error for error in errors_of(unit) if error.places]
        hit_error_directive = any(map(self._is_caused_by_macros, errors))
        for error in errors:
            span, name = unit.span_at(error.places[0]), unknown_name(error)
            is_in_doubt = hit_error_directive or any(each.touches(span) for each in guessed_code)
            # A declaration that did not compile leaves its name unknown.
            is_follow_on = ignored_errors and name and (is_in_doubt or name in defined_names(unit))
            is_follow_on = is_follow_on and name and (usage_in(unit).is_a_variable(name) or name in defined_names(unit))
            if (
                is_follow_on
                or not unit.is_subject(span.path)
                or self._may_be_from_context(error, span, is_in_doubt, hit_error_directive)
            ):
                ignored_errors.append(error)
        return ignored_errors

    def _is_caused_by_macros(self, error: CompileError) -> bool:
        """Whether the error is an `#error` that is reached because a macro is missing or was guessed."""
        unit = self._unit
        is_ours = bool(self._missing) or any(flag.startswith("-D") for flag in unit.context.flags)
        return is_error_directive(unit, error) and (is_ours or bool(open_switches(unit, error.places[0])))

    def _may_be_from_context(
        self, error: CompileError, span: Span, is_in_doubt: bool, hit_error_directive: bool
    ) -> bool:
        """Whether missing context may have caused the error. It cannot cause a typo or a forgotten semicolon."""
        unit, name, missing = self._unit, unknown_name(error), self._missing
        if name in missing or self._is_caused_by_macros(error) or _is_for_another_gpu(error):
            return True
        if any(place.path in self._unsure for place in error.places):
            return True
        is_open = bool(missing) or hit_error_directive or self._needed_a_switch
        if name and is_open and (name in defined_names(unit) or _is_in_a_variant(unit, error)):
            return True
        vendors = self._of(Doubt.VENDOR)
        if name and usage_in(unit).is_a_typo(name, [name]) and not vendors:
            return False
        if name and name.isupper() and missing and not usage_in(unit).is_a_variable(name):
            return True  # One more of the host's macros, for which the search had no budget left.
        if self._lost or hit_error_directive:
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
    """Whether the error is in, or comes from, a branch that a macro's value selects, as `#if WIDTH == 1` does."""
    for path, line, column in (place for place in error.places if unit.is_own(place.path)):
        tests = conditionals_of(own_code(unit, path)).tests_at(unit.files.text(path).byte_at(line, column))
        if any(sign in test for test in tests for sign in "=<>"):
            return True
    return False
