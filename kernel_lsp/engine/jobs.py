"""The engine's own jobs for workers. Each imports the analysis when it runs, so that a parent can name it for free."""

from collections.abc import Iterator

from kernel_lsp.model.features import Answer, Query
from kernel_lsp.model.report import Report
from kernel_lsp.project.snapshot import Snapshot
from kernel_lsp.workbench import Workbench

BENCH = Workbench()
"""This worker's bench."""


def warm_up() -> None:
    """Pays for the imports while the server is busy with its own."""
    import kernel_lsp.engine.analyze  # noqa: F401
    from kernel_lsp.areas.registry import all_rules

    all_rules()


def analyze(snapshot: Snapshot, interactive: bool) -> Iterator[Report]:
    from kernel_lsp.engine.analyze import analyze

    BENCH.interactive = BENCH.in_editor = interactive
    try:
        yield from analyze(snapshot, BENCH)
    finally:
        BENCH.compiler.finish(expects_edit=interactive)
        if not interactive:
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
