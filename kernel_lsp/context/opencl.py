"""Finds the context of an OpenCL file: its wrapper, its include folders, the files before it, the host's macros."""

import os
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context import absent, pasting
from kernel_lsp.context.absent import badness, errors_of, refusals_of, switches_of, wanted_by
from kernel_lsp.context.conditions import Macros
from kernel_lsp.context.declared import HostMacros
from kernel_lsp.context.guessing import Guesser
from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.context.templates import template_marker
from kernel_lsp.context.trial import VENDORS_EXTENSION, amended, listed, with_extensions
from kernel_lsp.context.wrappers import unwrapped
from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.c.lexer import blank
from kernel_lsp.frontends.clang.driver import absent_header
from kernel_lsp.model.report import Certainty
from kernel_lsp.model.span import Span
from kernel_lsp.model.unchecked import Cause
from kernel_lsp.project.languages import Language

_MOST_STEPS = 8
_MOST_TRIALS = 4
_SINCE_2_0 = re.compile(r"\b(?:__generic|generic|pipe)\b")
_CLASH = re.compile(r"(?:typedef )?redefinition|conflicting types")


def infer_configuration(unit: Unit, near: Neighbours) -> Unit:
    prepended = unit.settings.compile_prepend
    texts = {path: text for path in (unit.path, *prepended) if (text := unwrapped(unit.files.text(path).data))}
    if texts:
        unit = amended(unit, "the OpenCL was taken out of the string that wraps it", texts=texts)
    if marker := template_marker(unit):
        message = "nothing was checked: this is a template, which is not OpenCL until a tool has filled it in"
        return amended(unit, "", unreadable=Cause(marker, message))
    return Search(unit, near, is_wrapped=unit.path in texts).run()


class Search:
    def __init__(self, unit: Unit, near: Neighbours, *, is_wrapped: bool = False) -> None:
        self.unit = unit
        self._near = near
        self._is_wrapped = is_wrapped
        self._macros = HostMacros(unit.path, near)
        self._lost: dict[str, Span] = {}
        self._definers: set[str] = set()
        self._tried: set[object] = set()

    def run(self) -> Unit:
        for _ in range(_MOST_STEPS):
            better = self._header() or (self._improved() if self._wants_context() else None)
            better = better or self._in_version_1_2()
            if better is None:
                break
            self.unit = better
        if errors_of(self.unit) or self._lost:
            return Guesser(self.unit, self._near, self._macros, self._lost).run()
        return self.unit

    def _wants_context(self) -> bool:
        return bool(wanted_by(self.unit) or refusals_of(self.unit) or (self._is_wrapped and errors_of(self.unit)))

    def _header(self) -> Unit | None:
        """Adds the folder of a header that is not found, or else goes on without the header."""
        unit = self.unit
        error = next((each for each in errors_of(unit) if each.places and absent_header(each.message)), None)
        if error is None:
            return None
        name, place = absent_header(error.message) or "", error.places[0]
        folder = self._near.folder_for(name, place.path)
        if folder and f"-I{folder}" not in unit.context.flags:
            return amended(unit, f"`{name}` was found in {self._near.shown(folder)}", [f"-I{folder}"])
        data = unit.texts.get(place.path) or unit.files.text(place.path).data
        if name in self._lost or not (includes := [each for each in includes_of(data) if each.name == name]):
            return None
        for _, _, start, end, *_ in includes:
            data = data[:start] + blank(data[start:end]) + data[end:]
        self._lost[name] = unit.files.text(place.path).span_of_line(place.line)
        texts = {**unit.context.texts, place.path: data}
        return amended(unit, f"`{name}` is nowhere in the project", texts=texts, certainty=Certainty.RECOVERED)

    def _improved(self) -> Unit | None:
        pasting_ways = [self._in_hosts_order, self._after_definer]
        if self.unit.context.pasted:
            pasting_ways.reverse()
        for way in (self._in_includer, self._after_prelude, *pasting_ways, self._with_host_macros, self._for_a_vendor):
            for trial in islice(way(), _MOST_TRIALS):
                key = trial.context.flags, trial.context.includer, trial.context.pasted
                is_new = key not in self._tried
                self._tried.add(key)
                if is_new and self._is_better(trial):
                    return trial
        return None

    def _is_better(self, trial: Unit) -> bool:
        """clang stops after a hundred errors, so one name that is found may bring several more to light."""
        before, after = (absent.unknown_names(errors_of(each)) for each in (self.unit, trial))
        clashes = (sum(bool(_CLASH.match(error.message)) for error in errors_of(each)) for each in (trial, self.unit))
        if next(clashes) > next(clashes):
            return False
        return badness(trial) < badness(self.unit) or bool(set(before) - set(after) and not badness(trial)[0])

    def _with_host_macros(self) -> Iterator[Unit]:
        unit = self.unit
        given = Macros(unit.snapshot.command.flags, ()).given
        for names in (wanted_by(unit), *([name] for name in switches_of(unit))):
            declared = (self._macros.get(name) for name in names if name not in given)
            if found := [each for each in declared if each and each.value]:
                flags = [each.flag for each in found]
                yield amended(unit, f"{self._near.shown(found[0].path)} passes {listed(flags)}", flags)

    def _in_version_1_2(self) -> Unit | None:
        """Drivers take that version unless the host asks for another. It has no generic address space."""
        unit = self.unit
        if unit.language is not Language.OPENCL or any(
            flag.startswith("-cl-std") for flag in unit.snapshot.command.flags
        ):
            return None
        places = (place for error in errors_of(unit) for place in error.places[:1])
        texts = (
            *(error.message for error in errors_of(unit)),
            *(unit.files.text(at.path).line(at.line) for at in places),
        )
        if not any(map(_SINCE_2_0.search, texts)):
            return None
        trial = amended(unit, "it is written for OpenCL C 1.2, which drivers take by default", ["-cl-std=CL1.2"])
        return trial if set(errors_of(trial)) < set(errors_of(unit)) else None

    def _for_a_vendor(self) -> Iterator[Unit]:
        """A file that only compiles where one has a vendor's extension is meant for that vendor's driver."""
        for name in filter(VENDORS_EXTENSION.fullmatch, switches_of(self.unit)):
            trial = amended(self.unit, f"it only compiles with a vendor's extension, such as `{name}`", [f"-D{name}"])
            yield with_extensions(trial, [name])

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
        for path in pasting.definers(near, wanted_by(unit)):
            if path in taken or pasting.has_kernels(near, path):
                continue
            self._definers.add(path)
            step = f"{near.shown(path)} is read first, since it defines names that the file uses"
            yield self._pasted(step, (path, *unit.context.pasted))
            if unit.context.pasted:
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
