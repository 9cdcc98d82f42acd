"""Work that the user asked for by a command. It has a worker of its own, so that no check waits for it."""

import asyncio
from collections.abc import Callable
from typing import Any, TypeVar

from kernel_lsp.engine.worker import Function, Worker
from kernel_lsp.server import progress
from kernel_lsp.server.client import Client

Result = TypeVar("Result")


async def with_worker(client: Client, title: str, work: Callable[[Worker], Result]) -> Result:
    """Runs `work` in a thread. Cancelling this, or the end of the session, ends the worker."""
    with Worker(log=True) as worker:
        running = asyncio.ensure_future(asyncio.to_thread(work, worker))
        client.spawn(progress.show_while(client, running, title))
        return await running


async def call(client: Client, title: str, function: Function, *arguments: object) -> Any:
    return await with_worker(client, title, lambda worker: worker.call(function, *arguments))
