"""Makes a unit of each kernel program in a Python file's strings."""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.frontends.python.programs import Library, Program, PythonFile
from kernel_lsp.model.text import encode
from kernel_lsp.model.unchecked import Cause
from kernel_lsp.project.context import Context
from kernel_lsp.project.disk import Disk
from kernel_lsp.project.flags import read_flags
from kernel_lsp.project.installed import package_folders
from kernel_lsp.project.languages import Language, may_hold_kernels
from kernel_lsp.project.snapshot import Command, Snapshot

_OWN_HEADERS = {Library.PYOPENCL: "pyopencl/cl", Library.CUPY: "cupy/_core/include", Library.PYCUDA: "pycuda/cuda"}
_KERNEL = re.compile(r"(?:\b__global__|\b(?:__)?kernel)\s+void\s+\S+\s*\([^;]*\)\s*\{")


@stage
def python_file(host: Unit) -> PythonFile | None:
    """None if it names none of the libraries, as most Python does."""
    return PythonFile(host.source) if may_hold_kernels(host.snapshot.data) and not host.unreadable else None


def snapshot_for(host: Unit, program: Program) -> Snapshot:
    """It has the host's path, and lines of its own."""
    assert program.source
    language = Language.OPENCL if program.library is Library.PYOPENCL else Language.CUDA
    instances = "".join(f"\nauto *__klsp_named_{at} = &{each};" for at, each in enumerate(program.instances))
    command = Command(_flags(host, program), states_language=True)
    return replace(
        host.snapshot,
        data=encode(program.source.text + instances),
        language=language,
        command=command,
        launches=program.launches,
    )


def unit_for(host: Unit, program: Program) -> Unit:
    from kernel_lsp.context.needs import errors_of  # The server imports this module, and no native code.
    from kernel_lsp.context.opening import configured

    assert program.source
    context = Context(is_for_kernels=True)
    unit = configured(Unit(snapshot_for(host, program), replace(host.state, interactive=False), context))
    errors = errors_of(unit)
    if errors and (program.source.blanks or program.has_unknown_options):
        what = "its blanks" if program.source.blanks else "its build options"
        message = (
            f"this program does not compile without {what}, which only a run can tell, and was not checked in full"
        )
        place = next((place for place in errors[0].places if place.path == unit.path), None)
        cause = Cause(unit.span_at(place) if place else unit.start, f"{message}: {errors[0].message}")
        unit.context = replace(unit.context, ignored_errors=frozenset(errors), skipped=(cause,))
    return unit


def _flags(host: Unit, program: Program) -> tuple[str, ...]:
    """The options pass the same allow-list as a build's."""
    folders = (
        package_folders(host.snapshot.root, _OWN_HEADERS[program.library]) if program.library in _OWN_HEADERS else ()
    )
    words = [*host.settings.compile_flags, *program.options, *(f"-I{each}" for each in folders)]
    return tuple(read_flags(words, os.path.dirname(host.path), Disk()).kept)


def unread_kernels(host: Unit) -> Iterator[Cause]:
    """A cause for each kernel string that is in no known program, if some program's text is unknown."""
    file = python_file(host)
    if file is None or all(each.source for each in file.programs):
        return
    read = {origin.start for each in file.programs if each.source for origin in each.source.origins}
    for start, end in file.string_extents():
        if (found := _KERNEL.search(host.source.text, start, end)) and found.start() not in read:
            message = "this kernel was not checked, since its text is put together in a way that only a run can tell"
            yield Cause(host.source.span(found.start(), found.start() + len(found[0].split()[0])), message)
