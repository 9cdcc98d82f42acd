"""Finds the context of a C, C++, CUDA or HIP file: its language, its includer, its folders and the build's macros."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from kernel_lsp.compilation.kernels import declared_kernels
from kernel_lsp.compilation.reduction import lacks_a_header, without_libraries
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context.conditions import Macros, macro_of
from kernel_lsp.context.declared import declared_in
from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.context.reach import reaches
from kernel_lsp.context.switched_off import WORDS, hidden_annotations, own_texts
from kernel_lsp.context.trial import amended, listed, noted
from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.c.lexer import code_of
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.frontends.clang.ast import Diagnostic
from kernel_lsp.frontends.clang.driver import absent_header
from kernel_lsp.model.report import Certainty
from kernel_lsp.model.unchecked import Cause
from kernel_lsp.project.languages import Language, is_header
from kernel_lsp.project.proteus import Plugin

_MOST_STEPS = 6
_MOST_TRIALS = 2
_MOST_FOLLOWED = 400
_SIGNS_OF_DEVICE_CODE = (b"__global__", b"__device__", b"__shared__", b"__syncthreads", b"threadIdx")
_DEVICE_CODE = re.compile(rb"\b__(?:global|device)__\b")
_DEVICE_TEMPLATE = re.compile(rb"\btemplate\s*<[^;{}]{0,1000}\b__(?:global|device)__\b")
_DEFINITION = rb"(?:define\s+|struct\s+|class\s+|using\s+|typedef[^;]{1,200}\s)NAME\b|\w\s+NAME\s*\([^;{}]*\)\s*\{"
_SINCE_CXX_20 = re.compile(
    r"'(?:concept|requires|consteval|constinit|char8_t)'|'auto' not allowed in function prototype"
    r"|'(?:ranges|views|span|numbers|bit_cast|same_as|integral|floating_point|remove_cvref_t|ssize)' in namespace 'std'"
)
_UNKNOWN = re.compile(r"(?:use of undeclared identifier|unknown type name|no template named) '(\w+)'")


def infer_configuration(unit: Unit, near: Neighbours) -> Unit:
    words = (*WORDS, *_SIGNS_OF_DEVICE_CODE)
    if not (unit.language.is_gpu or reaches(unit, words)):
        return unit
    unit = _in_its_language(unit, near)
    unit = _with_named_guards(unit, near, own_texts(unit, ()))
    unit = _with_project_folders(unit, near)
    if b'"jit"' in unit.snapshot.data and not unit.context.steps:
        unit.begin_compiling(*unit.sides)
    if lacks_a_header(unit):
        unit = without_libraries(unit)
    # Device code needs a compile anyway, and then no parse if that goes well.
    if unit.language.is_gpu and not reaches(unit, WORDS) and not unit.as_written(Side.DEVICE).errors:
        return _where_instantiated(unit, near) or unit
    for _ in range(_MOST_STEPS):
        better = _with_folders(unit, near) or _in_a_later_standard(unit) or next(_improvements(unit, near), None)
        if better is None:
            break
        unit = better
    unit = _with_named_guards(unit, near, own_texts(unit, unit.ast.includes if unit.ast else ()))
    if unit.context.guess:
        note = f"nothing includes this file, so it was checked only with a guess, {unit.context.guess}"
        noted(unit, Cause(unit.start, f"{note}. Include what it needs, or name that in `compile.prepend`"))
    return _where_instantiated(unit, near) or unit


def _has_no_command(unit: Unit) -> bool:
    return unit.snapshot.command.plugin is Plugin.UNKNOWN


def _language_by_text(near: Neighbours, path: str, language: Language) -> Language:
    """hipcc and nvcc compile `.cpp` and `.cu` files as their own, which only the text then shows."""
    data = near.data(path)
    code = code_of(data) if b"__global__" in data or b"__device__" in data else b""
    is_device_code = _DEVICE_CODE.search(code) and not re.search(rb"define\s+__(?:global|device)__", code)
    if language is Language.CPP and not is_device_code:
        return language
    if language in (Language.CPP, Language.CUDA):
        beside = (os.path.join(os.path.dirname(path), each.name) for each in includes_of(data) if each.is_quoted)
        names = [each.name for text in (data, *map(near.data, beside)) for each in includes_of(text)]
        is_hip = any(name.startswith("hip/") for name in names) and not any(name.startswith("cuda") for name in names)
        return Language.HIP if is_hip else Language.CUDA
    return language


def _in_its_language(unit: Unit, near: Neighbours) -> Unit:
    """A file that also compiles for the host alone, by its macros, is left as it is."""
    if unit.snapshot.command.states_language:
        return unit
    language = _language_by_text(near, unit.path, unit.language)
    if language is unit.language or (not unit.language.is_gpu and re.search(rb"__(CUDA|HIP)CC__", unit.snapshot.data)):
        return unit
    if not unit.language.is_gpu and _may_be_guarded(unit.snapshot.data) and not _errors(unit):
        return unit
    return amended(unit, f"its text shows that it is {language.name}", language=language)


def _may_be_guarded(data: bytes) -> bool:
    """Whether the first device code stands in a conditional."""
    before = _DEVICE_CODE.split(code_of(data), maxsplit=1)[0]
    return len(re.findall(rb"#\s*if", before)) > len(re.findall(rb"#\s*endif", before))


def _with_named_guards(unit: Unit, near: Neighbours, texts: dict[str, bytes]) -> Unit:
    """With no compile command, the configuration that the build files name for Proteus is the file's own."""
    hidden = hidden_annotations(unit, texts) if _has_no_command(unit) else []
    if not hidden:
        return unit
    declared = declared_in(near, near.build_files)
    given = Macros(unit.snapshot.command.flags, ()).given
    for flags in dict.fromkeys(each.flags for each in hidden):
        if all(flag[1] == "D" and macro_of(flag) in declared.keys() - given.keys() for flag in flags):
            step = f"{near.shown(declared[macro_of(flags[0])].path)} names {listed(flags)}, which guards annotations"
            return amended(unit, step, flags)
    return unit


