"""Adds to a file's report what its other configurations and its kernels in strings show."""

from collections.abc import Iterable, Sequence
from dataclasses import replace

from kernel_lsp.areas.builtin.table import BuiltinTable
from kernel_lsp.areas.general.table import JoinedTable
from kernel_lsp.areas.jit.table import JitTable
from kernel_lsp.areas.memory.table import MemoryTable, PostponedTable
from kernel_lsp.areas.workitem.table import WorkitemTable
from kernel_lsp.model.report import Table


def only_new(table: Table, known: Sequence[Table]) -> Table | None:
    """Without what an earlier table has, so that nothing is shown twice. None if nothing is left."""
    if isinstance(table, JitTable):
        earlier = [each for each in known if isinstance(each, JitTable)]
        spans = {target.declaration.span for each in earlier for target in each.specializations}
        targets = tuple(target for target in table.targets if target.declaration.span not in spans)
        closures = tuple(closure for closure in table.closures if closure.declaration.span not in spans)
        return replace(table, targets=targets, closures=closures) if targets else None
    if isinstance(table, WorkitemTable):
        spans = {kernel.span for each in known if isinstance(each, WorkitemTable) for kernel in each.kernels}
        kernels = tuple(kernel for kernel in table.kernels if kernel.span not in spans)
        return replace(table, kernels=kernels, other_functions=()) if kernels else None
    if isinstance(table, MemoryTable):
        spans = {kernel.span for each in known if isinstance(each, MemoryTable) for kernel in each.kernels}
        runs = tuple(kernel for kernel in table.kernels if kernel.span not in spans)
        return MemoryTable(runs) if runs else None
    if isinstance(table, PostponedTable):
        return None if any(isinstance(each, PostponedTable) for each in known) else table
    if isinstance(table, BuiltinTable):
        supplies = (supply for each in known if isinstance(each, BuiltinTable) for supply in each.supplies)
        spans = {span for supply in supplies for span in supply.spans}
        fresh = (each._replace(spans=tuple(s for s in each.spans if s not in spans)) for each in table.supplies)
        return replace(table, supplies=tuple(each for each in fresh if each.spans))
    return None


def joined(tables: Iterable[Table], switched_off: Sequence[Table]) -> JoinedTable:
    """`inspect` and manifests take each key from the last table that has it."""
    listing = (each for each in tables if isinstance(each, JitTable | WorkitemTable | BuiltinTable))
    return JoinedTable(tuple(each for each in listing if each not in switched_off), tuple(switched_off))
