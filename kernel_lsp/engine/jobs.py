"""The engine's own jobs for workers. Each imports the analysis when it runs, so that a parent can name it for free."""

import importlib
from collections.abc import Callable, Iterator

from kernel_lsp.model.features import Answer, Query
from kernel_lsp.model.report import Report
from kernel_lsp.project.snapshot import Snapshot
from kernel_lsp.workbench import Workbench

_COMMON_MODULES = (
    "engine.analyze",
    "context.opening",
    "salvage",
    "engine.joining",
    *(f"areas.{name}.survey" for name in ("jit", "gain", "workitem", "builtin")),
)

BENCH = Workbench()
"""This worker's bench."""


def warm_up(is_needed_elsewhere: Callable[[], bool]) -> None:
    """Pays for the imports while the server is busy with its own."""
    for name in _COMMON_MODULES:
        if is_needed_elsewhere():
            return
        importlib.import_module(f"kernel_lsp.{name}")
    from kernel_lsp.areas.registry import all_rules
    from kernel_lsp.frontends.llvm_ir.native import host_machine

    for step in (all_rules, host_machine):
        if not is_needed_elsewhere():
            step()


def analyze(snapshot: Snapshot, interactive: bool) -> Iterator[Report]:
    from kernel_lsp.engine.analyze import analyze

    BENCH.interactive = BENCH.in_editor = interactive
    try:
        yield from analyze(snapshot, BENCH)
    finally:
        BENCH.compiler.finish(expects_edit=interactive)
        if interactive:
            BENCH.keep_recent(snapshot.path)
        else:
            BENCH.forget(snapshot.path)


def query(snapshot: Snapshot, question: Query) -> Answer:
    from kernel_lsp.engine.analyze import query

    BENCH.interactive = BENCH.in_editor = True
    try:
        return query(snapshot, question, BENCH)
    finally:
        BENCH.compiler.finish(expects_edit=True)


def forget(path: str) -> None:
    BENCH.forget(path)