def _errors(unit: Unit) -> list[Diagnostic]:
    found = unit.ast.diagnostics if unit.ast else []
    return [each for each in found if each.is_error and unit.is_own(each.path)]


def _lost(unit: Unit) -> list[tuple[str, str]]:
    """Each header that was not found, with the file that wants it."""
    return [(name, each.path) for each in _errors(unit) if (name := absent_header(each.message))]


def _with_folders(unit: Unit, near: Neighbours) -> Unit | None:
    folders = dict.fromkeys(filter(None, (near.folder_for(*each) for each in _lost(unit))))
    # After the system's, so that a project's `string.h` or `math.h` hides nothing.
    new = [folder for folder in folders if folder not in unit.context.flags]
    flags = [word for folder in new for word in ("-idirafter", folder)]
    return amended(unit, f"its headers were found in {listed(map(near.shown, new))}", flags) if new else None


def _with_project_folders(unit: Unit, near: Neighbours) -> Unit:
    for _ in range(_MOST_STEPS):
        wanted = (*unit.includes.missing, *unit.includes.partial)
        found = (near.folder_for(each.lookup.name, each.includer) for each in wanted)
        if not (new := [folder for folder in dict.fromkeys(filter(None, found)) if folder not in unit.context.flags]):
            break
        flags = [word for folder in new for word in ("-idirafter", folder)]
        unit = amended(unit, f"its headers were found in {listed(map(near.shown, new))}", flags)
    return unit


def _in_a_later_standard(unit: Unit) -> Unit | None:
    flags = unit.snapshot.command.flags
    if unit.language is Language.C or any(flag.startswith(("-std=", "--std")) for flag in flags):
        return None
    if not any(_SINCE_CXX_20.search(each.message) for each in _errors(unit)):
        return None
    trial = amended(unit, "it is written in C++20", ["-std=gnu++20"])
    return trial if len(_errors(trial)) < len(_errors(unit)) else None


def _unknown(unit: Unit) -> list[str]:
    return list(dict.fromkeys(found[1] for each in _errors(unit) if (found := _UNKNOWN.match(each.message))))


def _is_half_typed(unit: Unit, name: str) -> bool:
    """A small name that the file has once, at the end of a line."""
    ends = re.findall(rb"\b%b\b([ \t]*[\r\n])?" % name.encode(), code_of(unit.snapshot.data))
    return len(ends) == 1 and bool(ends[0]) and not name.isupper()


def _badness(unit: Unit) -> int:
    """Errors elsewhere are the includer's own affair."""
    return sum(each.path == unit.path or not unit.context.includer for each in _errors(unit))


