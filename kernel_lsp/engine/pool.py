"""Batch work in worker processes, for the command line."""

from collections.abc import Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, as_completed, wait
from typing import Any

from kernel_lsp.engine.worker import Function, Worker
from kernel_lsp.model.report import Report
from kernel_lsp.project.snapshot import Snapshot


def run_in_worker(function: Function, *arguments: object) -> Any:
    """The result of one call in a fresh worker. Raises `UserError`: the function's own, or one for a crash or limit."""
    with Worker() as worker:
        return worker.call(function, *arguments)


def analyze_all(snapshots: Iterable[Snapshot], jobs: int, *, use_cache: bool = True) -> Iterator[Report]:
    """One final report for each snapshot, in any order. At most one snapshot is read ahead of the workers."""
    jobs = max(jobs, 1)
    workers: list[Worker] = []
    running: dict[Future[Report], Worker] = {}
    with ThreadPoolExecutor(jobs) as threads:
        try:
            for snapshot in snapshots:
                done = next((future for future in running if future.done()), None)
                if done is None and len(workers) == jobs:
                    done = wait(running, return_when=FIRST_COMPLETED).done.pop()
                if done is None:
                    workers.append(Worker())
                worker = running.pop(done) if done else workers[-1]
                running[threads.submit(_final_report, worker, snapshot, use_cache)] = worker
                if done:
                    yield done.result()
            yield from (future.result() for future in as_completed(running))
        finally:
            for worker in workers:
                worker.close()


def _final_report(worker: Worker, snapshot: Snapshot, use_cache: bool) -> Report:
    *_, final = worker.reports(snapshot, interactive=False, use_cache=use_cache)
    return final
