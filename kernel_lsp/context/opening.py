"""From a snapshot to the units that are checked."""

from collections.abc import Iterator

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.context import cxx, opencl
from kernel_lsp.context.architectures import other_architectures
from kernel_lsp.context.embedded import embedded_units
from kernel_lsp.context.neighbours import neighbours_of
from kernel_lsp.context.switched_off import switched_on
from kernel_lsp.model.unchecked import Cause
from kernel_lsp.project.snapshot import Snapshot


def open_unit(snapshot: Snapshot, state: WorkerState) -> Unit:
    return configured(Unit(snapshot, state))


def configured(unit: Unit) -> Unit:
    """The file with what its project gives it."""
    if unit.unreadable or not unit.language.is_source:
        return unit
    infer = opencl.infer_configuration if unit.language.is_opencl else cxx.infer_configuration
    return infer(unit, neighbours_of(unit))


def further_units(unit: Unit) -> Iterator[Unit | Cause]:
    """What `unit` does not show: switched-off code and kernels in strings. A cause stands for what cannot be shown."""
    near = neighbours_of(unit)
    yield from switched_on(unit, near)
    if unit.language.is_c_family:
        yield from other_architectures(unit)
        yield from cxx.as_device_code(unit, near)
        for embedded in embedded_units(unit, near):
            yield embedded
            if isinstance(embedded, Unit):
                yield from switched_on(embedded, near)
