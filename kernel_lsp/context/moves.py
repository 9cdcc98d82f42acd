"""The ways in which a project can meet a file's needs, the most trustworthy first."""

import os
from collections.abc import Iterator
from itertools import islice

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context import guesses, switches
from kernel_lsp.context.choices import Choice, Choices, Doubt, folder_flags
from kernel_lsp.context.definitions import Definition
from kernel_lsp.context.language import language_by_text
from kernel_lsp.context.needs import Kind, Need, names_needed, needs_of, own_codes
from kernel_lsp.context.outline import OPERATOR, declarations_in, definitions_in
from kernel_lsp.context.providers import providers_of
from kernel_lsp.context.trial import listed
from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.project.languages import is_header
from kernel_lsp.project.proteus import Plugin

_MOST_OF_A_KIND = 3
_MOST_DEFINERS = 24
_MOST_FOLLOWED = 400

Options = dict[Need, list[Choice]]
"""One move: the first choice for each of these needs. The others are kept for a revision."""


def moves(unit: Unit, chosen: Choices) -> Iterator[Options]:
    needs = [need for need in needs_of(unit) if need not in chosen]
    if headers := [need for need in needs if need.kind is Kind.HEADER]:
        yield from _headers(unit, headers)
        return
    names = [need for need in needs if need.kind is Kind.NAME]
    is_a_part = any(need.kind is not Kind.STANDARD and need.name != OPERATOR for need in needs)
    yield from _standards(unit, needs) if unit.language.is_c_family else ()
    yield from ({Need(Kind.INCLUDER, ""): [each]} for each in (includers(unit) if is_a_part else ()))
    if names:
        yield from islice(_in_the_hosts_order(unit), _MOST_OF_A_KIND)
        yield _defined(unit, names, is_far=False)
        yield from islice(_after_a_definer(unit), 2 * _MOST_OF_A_KIND)
        yield _defined(unit, names, is_far=True)
    yield from _standards(unit, needs) if unit.language.is_opencl else ()
    if guesses.is_built_at_run_time(unit):
        yield from switches.moves(unit, needs)
        yield guesses.move(unit, names, lacks_more=any(each.doubt for each in chosen.values()))
    yield from islice(_after_a_sibling_header(unit), _MOST_OF_A_KIND) if names else ()


def _headers(unit: Unit, needs: list[Need]) -> Iterator[Options]:
    """Moves for the headers that the include walk missed, such as computed ones, and for those that do not exist."""
    near = providers_of(unit).near
    for need in needs:
        includer = needs_of(unit)[need].places[0].path
        if folder := near.folder_for(need.name, includer):
            yield {need: [Choice(f"`{need.name}` was found in {near.shown(folder)}", folder_flags(unit, folder))]}
        if unit.language.is_opencl:
            step = f"`{need.name}` was not found in the project"
            yield {Need(Kind.HEADER, f"{includer}: {need.name}"): [Choice(step, left_out=(need.name, includer))]}


def _standards(unit: Unit, needs: list[Need]) -> Iterator[Options]:
    is_given = any(flag.startswith(("-cl-std", "-std=", "--std")) for flag in unit.snapshot.command.flags)
    name = "for OpenCL C 1.2, which drivers take by default" if unit.language.is_opencl else "in C++20"
    for need in needs:
        if need.kind is Kind.STANDARD and not is_given:
            yield {need: [Choice(f"it is written {name}", (need.name,))]}


def includers(unit: Unit) -> Iterator[Choice]:
    """The nearest sources that include it. A file with an entry in the compilation database is compiled by itself."""
    near, is_opencl = providers_of(unit).near, unit.language.is_opencl
    if is_opencl:
        may_be_a_part = unit.path not in unit.context.texts and near.is_kernel_file(unit.path)
    else:
        may_be_a_part = is_header(unit.path) or not includes_of(unit.snapshot.data)
    if unit.context.includer or not may_be_a_part or (not is_opencl and unit.snapshot.command.plugin is Plugin.ABSENT):
        return
    yield from islice(_including(unit), _MOST_OF_A_KIND) if is_opencl else islice(_tests_last(unit), 2)


def _tests_last(unit: Unit) -> Iterator[Choice]:
    """A test brings its framework, which is slow to compile."""
    tests = []
    for each in _including(unit):
        if providers_of(unit).near.is_a_test(each.includer or ""):
            tests.append(each)
        else:
            yield each
    yield from tests


def _including(unit: Unit) -> Iterator[Choice]:
    near, is_opencl = providers_of(unit).near, unit.language.is_opencl
    waiting, seen = [unit.path], {unit.path}
    while waiting and len(seen) < _MOST_FOLLOWED:
        for path in (path for path, _ in near.includers(waiting.pop(0)) if path not in seen):
            seen.add(path)
            language, step = near.language(path), f"it is checked inside {near.shown(path)}"
            if is_opencl and near.is_kernel_file(path):
                if any(near.is_kernel_file(outer) and outer not in seen for outer, _ in near.includers(path)):
                    waiting.append(path)
                else:
                    yield Choice(step, includer=path)
            elif language is None or is_header(path):
                waiting.append(path)
            elif language.is_c_family and not is_opencl:
                is_stated = unit.snapshot.command.states_language and unit.language.is_gpu
                yield Choice(
                    step, includer=path, language=None if is_stated else language_by_text(near, path, language)
                )


