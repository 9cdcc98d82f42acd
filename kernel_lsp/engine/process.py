"""Starts and ends the process of a worker. It imports little, so that a command can start one before all else."""

import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from queue import SimpleQueue

import kernel_lsp
from kernel_lsp.project.environment import INCLUDE_VARIABLES

LOG_VARIABLE = "KERNEL_LSP_LOG"

# Loads the very package that the parent runs, without putting the folder around it on the path.
# Imports and analyses build large graphs and free little, so frequent collections would only walk them again and again.
_BOOT = """\
import gc, importlib.machinery, importlib.util, sys
gc.set_threshold(200_000, 20, 20)
spec = importlib.machinery.PathFinder.find_spec("kernel_lsp", [sys.argv[1]])
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(sys.modules[spec.name])
from kernel_lsp.project.environment import INCLUDE_VARIABLES
from kernel_lsp.engine.worker_main import main
main(sys.argv[2], sys.argv[3:])
"""

_spares: list["Process"] = []


def is_log_wanted() -> bool:
    return os.environ.get(LOG_VARIABLE, "0") not in ("", "0")


@contextmanager
def spare_process(modules: Sequence[str]) -> Iterator[None]:
    """Starts a process that imports these modules. The first worker takes it over."""
    with suppress(OSError):  # That worker will meet the same fault, and can report it.
        _spares.append(Process(is_log_wanted(), modules))
    try:
        yield
    finally:
        if unused := take_spare():
            unused.close()


def take_spare() -> "Process | None":
    with suppress(IndexError):
        return _spares.pop()
    return None


class Process:
    """One life of a worker."""

    def __init__(self, log: bool, modules: Sequence[str] = ()) -> None:
        # Its temporary files go into a folder of its own, so that none is left when it is killed.
        self._scratch = tempfile.mkdtemp(prefix="kernel-lsp-")
        home = os.path.dirname(kernel_lsp.__path__[0])
        try:
            self.popen = subprocess.Popen(
                [sys.executable, "-P", "-c", _BOOT, home, self._scratch, *modules],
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

    def close(self) -> int:
        """For the thread that reads its replies."""
        status = self.end()
        assert self.popen.stdout
        self.popen.stdout.close()
        return status


def _environment(scratch: str) -> dict[str, str]:
    # An empty or relative entry of PYTHONPATH means the working directory, which may be anybody's repository.
    entries = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    trusted = [entry for entry in entries if os.path.isabs(entry) and os.path.realpath(entry) != os.path.realpath(".")]
    # libclang parses on a new thread each time, and glibc would give each an arena that it never returns.
    ours = {"PYTHONPATH": os.pathsep.join(trusted), "MALLOC_ARENA_MAX": "1"}
    # NumPy would start a thread for each core, with buffers that count against the memory limit.
    ours["OPENBLAS_NUM_THREADS"] = "1"
    inherited = {name: value for name, value in os.environ.items() if name not in INCLUDE_VARIABLES}
    return {**inherited, **ours, **dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch)}


def kill_with_children(pid: int) -> None:
    """A worker leads its own process group, which the compilers that it starts are in."""
    if sys.platform == "win32":
        taskkill = os.path.join(os.environ["SYSTEMROOT"], "System32", "taskkill.exe")
        subprocess.run([taskkill, "/F", "/T", "/PID", str(pid)], capture_output=True, check=False)
    else:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(pid, signal.SIGKILL)