def _improvements(unit: Unit, near: Neighbours) -> Iterator[Unit]:
    names = _unknown(unit)
    is_bare_fragment = unit.path.endswith(".inc") and _errors(unit)
    if not (is_bare_fragment or any(not _is_half_typed(unit, name) for name in names)):
        return
    for way in (_in_includer, _with_build_macros, _after_sibling_header):
        for trial in islice(way(unit, near, names), _MOST_TRIALS):
            if _badness(trial) < _badness(unit) and trial.ast and (not trial.context.includer or _reads_it(trial)):
                yield trial


def _reads_it(trial: Unit) -> bool:
    return trial.ast is not None and trial.path in trial.ast.includes


def _in_includer(unit: Unit, near: Neighbours, _names: list[str]) -> Iterator[Unit]:
    """A file with an entry in the compilation database is compiled by itself."""
    if unit.context.includer or unit.snapshot.command.plugin is Plugin.ABSENT:
        return
    if not is_header(unit.path) and includes_of(unit.snapshot.data):
        return
    waiting, seen = [unit.path], {unit.path}
    while waiting and len(seen) < _MOST_FOLLOWED:
        for path, _ in near.includers(waiting.pop(0)):
            language = near.language(path)
            if path in seen:
                continue
            seen.add(path)
            if language is None or is_header(path):
                waiting.append(path)
            elif language.is_c_family:
                stated = unit.snapshot.command.states_language and unit.language.is_gpu
                language = unit.language if stated else _language_by_text(near, path, language)
                trial = amended(
                    unit,
                    f"it is checked inside {near.shown(path)}",
                    language=language,
                    includer=path,
                    reduced={},
                    absent=(),
                    skipped=(),
                )
                trial = _with_project_folders(trial, near)
                yield without_libraries(trial) if lacks_a_header(trial) else trial


def _where_instantiated(unit: Unit, near: Neighbours) -> Unit | None:
    """A header's templates are best checked with the arguments that the project gives them."""
    data = unit.snapshot.data
    if not is_header(unit.path) or any(word in data for word in WORDS) or not _DEVICE_TEMPLATE.search(code_of(data)):
        return None
    trials = filter(_reads_it, islice(_in_includer(unit, near, []), _MOST_TRIALS))
    return next((trial for trial in trials if not _errors(trial)), None)


def as_device_code(unit: Unit, near: Neighbours) -> Iterator[Unit]:
    """For a file that is checked as C++, and has kernels for the builds that compile it as CUDA or HIP."""
    if unit.language is Language.CPP and b"__global__" in unit.snapshot.data and (kernels := declared_kernels(unit)):
        language = _language_by_text(near, unit.path, Language.CUDA)
        step, sites = f"its kernels are checked as {language.name}", tuple(each.span for each in kernels)
        other = amended(unit, step, language=language, is_for_kernels=True, sites=sites)
        other = _with_project_folders(other, near)
        yield without_libraries(other) if lacks_a_header(other) else other


def _with_build_macros(unit: Unit, near: Neighbours, names: list[str]) -> Iterator[Unit]:
    declared = declared_in(near, near.build_files) if any(name.isupper() for name in names) else {}
    if found := [declared[name] for name in names if name in declared and declared[name].value]:
        flags = [each.flag for each in found]
        yield amended(unit, f"{near.shown(found[0].path)} passes {listed(flags)}", flags)


def _after_sibling_header(unit: Unit, near: Neighbours, names: list[str]) -> Iterator[Unit]:
    """For a fragment that nothing includes."""
    if unit.context.includer or not names or (includes_of(unit.snapshot.data) and not is_header(unit.path)):
        return
    definition = re.compile(_DEFINITION.replace(b"NAME", names[0].encode()))
    beside = [path for path in near.paths if os.path.dirname(path) == os.path.dirname(unit.path) and is_header(path)]
    for path in near.mentioning(names[0], beside):
        if path not in unit.context.flags and definition.search(code_of(near.data(path))):
            name = os.path.basename(path)
            changes = {"certainty": Certainty.GUESSED, "guess": f"`{name}` read first", "doubted": None}
            step = f"nothing includes it, so {name} is read first: a guess"
            yield amended(unit, step, ["-include", path], None, **changes)