def _undefined(unit: Unit) -> set[str]:
    """The needed names, less the file's own functions, which are unknown only because they did not compile."""
    functions = (each for code in own_codes(unit).values() for each in declarations_in(code) if each.code[-1:] == b"}")
    return set(names_needed(unit)) - {name for each in functions for name in each.names if name != OPERATOR}


def _pasted(unit: Unit, step: str, files: tuple[str, ...], flags: tuple[str, ...] = ()) -> Iterator[Options]:
    """Both orders of pasting. `files` go first if they define what an already pasted file needs."""
    needs = [need.name for need, error in needs_of(unit).items() if error.places[0].path in unit.context.pasted]
    is_first = bool(providers_of(unit).files_that_define(needs, files))
    for first in (is_first, not is_first) if unit.context.pasted else (True,):
        yield {Need(Kind.INCLUDER, " ".join(files)): [Choice(step, flags, pasted=files, is_pasted_first=first)]}


def _in_the_hosts_order(unit: Unit) -> Iterator[Options]:
    """Pastes the files that a host lists first. They may be separate programs, so one must define a needed name."""
    providers = providers_of(unit)
    near = providers.near
    for host, files, flags, _ in providers.orders() if unit.language.is_opencl else ():
        new = [path for path in files if path not in own_codes(unit)]
        if new and (flags or providers.files_that_define(_undefined(unit), new)):
            step = f"{near.shown(host)} puts {listed((*flags, *map(os.path.basename, files)))} before it"
            yield from _pasted(unit, step, tuple(new), flags)


def _after_a_definer(unit: Unit) -> Iterator[Options]:
    """Pastes a file that defines a needed name, if it has no kernel or a host lists it first."""
    providers = providers_of(unit)
    near = providers.near
    if unit.language.is_opencl:
        paths = [
            *near.shared_headers,
            *near.kernel_files,
            *(() if unit.path in unit.context.texts else near.beside(unit.path)),
        ]
    elif guesses.is_built_at_run_time(unit):
        paths = [path for path in near.paths if near.language(path) is unit.language and not is_header(path)]
        paths = [path for path in paths if not includes_of(near.data(path))]
    else:
        return
    named = {path for order in providers.orders() for path in order.files}
    found = providers.files_that_define(_undefined(unit), dict.fromkeys(paths))[:_MOST_DEFINERS]
    found = [each for each in found if each not in own_codes(unit)]
    found = [each for each in found if each in named or providers.has_only_helpers(each)]
    steps = {path: f"{near.shown(path)} is read first, since it defines names that the file uses" for path in found}
    for path in found:
        definers = providers.files_that_define(_undefined(unit) & definitions_in(near.unwrapped(path)).keys(), found)
        for move in _pasted(unit, steps[path], (path,)):
            for choices in move.values():
                first = choices[0]._replace(is_one_of_several=len(definers) > 1)
                choices[:] = [
                    first._replace(step=steps[each], pasted=(each,)) for each in dict.fromkeys((path, *definers))
                ]
            yield move


def _defined(unit: Unit, needs: list[Need], *, is_far: bool) -> Options:
    providers, options = providers_of(unit), Options()
    anchor = next((path for path in unit.context.pasted if path not in unit.context.generated), unit.path)
    for need in needs:
        if not guesses.is_built_at_run_time(unit):
            found = [] if is_far else providers.of_the_build(need.name)
        elif not is_far:
            found = providers.close(need.name)
        else:
            # Another kernel's size says nothing about this one's.
            found = [] if providers.close(need.name) else providers.far(need.name, anchor)
            found = [] if any(each.is_a_size for each in found) or not all(e.is_known for e in found[:1]) else found
        if choices := list(dict.fromkeys(_of_definitions(unit, found))):
            options[need] = choices
    return options


def _of_definitions(unit: Unit, definitions: list[Definition]) -> Iterator[Choice]:
    near = providers_of(unit).near
    for each in definitions:
        if each.is_known and each.declaration:
            yield Choice(f"{near.shown(each.path)} prints {{}}", declaration=each.declaration)
        elif each.is_known and each.flag.isascii() and each.flag.isprintable():
            others = (other for other in definitions if other.is_known and each.is_a_barrier > other.is_a_barrier)
            alternative = next((other.flag for other in others), "")
            yield Choice(f"{near.shown(each.path)} passes {{}}", (each.flag,), alternative=alternative)


def _after_a_sibling_header(unit: Unit) -> Iterator[Options]:
    """For a fragment of C or C++ that nothing includes."""
    providers, folder = providers_of(unit), os.path.dirname(unit.path)
    if unit.language.is_opencl or unit.context.includer:
        return
    if includes_of(unit.snapshot.data) and not is_header(unit.path):
        return
    beside = (path for path in providers.near.paths if os.path.dirname(path) == folder and is_header(path))
    for path in providers.files_that_define(set(names_needed(unit)) - {OPERATOR}, beside):
        step = f"nothing includes it, so {os.path.basename(path)} is read first: a guess"
        yield {Need(Kind.INCLUDER, path): [Choice(step, ("-include", path), doubt=Doubt.HEADER)]}
