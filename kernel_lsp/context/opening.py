"""From a snapshot to the units that are checked. What the text alone tells comes before any compile."""

import re
from collections.abc import Iterator

from kernel_lsp.compilation.kernels import declared_kernels
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.context.architectures import other_architectures
from kernel_lsp.context.choices import applied, with_project_folders
from kernel_lsp.context.dumps import with_its_dump
from kernel_lsp.context.embedded import embedded_units
from kernel_lsp.context.inference import inferred
from kernel_lsp.context.language import in_its_dialect, in_its_language, language_by_text
from kernel_lsp.context.moves import includers
from kernel_lsp.context.needs import errors_of
from kernel_lsp.context.neighbours import neighbours_of
from kernel_lsp.context.reach import WORDS, reaches
from kernel_lsp.context.search import reads_the_file
from kernel_lsp.context.switched_off import is_waiting_for_a_macro, switched_on, with_named_guards
from kernel_lsp.context.switches import with_demanded_macros
from kernel_lsp.context.templates import template_marker
from kernel_lsp.context.trial import amended
from kernel_lsp.context.wrappers import unwrapped
from kernel_lsp.frontends.c.lexer import code_of
from kernel_lsp.model.unchecked import Cause
from kernel_lsp.project.languages import Language, is_header
from kernel_lsp.project.snapshot import Snapshot

_SIGNS_OF_DEVICE_CODE = (b"__global__", b"__device__", b"__shared__", b"__syncthreads", b"threadIdx")
_DEVICE_TEMPLATE = re.compile(rb"\btemplate\s*<[^;{}]{0,1000}\b__(?:global|device)__\b")


def open_unit(snapshot: Snapshot, state: WorkerState) -> Unit:
    return configured(Unit(snapshot, state))


def configured(unit: Unit) -> Unit:
    """The file with what its project gives it."""
    if unit.unreadable or not unit.language.is_source:
        return unit
    if unit.language.is_c_family:
        unit = in_its_dialect(unit, neighbours_of(unit))
    return _as_opencl(unit) if unit.language.is_opencl else _as_c_family(unit)


def _as_opencl(unit: Unit) -> Unit:
    prepended = unit.settings.compile_prepend
    texts = {path: text for path in (unit.path, *prepended) if (text := unwrapped(unit.files.text(path).data))}
    if texts:
        unit = amended(
            unit, "the OpenCL was taken out of the string that wraps it", texts={**unit.context.texts, **texts}
        )
    unit = with_its_dump(unit)
    if marker := template_marker(unit):
        message = "nothing was checked: this is a template, which is not OpenCL until a tool has filled it in"
        return amended(unit, "", unreadable=Cause(marker, message))
    return inferred(_where_switched_on(unit) or unit)


def _where_switched_on(unit: Unit) -> Unit | None:
    """A file of helpers may compile alone only because the macros of its includer would switch them on."""
    if declared_kernels(unit) or not is_waiting_for_a_macro(unit):
        return None
    return next(filter(reads_the_file, (applied(unit, [each]) for each in includers(unit))), None)


def _as_c_family(unit: Unit) -> Unit:
    if not (unit.language.is_gpu or reaches(unit, (*WORDS, *_SIGNS_OF_DEVICE_CODE))):
        return unit
    base = with_named_guards(with_demanded_macros(with_project_folders(in_its_language(unit, neighbours_of(unit)))))
    if b'"jit"' in base.snapshot.data and not base.context.steps:
        base.begin_compiling(*base.sides)
    unit = _where_instantiated(base) or inferred(base)
    return with_named_guards(unit) if unit.context.includer else unit


def _where_instantiated(unit: Unit) -> Unit | None:
    """A header's templates are best checked with the arguments that the project gives them."""
    data = unit.snapshot.data
    if not is_header(unit.path) or any(word in data for word in WORDS) or not _DEVICE_TEMPLATE.search(code_of(data)):
        return None
    trials = (applied(unit, [each]) for each in includers(unit))
    return next((trial for trial in trials if reads_the_file(trial) and not errors_of(trial)), None)


def _as_device_code(unit: Unit) -> Iterator[Unit]:
    """For a file that is checked as C++, and has kernels for the builds that compile it as CUDA or HIP."""
    if unit.language is Language.CPP and b"__global__" in unit.snapshot.data and (kernels := declared_kernels(unit)):
        language = language_by_text(neighbours_of(unit), unit.path, Language.CUDA)
        step, sites = f"its kernels are checked as {language.name}", tuple(each.span for each in kernels)
        yield applied(amended(unit, step, language=language, is_for_kernels=True, sites=sites), ())


def further_units(unit: Unit) -> Iterator[Unit | Cause]:
    """The file's other configurations, and a cause for each piece of code that none of them can check."""
    yield from switched_on(unit)
    if unit.language.is_c_family:
        yield from other_architectures(unit)
        yield from _as_device_code(unit)
        for embedded in embedded_units(unit):
            yield embedded
            if isinstance(embedded, Unit):
                yield from switched_on(embedded)
