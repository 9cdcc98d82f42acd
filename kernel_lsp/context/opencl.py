"""Finds the context of an OpenCL file: its wrapper, its include folders, the files before it, the host's macros."""

import os
import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from kernel_lsp.context import absent, pasting
from kernel_lsp.context.conditions import Macros, conditionals_of
from kernel_lsp.context.declared import Declared, declared_in
from kernel_lsp.context.dependence import Dependence
from kernel_lsp.context.host_values import Kind
from kernel_lsp.context.lexing import blank, includes_of, words_of
from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.context.trial import amended, listed, setting_fix
from kernel_lsp.context.wrappers import unwrapped
from kernel_lsp.frontends.clang.driver import CompileError
from kernel_lsp.model.report import Certainty
from kernel_lsp.model.shortfalls import Obstacle
from kernel_lsp.model.span import Span
from kernel_lsp.unit import Unit

_MOST_STEPS = 8
_MOST_TRIALS = 4
_TYPE_NAME = re.compile(rb"\btypedef\b[^;{}]{1,200}?\b(\w+)\s*;")
_GUESSED_TYPES = ("float", "int", "")


def settle(unit: Unit, near: Neighbours) -> Unit:
    prepended = unit.settings.compile_prepend
    texts = {path: text for path in (unit.path, *prepended) if (text := unwrapped(unit.files.text(path).data))}
    if texts:
        unit = amended(unit, "the OpenCL was taken out of the string that wraps it", texts=texts)
    return Search(unit, near, is_wrapped=unit.path in texts).run()


def host_macros(unit: Unit, near: Neighbours) -> dict[str, Declared]:
    """Those of the files that name this one, then of its folder, then of the build."""
    beside = [path for path in near.paths if os.path.dirname(path) == os.path.dirname(unit.path)]
    hosts = [] if near.is_kernel_file(unit.path) else [unit.path]
    hosts += [*pasting.hosts_of(near, unit.path), *(path for path in beside if not near.is_kernel_file(path))]
    return declared_in(near, dict.fromkeys((*hosts, *near.build_files)))


def _errors(unit: Unit) -> tuple[CompileError, ...]:
    return unit.as_written().errors


def _badness(unit: Unit) -> tuple[int, int, int]:
    """A header that is not found ends the compile, and so hides all other errors."""
    errors = _errors(unit)
    lost = sum(bool(absent.absent_header(error.message)) for error in errors)
    return lost, len(absent.unknown_names(errors)), len(errors)


