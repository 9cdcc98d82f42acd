"""The editor at the other end: what it can do, and the ways to tell it something."""

import asyncio
import logging
from collections.abc import Coroutine
from functools import reduce
from typing import Any

from lsprotocol import types
from pygls.exceptions import JsonRpcException
from pygls.lsp.server import LanguageServer

from kernel_lsp.model.text import printable

logger = logging.getLogger(__name__)


class Client:
    def __init__(self, server: LanguageServer) -> None:
        self._server = server
        self._tasks: set[asyncio.Task[Any]] = set()

    @property
    def encoding(self) -> str:
        return types.PositionEncodingKind(self._server.workspace.position_encoding).value

    def can(self, capability: str) -> Any:
        """A capability by its dotted name; None if the client does not give it."""
        start: Any = self._server.client_capabilities
        return reduce(lambda group, name: getattr(group, name, None), capability.split("."), start)

    def asked_for(self, feature: str) -> bool:
        """Whether it named one of our own additions to the protocol, under `experimental.kernel-lsp`."""
        experimental = self.can("experimental")
        ours = experimental.get("kernel-lsp") if isinstance(experimental, dict) else None
        return isinstance(ours, dict) and bool(ours.get(feature))

    def notify(self, method: str, params: object) -> None:
        self._server.protocol.notify(method, params)

    def tell(self, message: str, kind: types.MessageType = types.MessageType.Warning) -> None:
        # VS Code turns `[text](command:…)` in a message into a link, and messages quote the repository's text.
        text = printable(message).replace("](", "] (")
        self.notify(types.WINDOW_SHOW_MESSAGE, types.ShowMessageParams(kind, f"kernel-lsp: {text}"))

    async def request(self, method: str, params: object = None) -> Any:
        """Raises `JsonRpcException` if the client refuses."""
        return await self._server.protocol.send_request_async(method, params)

    def request_unheeded(self, method: str, params: object = None) -> None:
        self.spawn(self.request(method, params))

    def spawn(self, work: Coroutine[Any, Any, Any]) -> "asyncio.Task[Any]":
        """Runs work in the background, and logs its failure."""
        task = asyncio.ensure_future(work)
        self._tasks.add(task)
        task.add_done_callback(self._reap)
        return task

    def stop_background_work(self) -> None:
        for task in self._tasks:
            task.cancel()

    def _reap(self, task: "asyncio.Task[Any]") -> None:
        self._tasks.discard(task)
        error = None if task.cancelled() else task.exception()
        if isinstance(error, JsonRpcException):
            logger.warning("the client refused a request: %s", error)
        elif error:
            logger.error("background work failed", exc_info=error)
