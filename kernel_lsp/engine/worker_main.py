"""The inside of a worker process: it runs one job at a time, and ends with its parent."""

import faulthandler
import gc
import importlib
import os
import pickle
import pkgutil
import shutil
import sys
import threading
import time
from collections.abc import Iterator
from contextlib import suppress
from queue import SimpleQueue
from typing import IO, NoReturn

from kernel_lsp.engine import jobs, limits, wire
from kernel_lsp.engine.process import kill_with_children
from kernel_lsp.engine.wire import Order, Reply
from kernel_lsp.model.errors import Cancelled, UserError


def main(scratch: str, modules: list[str]) -> NoReturn:
    """`modules` are imported while the parent prepares the first job."""
    # Native code prints to descriptor 1, and children inherit both: move the pipes out of their reach.
    orders, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    faulthandler.enable()
    gc.set_threshold(20_000, 20, 20)  # What is kept of large files would be searched for garbage at every edit.
    loop = _Loop(replies)
    threading.Thread(target=loop.listen, args=(orders, scratch), daemon=True).start()
    threading.Thread(target=_guard_memory, args=(loop.busy,), daemon=True).start()
    with suppress(Exception):  # The first job will meet the same fault, and can report it.
        for name in modules:
            importlib.import_module(name)
    try:
        loop.work()
    except BrokenPipeError:
        _vanish(scratch)


class _Loop:
    def __init__(self, replies: IO[bytes]) -> None:
        self.busy = threading.Event()
        self._replies = replies
        self._jobs: SimpleQueue[tuple[Order, int, bytes]] = SimpleQueue()
        self._running = self._cancelled = -1
        jobs.STATE.cancelled = lambda: self._cancelled >= self._running

    def listen(self, orders: IO[bytes], scratch: str) -> None:
        """The pipe closes however the parent ends, so this is also the watch on its life."""
        try:
            while True:
                order, number, job = wire.receive(orders)
                if order is Order.CANCEL:
                    self._cancelled = number
                else:
                    self._jobs.put((order, number, job))
        finally:
            _vanish(scratch)

    def work(self) -> NoReturn:
        while True:
            order, self._running, job = self._jobs.get()
            if order is Order.WARM_UP:
                with suppress(Exception):  # The first job will meet the same fault, and can report it.
                    jobs.warm_up(lambda: not self._jobs.empty())
                continue
            self.busy.set()
            # The parent keeps the time limit. This ends an orphan whose job never lets `listen` run.
            faulthandler.dump_traceback_later(limits.TIME.value + 5, exit=True)
            for reply in _replies_to(job):
                self._replies.write(reply)
                self._replies.flush()
            jobs.after_reply()
            faulthandler.cancel_dump_traceback_later()
            self.busy.clear()


def _replies_to(job: bytes) -> Iterator[bytes]:
    try:
        function, arguments = pickle.loads(job)
        result = (pkgutil.resolve_name(function) if isinstance(function, str) else function)(*arguments)
        for item in result if isinstance(result, Iterator) else [result]:
            yield wire.pack((Reply.ITEM, item))
        yield wire.pack((Reply.DONE, None))
    except Cancelled:
        yield wire.pack((Reply.CANCELLED, None))
    except UserError as error:
        yield wire.pack((Reply.REFUSED, str(error)))
    except MemoryError:
        os._exit(wire.OUT_OF_MEMORY)
    except Exception as error:
        sys.excepthook(type(error), error, error.__traceback__)
        yield wire.pack((Reply.FAILED, f"{type(error).__name__}: {error}".partition("\n")[0][:200]))


def _guard_memory(busy: threading.Event) -> None:
    if sys.platform == "win32":
        return
    import resource

    limit = int(limits.MEMORY.value * 2**20)
    if sys.platform == "linux":
        # A hard cap for clang, which inherits it. It counts untouched pages too, hence the headroom.
        soft, hard = resource.getrlimit(resource.RLIMIT_DATA)
        cap = limit + 2**30
        if soft == resource.RLIM_INFINITY or cap < soft:
            resource.setrlimit(resource.RLIMIT_DATA, (cap, hard))
    unit = 1 if sys.platform == "darwin" else 1024
    while busy.wait():
        if resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * unit > limit:
            os._exit(wire.OUT_OF_MEMORY)
        time.sleep(0.1)


def _vanish(scratch: str) -> NoReturn:
    shutil.rmtree(scratch, ignore_errors=True)
    kill_with_children(os.getpid())
    os._exit(1)