class Search:
    def __init__(self, unit: Unit, near: Neighbours, *, is_wrapped: bool = False) -> None:
        self.unit = unit
        self._near = near
        self._is_wrapped = is_wrapped
        self._lost: dict[str, Span] = {}
        self._definers: set[str] = set()
        self._tried: set[object] = set()

    @cached_property
    def _declared(self) -> dict[str, Declared]:
        return host_macros(self.unit, self._near)

    def run(self) -> Unit:
        for _ in range(_MOST_STEPS):
            better = self._header() or (self._improved() if self._wants_context() else None)
            if better is None:
                break
            self.unit = better
        if _errors(self.unit) or self._lost:
            self._give_up()
        return self.unit

    def _wanted(self) -> list[str]:
        return absent.unknown_names(each for each in _errors(self.unit) if not absent.is_half_typed(self.unit, each))

    def _wants_context(self) -> bool:
        return bool(self._wanted() or self._refusals() or (self._is_wrapped and _errors(self.unit)))

    def _refusals(self) -> list[CompileError]:
        """The `#error` lines that are reached because a macro is not given."""
        return [error for error in _errors(self.unit) if absent.asks_for_a_macro(self.unit, error)]

    def _header(self) -> Unit | None:
        """Adds the folder of a header that is not found, or else goes on without the header."""
        unit = self.unit
        error = next((each for each in _errors(unit) if each.places and absent.absent_header(each.message)), None)
        if error is None:
            return None
        name, place = absent.absent_header(error.message) or "", error.places[0]
        folder = self._near.folder_for(name, place.path)
        if folder and f"-I{folder}" not in unit.context.flags:
            return amended(unit, f"`{name}` was found in {self._near.shown(folder)}", [f"-I{folder}"])
        data = unit.texts.get(place.path) or unit.files.text(place.path).data
        if name in self._lost or not (includes := [each for each in includes_of(data) if each.name == name]):
            return None
        for _, _, start, end in includes:
            data = data[:start] + blank(data[start:end]) + data[end:]
        self._lost[name] = unit.files.text(place.path).span_of_line(place.line)
        texts = {**unit.context.texts, place.path: data}
        return amended(unit, f"`{name}` is nowhere in the project", texts=texts, certainty=Certainty.RECOVERED)

    def _improved(self) -> Unit | None:
        pasting_ways = [self._in_hosts_order, self._after_definer]
        if self.unit.context.pasted:
            pasting_ways.reverse()
        for way in (self._in_includer, self._after_prelude, *pasting_ways, self._with_host_macros):
            for trial in islice(way(), _MOST_TRIALS):
                key = trial.context.flags, trial.context.includer, trial.context.pasted
                is_new = key not in self._tried
                self._tried.add(key)
                if is_new and self._is_better(trial):
                    return trial
        return None

    def _is_better(self, trial: Unit) -> bool:
        """clang stops after a hundred errors, so one name that is found may bring several more to light."""
        before, after = (absent.unknown_names(_errors(each)) for each in (self.unit, trial))
        clashes = (sum("redefinition" in error.message for error in _errors(each)) for each in (trial, self.unit))
        if next(clashes) > next(clashes):
            return False
        return _badness(trial) < _badness(self.unit) or bool(set(before) - set(after) and not _badness(trial)[0])

    def _with_host_macros(self) -> Iterator[Unit]:
        unit, wanted = self.unit, self._wanted()
        given = Macros(unit.snapshot.command.flags, ()).given
        usable = {name: each for name, each in self._declared.items() if each.value and name not in given}
        choices = [
            [name for name in wanted if name in usable],
            *([name] for name in self._switches() if name in usable),
        ]
        for names in filter(None, choices):
            flags = [usable[name].flag for name in names]
            yield amended(unit, f"{self._near.shown(usable[names[0]].path)} passes {listed(flags)}", flags)

    def _in_includer(self) -> Iterator[Unit]:
        if self._is_wrapped or not self._near.is_kernel_file(self.unit.path):
            return
        for path, _ in self._near.includers(self.unit.main):
            if self._near.is_kernel_file(path):
                trial = amended(self.unit, f"it is checked inside {self._near.shown(path)}", includer=path)
                if self.unit.path in trial.as_written().includes:
                    yield trial

    def _after_definer(self) -> Iterator[Unit]:
        """A file with no kernel of its own is there to be pasted."""
        unit, near = self.unit, self._near
        taken = {unit.main, *absent.own_paths(unit)}
        path = pasting.definer(
            near, self._wanted(), lambda each: not (each in taken or pasting.has_kernels(near, each))
        )
        if path:
            self._definers.add(path)
            step = f"{near.shown(path)} is read first, since it defines names that the file uses"
            yield self._pasted(step, (path, *unit.context.pasted))
            yield self._pasted(step, (*unit.context.pasted, path))

    @cached_property
    def _orders(self) -> list[tuple[str, tuple[str, ...]]]:
        """The shortest first."""
        distinct = {files: host for host, files in reversed(list(pasting.orders(self._near, self.unit.path))) if files}
        return sorted(((host, files) for files, host in distinct.items()), key=lambda each: (len(each[1]), each[0]))

    def _in_hosts_order(self) -> Iterator[Unit]:
        first = [path for path in self.unit.context.pasted if path in self._definers]
        for host, files in self._orders:
            if set(files) <= set(self.unit.context.pasted):
                continue
            step = f"{self._near.shown(host)} puts {listed(map(os.path.basename, files))} before it"
            yield self._pasted(step, (*first, *files))

    def _after_prelude(self) -> Iterator[Unit]:
        for host, flags, files in () if self.unit.context.pasted else pasting.preludes(self._near, self.unit.path):
            step = f"{self._near.shown(host)} puts {listed((*flags, *map(os.path.basename, files)))} before it"
            yield self._pasted(step, files, flags)

    def _pasted(self, step: str, paths: Sequence[str], flags: Sequence[str] = ()) -> Unit:
        texts = {path: pasting.opencl_of(self._near, path) for path in paths} | dict(self.unit.context.texts)
        return amended(self.unit, step, flags, texts=texts, pasted=tuple(dict.fromkeys(paths)))

    def _missing(self) -> list[str]:
        """Names that the host is likely to define: they look like macros, or it is seen to pass them."""
        names = self._wanted()
        macros = {name for name in names if absent.looks_like_a_macro(name)}
        macros -= absent.mistyped(self.unit, names) if macros else set()
        return [name for name in names if name in macros or name in self._declared]

    def _guess(self) -> dict[str, str | None]:
        """Goes on with a value for each missing macro that can be given one."""
        guesses: dict[str, str | None] = {}
        for _ in range(_MOST_TRIALS):
            if switched := self._switched_on():
                guesses |= {flag[2:].partition("=")[0]: flag for flag in switched.context.flags[-1:]}
                self.unit = switched
            names = [name for name in self._missing() if name not in guesses]
            if not names:
                break
            code = b"\n".join(absent.own_code(self.unit, path) for path in absent.own_paths(self.unit))
            types = {name for name in names if absent.is_used_as_a_type(code, name)}
            plain = [name for name in names if name in types or not absent.is_called(code, name)]
            choices = [
                [f"-D{name}={kind if name in types else (self._kind(name) or Kind.INTEGER).value}" for name in plain]
                for kind in _GUESSED_TYPES[: None if types else 1]
            ]
            flags, self.unit = min(((each, amended(self.unit, "", each)) for each in choices), key=_badness_of_pair)
            guesses |= dict.fromkeys(names) | dict(zip(plain, flags, strict=True))
        return guesses

    def _kind(self, name: str) -> Kind | None:
        return self._declared[name].kind if name in self._declared else None

    def _switched_on(self) -> Unit | None:
        """With the switch under which the file itself defines what it lacks, or does not refuse to compile."""
        trials = (amended(self.unit, "", [f"-D{name}"]) for name in self._switches()[:_MOST_TRIALS])
        return next((trial for trial in trials if _badness(trial) < _badness(self.unit)), None)

    def _switches(self) -> list[str]:
        """None for any other error, which a switch would only hide."""
        unit, wanted = self.unit, set(self._wanted())
        codes = [absent.own_code(unit, path) for path in absent.own_paths(unit)]
        defined = {name for code in codes for name, _, _ in conditionals_of(code).definitions}
        defined |= {name.decode() for code in codes for name in _TYPE_NAME.findall(code)}
        if not (self._refusals() or wanted & defined):
            return []
        macros = Macros(unit.snapshot.command.flags, codes)
        tested = (name for code in codes for name in conditionals_of(code).tested)
        return [name for name in tested if macros.value(name) is None and name not in wanted]

    def _give_up(self) -> None:
        """What is still missing becomes one note, and the errors that it may have caused are excused."""
        first = {absent.unknown_name(error): error for error in reversed(_errors(self.unit))}
        guesses = self._guess() if self._wanted() or self._refusals() else {}
        unit = self.unit
        dependence = Dependence(unit) if guesses else None
        doubted = dependence.on(guesses) if dependence else ()
        refusals = self._refusals()
        excused = [error for error in _errors(unit) if error in refusals or self._is_excused(error, guesses, doubted)]
        # A library may lack a built-in that only another value leads to.
        if dependence and not (excused or unit.settings.builtins_libraries):
            numbers = [name for name in guesses if self._kind(name) and guesses[name]]
            doubted = (*dependence.on_the_value(numbers), *dependence.on(guesses.keys() - numbers))
            if not doubted and len(numbers) == len(guesses):
                host = self._near.shown(self._declared[numbers[0]].path)
                step = f"{host} works out {listed(numbers)} when it runs, and no result depends on the value"
                unit.context, guesses = replace(unit.context, steps=(*unit.context.steps, step)), {}
        flags = [flag for flag in guesses.values() if flag]
        earlier = unit.context.doubted
        all_doubted = None if earlier is None else (*earlier, *doubted)
        unit.context = replace(unit.context, excused=unit.context.excused.union(excused), doubted=all_doubted)
        if flags:
            steps = (*unit.context.steps, f"{listed(flags)}: a guess, since nothing in the project gives a value")
            unit.context = replace(unit.context, certainty=Certainty.GUESSED, guess=listed(flags), steps=steps)
        for name, span in self._lost.items():
            way_out = "Name its folder in `compile.flags`"
            unit.skip(span, f"`{name}` was not found, so the code that needs it was not checked. {way_out}")
        if guesses:
            places = [place for name in guesses if name in first for place in first[name].places[:1]]
            span = next((unit.span_at(place) for place in places if place.path == unit.path), unit.start)
            unit.shortfalls.gaps.append(Obstacle(span, _note(guesses, bool(excused)), (), setting_fix(unit, flags)))
        elif excused and not self._lost:
            unit.skip(*self._blame(excused[0]))

    def _blame(self, error: CompileError) -> tuple[Span, str]:
        span = self.unit.span_at(error.places[0])
        if span.path != self.unit.path:
            where = f"{self._near.shown(span.path)}:{span.line}"
            return self.unit.start, f"what depends on {where} was not checked, since it has an error: {error.message}"
        return span, f"the file refuses these macros, so set the host's in `compile.flags`: {error.message}"

    def _is_excused(self, error: CompileError, guesses: dict[str, str | None], doubted: Sequence[Span]) -> bool:
        unit, name = self.unit, absent.unknown_name(error)
        if not error.places:
            return False
        span = unit.span_at(error.places[0])
        if span.path in unit.context.pasted or (unit.context.includer and span.path != unit.path):
            return True
        if name and name not in guesses and absent.mistyped(unit, [name]):
            return False
        if self._lost:
            return not error.message.startswith("expected ';' at end") or bool(self._wanted())
        on_its_line = words_of(unit.files.text(span.path).line(span.line).encode("ascii", "ignore"))
        is_plain_mistake = name or error.message.startswith("expected ';'")
        if is_plain_mistake and all(guesses.values()) and (name or on_its_line.isdisjoint(guesses)):
            return False
        return any(each.touches(span) for each in doubted)


def _badness_of_pair(pair: tuple[list[str], Unit]) -> tuple[int, int, int]:
    return _badness(pair[1])


def _note(guesses: dict[str, str | None], has_errors: bool) -> str:
    one = len(guesses) == 1
    start = f"{listed(guesses)} {'is' if one else 'are'} not defined, and no value was found in the host program"
    flags = listed(flag for flag in guesses.values() if flag)
    outcome = "was not checked" if has_errors or not flags else f"was checked only with a guess, {flags}"
    them = "it" if one else "them"
    return f"{start}, so the code that uses {them} {outcome}. Set {them} in `compile.flags` or `compile.prepend`"
