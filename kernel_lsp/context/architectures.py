"""Checks the device code that is built only for another GPU or only by nvcc, in as few extra compiles as possible.

The *candidates* are the compile command's other GPUs or, if it names none, one GPU of each generation. The preprocessor
tells which regions of the text each would add, and candidates are taken greedily. A GPU that the build names is worth a
compile for any device code or macro that it adds. One that we chose is worth it only for a kernel or a possible
barrier.
"""

import re
from collections.abc import Iterator
from dataclasses import replace

from kernel_lsp.compilation.kernels import DEVICE_WORDS, declaration_index, header_indexes, uses_in
from kernel_lsp.compilation.reduction import needs_reduction, without_libraries
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context.barrier_words import BARRIER_IN_ASSEMBLY, may_synchronize
from kernel_lsp.frontends.c.lexer import WORD, code_of
from kernel_lsp.frontends.c.uses import closure
from kernel_lsp.frontends.clang.gpu_arguments import architecture_macros, driver_arch
from kernel_lsp.frontends.clang.live_regions import Region, Skeletons
from kernel_lsp.model.span import Span
from kernel_lsp.model.unchecked import Cause
from kernel_lsp.project.flag_values import values
from kernel_lsp.project.languages import Language
from kernel_lsp.project.snapshot import SPIRV, Command

MOST_ARCHITECTURES = 3
# Among equals the first is chosen, so the most usual come first.
_GENERATIONS = ("sm_80", "sm_90", "sm_86", "sm_89", "sm_75", "sm_70", "sm_100", "sm_120", "sm_90a", "sm_61", "sm_52")
_ARCHITECTURE_MACRO = re.compile(rb"__CUDA_ARCH_|__NVCC__|__(?:gfx|GFX)\d")


def other_architectures(unit: Unit) -> Iterator[Unit | Cause]:
    """The file for each further GPU, and a cause for code that none of them could show."""
    candidates = _candidates(unit) if unit.language.is_gpu else []
    paths = (unit.main, unit.path, *unit.includes.headers) if candidates else ()
    texts = {path: unit.written_text(path) for path in paths}
    if not any(map(_ARCHITECTURE_MACRO.search, texts.values())):
        return
    skeletons = Skeletons(unit.main, texts)
    shown = skeletons.live(_flags(unit, unit.snapshot.command))
    added = {command: skeletons.live(_flags(unit, command)) - shown for command in candidates}
    sites = {region: site for region in set().union(*added.values()) if (site := _site(unit, region, texts))}
    for tried in range(len(candidates)):
        command = max(added, key=lambda each: len(added[each] & sites.keys()))
        spans = tuple(sites.pop(region) for region in sorted(added[command] & sites.keys()))
        if not spans:
            return
        name = _name(unit, command)
        if tried >= MOST_ARCHITECTURES:
            reason = f"only {MOST_ARCHITECTURES} further architectures are tried"
        elif not (reason := _new_error(unit, other := _built_by(unit, command, spans))):
            yield other
            continue
        for span in spans:
            yield Cause(span, f"this code is only built for {name}, and was not checked: {reason}")


def _candidates(unit: Unit) -> list[Command]:
    command = unit.snapshot.command
    by_nvcc = command.by_nvcc
    if unit.language is Language.CUDA and by_nvcc is None:
        by_nvcc = True
    if command.gpu_arch:
        archs = [arch for arch in (command.gpu_arch, *command.other_archs) if arch != SPIRV]
    else:
        archs = list(_GENERATIONS) if unit.language is Language.CUDA else []
    named = archs if command.gpu_arch else []
    return [
        replace(command, gpu_arch=arch, other_archs=tuple(each for each in named if each != arch), by_nvcc=by_nvcc)
        for arch in archs
    ]


def _name(unit: Unit, command: Command) -> str:
    return driver_arch(unit.language, command.gpu_arch) + (" by nvcc" if command.by_nvcc else "")


def _flags(unit: Unit, command: Command) -> list[str]:
    invocation, given = unit.invocation(unit.sides[-1]), (*command.flags, *command.device_flags)
    return [
        *architecture_macros(unit.language, command),
        *(flag for flag in given if flag.startswith(("-D", "-U"))),
        *(f"-I{folder}" for folder in invocation.search_path if folder not in invocation.system_folders),
        *(word for path in values(given, "-include") if path in unit.includes.headers for word in ("-include", path)),
    ]


def _site(unit: Unit, region: Region, texts: dict[str, bytes]) -> Span | None:
    """The first word that makes the region worth a compile. In a header, only for a GPU that the build names."""
    is_named = bool(unit.snapshot.command.gpu_arch)
    if region.path != unit.path and not (is_named and unit.is_subject(region.path)):
        return None
    uses, source = uses_in(unit), unit.files.text(region.path)
    index = declaration_index(unit) if region.path == unit.path else header_indexes(unit)[region.path]
    has_barrier = BARRIER_IN_ASSEMBLY.search(texts[region.path], region.start, region.end)
    seen = set()
    for word in WORD.finditer(code_of(texts[region.path]), region.start, region.end):
        _, holder = index.at_offset(word.start())
        if (word[0], holder) in seen:
            continue
        seen.add((word[0], holder))
        words = uses.macros.expanded(frozenset([word[0]]))
        on_device = not DEVICE_WORDS.isdisjoint(uses.words(holder))
        is_here = region.path == unit.path
        is_worth = b"__global__" in words or (is_named and is_here and (on_device or word[0] == b"define"))
        if not is_worth and (on_device or is_here):
            reached = closure(uses.definers(words - holder.names), uses.used_by) if on_device else ()
            is_worth = bool(has_barrier) or may_synchronize(words.union(*map(uses.words, reached)))
        if is_worth:
            return source.span_of_bytes(word.start(), word.end())
    return None


def _built_by(unit: Unit, command: Command, sites: tuple[Span, ...]) -> Unit:
    steps = (*unit.context.steps, f"some of it is only built for {_name(unit, command)}")
    context = replace(unit.context, steps=steps, is_for_kernels=True, sites=sites)
    other = Unit(replace(unit.snapshot, command=command), unit.state, context, origin=unit)
    return without_libraries(other) if needs_reduction(other) else other


def _new_error(unit: Unit, other: Unit) -> str:
    side = unit.sides[-1]
    errors = other.as_written(side).errors
    known = set(unit.as_written(side).errors) if errors else set()
    return next((f"the file does not compile for it: {each.message}" for each in errors if each not in known), "")
