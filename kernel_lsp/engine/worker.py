"""A worker process, as its parent sees it. Native code may abort or hang, so it runs only there."""

import pickle
import signal
import threading
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, Self

from kernel_lsp.engine import limits, wire
from kernel_lsp.engine.process import LOG_VARIABLE, Process, is_log_wanted, take_spare
from kernel_lsp.engine.wire import Order, Reply
from kernel_lsp.model.errors import Cancelled, UserError
from kernel_lsp.model.report import Report, unchecked_report
from kernel_lsp.project.snapshot import Snapshot

Function = Callable[..., Any] | str
"""A module-level function, or its name as `package.module:function` if the parent must not import it."""
ANALYZE, QUERY, FORGET = (f"kernel_lsp.engine.jobs:{name}" for name in ("analyze", "query", "forget"))


class WorkerError(UserError):
    """A job crashed, passed a limit or met a fault of ours."""


class Ticket:
    """Lets another thread stop a job, whether it has begun or not."""

    def __init__(self) -> None:
        self.cancelled = False
        self._running: tuple[Process, int] | None = None

    def cancel(self) -> None:
        """Asks the job to stop at its next poll."""
        self.cancelled = True
        if running := self._running:
            running[0].outbox.put(wire.pack((Order.CANCEL, running[1], None)))

    def kill(self) -> None:
        """Ends the job's process, if it is still at this job."""
        self.cancelled = True
        if running := self._running:
            running[0].end()


class Worker:
    """Starts its process when first needed, and again after a death. One thread at a time runs jobs on it."""

    def __init__(self, *, log: bool = False) -> None:
        """With `log`, or if `KERNEL_LSP_LOG` is set, tracebacks and native code's output reach stderr."""
        self._log = log or is_log_wanted()
        self._seconds, _ = limits.TIME.value, limits.MEMORY.value
        self._process: Process | None = None
        self._jobs_run = 0
        self._closed = False
        self._lock = threading.Lock()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def start(self) -> None:
        """Has the process start and import the analysis now, without waiting for it."""
        self._living_process(Ticket()).outbox.put(wire.pack((Order.WARM_UP, 0, None)))

    def close(self) -> None:
        """Any thread may call this. A running job raises `Cancelled`."""
        with self._lock:
            self._closed = True
            if self._process:
                self._process.end()

    def call(self, function: Function, *arguments: object, ticket: Ticket | None = None) -> Any:
        (result,) = self.stream(function, *arguments, ticket=ticket)
        return result

    def stream(self, function: Function, *arguments: object, ticket: Ticket | None = None) -> Iterator[Any]:
        """Yields what a generator function yields; after a death, once more from the start.

        Raises the job's own `UserError` or `Cancelled`, and `WorkerError` for all else that goes wrong.
        """
        job = pickle.dumps((function, arguments), pickle.HIGHEST_PROTOCOL)
        ticket = ticket or Ticket()
        for _ in range(2):
            process = self._living_process(ticket)
            try:
                yield from self._attempt(process, job, ticket)
                return
            except EOFError:
                status = self._bury(process)
            if self._closed or ticket.cancelled:
                raise Cancelled
            if process.timed_out:
                raise WorkerError(limits.TIME.excess)
        if status == wire.OUT_OF_MEMORY:
            raise WorkerError(limits.MEMORY.excess)
        cause = signal.strsignal(-status) if status < 0 else f"exit status {status}"
        raise WorkerError(f"the worker process died twice ({cause}); {self._where_to_look}")

    def reports(
        self, snapshot: Snapshot, *, interactive: bool, use_cache: bool = True, ticket: Ticket | None = None
    ) -> Iterator[Report]:
        """Ends with a final report whatever goes wrong, unless it raises `Cancelled`."""
        try:
            yield from self.stream(ANALYZE, snapshot, interactive, use_cache, ticket=ticket)
        except UserError as error:
            yield replace(unchecked_report(snapshot.path, str(error)), transient=True)

    @property
    def _where_to_look(self) -> str:
        return "the log has the details" if self._log else f"set {LOG_VARIABLE}=1 for the details"

    def _living_process(self, ticket: Ticket) -> Process:
        with self._lock:
            if self._closed or ticket.cancelled:
                raise Cancelled
            if self._process and self._process.popen.poll() is not None:
                self._bury(self._process)
            try:
                self._process = self._process or take_spare() or Process(self._log)
            except OSError as error:
                raise WorkerError(f"no worker process could be started: {error.strerror or error}") from error
            return self._process

    def _bury(self, process: Process) -> int:
        self._process = None
        return process.close()

    def _attempt(self, process: Process, job: bytes, ticket: Ticket) -> Iterator[Any]:
        assert process.popen.stdout
        self._jobs_run += 1
        process.outbox.put(wire.pack((Order.RUN, self._jobs_run, job)))
        ticket._running = process, self._jobs_run
        if ticket.cancelled:
            ticket.cancel()
        clock = threading.Timer(self._seconds, process.time_out)
        clock.daemon = True
        clock.start()
        reply = Reply.ITEM
        try:
            while reply is Reply.ITEM:
                reply, value = wire.receive(process.popen.stdout)
                if reply is Reply.ITEM:
                    yield value
        except EOFError:
            raise
        except Exception as error:
            raise WorkerError(f"kernel-lsp could not read its worker's result ({error})") from error
        finally:
            clock.cancel()
            ticket._running = None
            if reply is Reply.ITEM:  # The job is unfinished, and its replies would be taken for the next one's.
                self._bury(process)
        if reply is Reply.CANCELLED:
            raise Cancelled
        if reply is Reply.REFUSED:
            raise UserError(value)
        if reply is Reply.FAILED:
            raise WorkerError(f"kernel-lsp met a fault of its own ({value}); {self._where_to_look}")
