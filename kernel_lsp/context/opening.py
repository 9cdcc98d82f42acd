"""From a snapshot to the units that are checked."""

from collections.abc import Iterator

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.context import cxx, opencl
from kernel_lsp.context.embedded import embedded_units
from kernel_lsp.context.neighbours import Neighbours, neighbours_of
from kernel_lsp.context.switched_off import switched_on
from kernel_lsp.project.snapshot import Snapshot


def open_unit(snapshot: Snapshot, state: WorkerState) -> Unit:
    """The file in the context that its project gives it."""
    unit = Unit(snapshot, state)
    if not (unit.readable and unit.language.is_source):
        return unit
    near = Neighbours(snapshot, unit.files)
    unit = opencl.infer_configuration(unit, near) if unit.language.is_opencl else cxx.infer_configuration(unit, near)
    unit.once(Neighbours, lambda: near)
    return unit


def further_units(unit: Unit) -> Iterator[Unit]:
    """What `unit` does not show of its file: code that is switched off, and kernels in strings."""
    if not (unit.readable and unit.language.is_source):
        return
    near = neighbours_of(unit)
    yield from switched_on(unit, near)
    if unit.language.is_c_family:
        for embedded in embedded_units(unit, near):
            yield embedded
            yield from switched_on(embedded, near)
