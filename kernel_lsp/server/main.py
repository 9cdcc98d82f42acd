"""Starts the language server."""

import gc
import logging
import os
import sys

from kernel_lsp.engine.worker import Worker


def serve() -> int:
    """Speaks LSP on standard input and output until the client leaves. Returns the exit status."""
    gc.disable()  # A tenth of the start would go to searching new classes for garbage.
    with Worker(log=True) as worker:
        worker.start()
        # From here on a stray `print` goes to the log, not into the protocol's stream.
        sys.stdout.flush()
        requests, responses = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        logging.basicConfig(level=logging.WARNING, format="%(levelname)s %(name)s: %(message)s")
        logging.getLogger("pygls").setLevel(logging.CRITICAL)  # It logs a traceback for each malformed message.

        # pygls is slow to import, and the worker is doing its own imports meanwhile.
        from kernel_lsp.server.lifecycle import run

        gc.freeze()
        gc.set_threshold(20_000, 20, 20)
        gc.enable()
        return run(worker, requests, responses)
