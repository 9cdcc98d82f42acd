"""Shows in the editor that long work is under way."""

import asyncio
import uuid
from typing import Any

from lsprotocol import types

from kernel_lsp.server.client import Client

_LONG_SECONDS = 0.5


async def show_while(client: Client, work: "asyncio.Future[Any]", message: str) -> None:
    if not client.can("window.work_done_progress"):
        return
    await asyncio.wait([work], timeout=_LONG_SECONDS)
    if work.done():
        return
    token = str(uuid.uuid4())
    await client.request(types.WINDOW_WORK_DONE_PROGRESS_CREATE, types.WorkDoneProgressCreateParams(token))
    begin = types.WorkDoneProgressBegin(title="kernel-lsp", message=message, cancellable=False)
    client.notify(types.PROGRESS, types.ProgressParams(token, begin))
    await asyncio.wait([work])
    client.notify(types.PROGRESS, types.ProgressParams(token, types.WorkDoneProgressEnd()))
