"""The engine's own jobs for workers. Each imports the analysis when it runs, so that a worker starts at once."""

import importlib
from collections.abc import Callable, Iterator

from kernel_lsp.compilation.preamble_store import PreambleStore
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.model.features import Answer, Query
from kernel_lsp.model.report import Report
from kernel_lsp.project.fingerprint import cached_stats
from kernel_lsp.project.snapshot import Snapshot

_COMMON_MODULES = (
    "engine.analyze",
    "context.opening",
    "compilation.error_recovery",
    "engine.history",
    "areas.general.coverage",
    *(f"areas.{name}.analysis" for name in ("jit", "gain", "workitem", "builtin")),
)

_PREAMBLES = PreambleStore()

STATE = WorkerState()
"""This worker's state."""


def warm_up(is_needed_elsewhere: Callable[[], bool]) -> None:
    """Pays for the imports while the server is busy with its own."""
    for name in _COMMON_MODULES:
        if is_needed_elsewhere():
            return
        importlib.import_module(f"kernel_lsp.{name}")
    from kernel_lsp.areas.registry import all_rules
    from kernel_lsp.frontends.llvm_ir.native import binding

    for step in (all_rules, binding):
        if not is_needed_elsewhere():
            step()


def analyze(snapshot: Snapshot, interactive: bool, use_cache: bool) -> Iterator[Report]:
    from kernel_lsp.engine.analyze import analyze

    STATE.interactive = STATE.in_editor = interactive
    STATE.compiler.store = _PREAMBLES if use_cache else None
    try:
        with cached_stats():
            yield from analyze(snapshot, STATE)
    finally:
        if interactive:
            STATE.keep_recent(snapshot.path)
        else:
            STATE.forget(snapshot.path)


def query(snapshot: Snapshot, question: Query) -> Answer:
    from kernel_lsp.engine.analyze import query

    STATE.interactive = STATE.in_editor = True
    return query(snapshot, question, STATE)


def after_reply() -> None:
    """Work that should not delay the reply: freeing memory, and starting a compiler for the next edit."""
    STATE.leftover = None
    STATE.compiler.finish(expects_edit=STATE.interactive)


def forget(path: str) -> None:
    STATE.forget(path)
