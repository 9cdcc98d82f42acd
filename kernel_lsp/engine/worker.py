"""A worker process, as its parent sees it. Native code may abort or hang, so it runs only there."""

import os
import pickle
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from queue import SimpleQueue
from typing import Any, Self

import kernel_lsp
from kernel_lsp.engine import jobs, limits, wire
from kernel_lsp.engine.wire import Order, Reply
from kernel_lsp.engine.worker_main import kill_with_children
from kernel_lsp.model.errors import Cancelled, UserError
from kernel_lsp.model.report import Report, unchecked_report
from kernel_lsp.project.snapshot import Snapshot

LOG_VARIABLE = "KERNEL_LSP_LOG"

Function = Callable[..., Any] | str
"""A module-level function, or its name as `package.module:function` if the parent must not import it."""

# Loads the very package that the parent runs, without putting the folder around it on the path.
_BOOT = """\
import importlib.machinery, importlib.util, sys
spec = importlib.machinery.PathFinder.find_spec("kernel_lsp", [sys.argv[1]])
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])
from kernel_lsp.engine.worker_main import main
main(sys.argv[2])
"""


class WorkerError(UserError):
    """A job crashed, passed a limit or met a fault of ours."""


class _Process:
    """One life of a worker."""

    def __init__(self, log: bool) -> None:
        # Its temporary files go into a folder of its own, so that none is left when it is killed.
        self._scratch = tempfile.mkdtemp(prefix="kernel-lsp-")
        home = os.path.dirname(kernel_lsp.__path__[0])
        try:
            self.popen = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT, home, self._scratch],
                stdin=subprocess.PIPE,
                stdout=subprocess.PIPE,
                stderr=None if log else subprocess.DEVNULL,
                env=_environment(self._scratch),
                process_group=None if sys.platform == "win32" else 0,
            )
        except OSError:
            os.rmdir(self._scratch)
            raise
        self.timed_out = False
        self._reaped = False
        self._lock = threading.Lock()
        # A thread writes, so that a worker that has stopped reading blocks nobody.
        self.outbox: SimpleQueue[bytes | None] = SimpleQueue()
        threading.Thread(target=self._write, daemon=True).start()

    def _write(self) -> None:
        assert self.popen.stdin
        with suppress(OSError), self.popen.stdin as pipe:
            while message := self.outbox.get():
                pipe.write(message)
                pipe.flush()

    def time_out(self) -> None:
        self.timed_out = True
        self.end()

    def end(self) -> int:
        """Any thread may call this, at any time and again."""
        with self._lock:
            if not self._reaped:
                self._reaped = True
                kill_with_children(self.popen.pid)
                self.popen.wait()
                self.outbox.put(None)
                shutil.rmtree(self._scratch, ignore_errors=True)
        return self.popen.returncode


def _environment(scratch: str) -> dict[str, str]:
    # An empty or relative entry of PYTHONPATH means the working directory, which may be anybody's repository.
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    trusted = [entry for entry in entries if os.path.isabs(entry) and os.path.realpath(entry) != os.path.realpath(".")]
    # libclang parses on a new thread each time, and glibc would give each an arena that it never returns.
    ours = {"PYTHONPATH": os.pathsep.join(trusted), "MALLOC_ARENA_MAX": "1"}
    # NumPy would start a thread for each core, with buffers that count against the memory limit.
    ours["OPENBLAS_NUM_THREADS"] = "1"
    return {**os.environ, **ours, **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch)}


class Ticket:
    """Lets another thread stop a job, whether it has begun or not."""

    def __init__(self) -> None:
        self.cancelled = False
        self._running: tuple[_Process, int] | None = None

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
        self._log = log or os.environ.get(LOG_VARIABLE, "0") not in ("", "0")
        self._seconds, _ = limits.TIME.value, limits.MEMORY.value
        self._process: _Process | None = None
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

    def reports(self, snapshot: Snapshot, *, interactive: bool, ticket: Ticket | None = None) -> Iterator[Report]:
        """Ends with a final report whatever goes wrong, unless it raises `Cancelled`."""
        try:
            yield from self.stream(jobs.analyze, snapshot, interactive, ticket=ticket)
        except UserError as error:
            yield replace(unchecked_report(snapshot.path, str(error)), transient=True)

    @property
    def _where_to_look(self) -> str:
        return "the log has the details" if self._log else f"set {LOG_VARIABLE}=1 for the details"

    def _living_process(self, ticket: Ticket) -> _Process:
        with self._lock:
            if self._closed or ticket.cancelled:
                raise Cancelled
            if self._process and self._process.popen.poll() is not None:
                self._bury(self._process)
            try:
                self._process = self._process or _Process(self._log)
            except OSError as error:
                raise WorkerError(f"no worker process could be started: {error.strerror or error}") from error
            return self._process

    def _bury(self, process: _Process) -> int:
        self._process = None
        status = process.end()
        assert process.popen.stdout
        process.popen.stdout.close()
        return status

    def _attempt(self, process: _Process, job: bytes, ticket: Ticket) -> Iterator[Any]:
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
