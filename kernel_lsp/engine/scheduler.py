"""Owns the server's concurrency: which worker does what, in which order, and what gives way to what.

Its methods are called on one event loop, and it calls back on that loop.
"""

import asyncio
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from enum import IntEnum
from typing import Any

from kernel_lsp.engine.worker import FORGET, QUERY, Ticket, Worker
from kernel_lsp.model.errors import Cancelled
from kernel_lsp.model.features import Answer, Query, QueryKind
from kernel_lsp.model.report import Report
from kernel_lsp.project.snapshot import Snapshot

_MOST_SOURCE_WORKERS = 2
_SLOW_SECONDS = 1.0
"""A worker that has been at one job for this long gets no new documents, if another may be started."""
_KILL_AFTER_SECONDS = 0.2
"""What killable work gets to stop by itself, which is cheaper than a new process."""


class Priority(IntEnum):
    QUERY = 0
    EDIT = 1
    BACKGROUND = 2


@dataclass(eq=False)
class _Job:
    priority: Priority
    run: Callable[[Worker, Ticket], object]
    outcome: "asyncio.Future[object]"
    repeatable: bool = False
    ticket: Ticket = field(default_factory=Ticket)
    began: float = 0


class _Lane:
    """One worker, and the jobs that wait for it."""

    def __init__(self, worker: Worker, *, killable: bool = False) -> None:
        self.worker = worker
        self._killable = killable
        self._waiting: list[_Job] = []
        self._running: _Job | None = None
        self._thread = ThreadPoolExecutor(1)

    @property
    def is_slow(self) -> bool:
        return self._running is not None and time.monotonic() - self._running.began > _SLOW_SECONDS

    def submit(
        self, priority: Priority, run: Callable[[Worker, Ticket], object], *, repeatable: bool = False
    ) -> "asyncio.Future[Any]":
        """Cancelling the future stops the job."""
        job = _Job(priority, run, asyncio.get_running_loop().create_future(), repeatable)
        job.outcome.add_done_callback(lambda _: self._withdraw(job))
        self._waiting.append(job)
        self._start_next()
        return job.outcome

    def make_way(self) -> None:
        """Interrupts a running check, which then waits its turn again."""
        if self._running and self._running.repeatable:
            self._running.ticket.cancel()

    def close(self) -> None:
        for job in filter(None, [self._running, *self._waiting]):
            job.outcome.cancel()
        self.worker.close()
        self._thread.shutdown()

    def _withdraw(self, job: _Job) -> None:
        if job in self._waiting:
            self._waiting.remove(job)
        elif job is self._running:
            job.ticket.cancel()
            if self._killable:
                asyncio.get_running_loop().call_later(_KILL_AFTER_SECONDS, job.ticket.kill)

    def _start_next(self) -> None:
        self._waiting = [job for job in self._waiting if not job.outcome.done()]
        if self._running or not self._waiting:
            return
        job = self._running = min(self._waiting, key=lambda job: job.priority)
        self._waiting.remove(job)
        job.ticket, job.began = Ticket(), time.monotonic()
        attempt = asyncio.get_running_loop().run_in_executor(self._thread, job.run, self.worker, job.ticket)
        attempt.add_done_callback(lambda attempt: self._finish(job, attempt))

    def _finish(self, job: _Job, attempt: "asyncio.Future[object]") -> None:
        self._running = None
        error = attempt.exception()
        if job.outcome.done():
            pass
        elif isinstance(error, Cancelled):
            self._waiting.insert(0, job)
        elif error:
            job.outcome.set_exception(error)
        else:
            job.outcome.set_result(attempt.result())
        self._start_next()


class Scheduler:
    """A source file sticks to one worker, which holds its preamble and so is never killed to cancel.

    IR and binary files share a worker that keeps nothing, and is killed if it is slow to stop.
    """

    def __init__(self, first_worker: Worker) -> None:
        self._source_lanes = [_Lane(first_worker)]
        self._ir_lane = _Lane(Worker(log=True), killable=True)
        self._homes: dict[str, _Lane] = {}

    def check(
        self, snapshot: Snapshot, priority: Priority, on_early: Callable[[Report], None] | None = None
    ) -> "asyncio.Future[Report]":
        """The final report. Cancel the future to stop the work; `on_early` is not called after that."""
        loop = asyncio.get_running_loop()

        def deliver(report: Report) -> None:
            if on_early and not final.done():
                on_early(report)

        def run(worker: Worker, ticket: Ticket) -> Report:
            for report in worker.reports(snapshot, interactive=True, ticket=ticket):
                if not report.final:
                    loop.call_soon_threadsafe(deliver, report)
            return report

        final = self._lane_for(snapshot).submit(priority, run, repeatable=True)
        return final

    def ask(self, snapshot: Snapshot, question: Query) -> "asyncio.Future[Answer]":
        lane = self._lane_for(snapshot)
        # Editors ask for actions at every move of the cursor: only help with typing may interrupt a check.
        if question.kind is QueryKind.SIGNATURES:
            lane.make_way()
        return lane.submit(Priority.QUERY, lambda worker, ticket: worker.call(QUERY, snapshot, question, ticket=ticket))

    def forget(self, path: str) -> None:
        """Frees what is kept for a document, after the work on it that still waits."""
        if lane := self._homes.pop(path, None):
            lane.submit(Priority.BACKGROUND, lambda worker, _: worker.call(FORGET, path))

    def close(self) -> None:
        for lane in (*self._source_lanes, self._ir_lane):
            lane.close()

    def _lane_for(self, snapshot: Snapshot) -> _Lane:
        if not snapshot.language.is_source:
            return self._homes.setdefault(snapshot.path, self._ir_lane)
        if snapshot.path not in self._homes:
            if all(lane.is_slow for lane in self._source_lanes) and len(self._source_lanes) < _MOST_SOURCE_WORKERS:
                self._source_lanes.append(_Lane(Worker(log=True)))
            self._homes[snapshot.path] = min(self._source_lanes, key=lambda lane: lane.is_slow)
        return self._homes[snapshot.path]
