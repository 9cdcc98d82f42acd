"""Reads the client's messages, and answers malformed ones with the errors that JSON-RPC and LSP prescribe."""

import asyncio
import json
import logging
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, BinaryIO

from lsprotocol import types
from pygls.exceptions import JsonRpcException, JsonRpcInternalError
from pygls.protocol import LanguageServerProtocol

logger = logging.getLogger(__name__)

_LARGEST_MESSAGE = 256 * 2**20
_CHUNK = 2**16
# Searched for, not matched: after a wrong length, the rest of a body stands before the next header.
_LENGTH = re.compile(rb"content-length:[ \t]*(\d{1,18})\s*$", re.IGNORECASE)


def _bodies(stream: BinaryIO) -> Iterator[bytes]:
    """Yields an empty body for a message whose length is missing or too large."""
    length = None
    in_header = False
    while line := stream.readline(_CHUNK):
        if line.strip():
            in_header = True
            length = int(found[1]) if (found := _LENGTH.search(line)) else length
        elif in_header:
            left = length or 0
            yield stream.read(left) if left <= _LARGEST_MESSAGE else b""
            if left > _LARGEST_MESSAGE:
                while left and (skipped := stream.read(min(left, _CHUNK))):
                    left -= len(skipped)
            length, in_header = None, False


def read_in_background(stream: BinaryIO, inbox: "asyncio.Queue[bytes | None]") -> None:
    """Puts each message's body into `inbox`, and None at the end of the stream."""
    loop = asyncio.get_running_loop()

    def read() -> None:
        with suppress(RuntimeError):  # The loop has closed.
            with suppress(OSError):
                for body in _bodies(stream):
                    loop.call_soon_threadsafe(inbox.put_nowait, body)
            loop.call_soon_threadsafe(inbox.put_nowait, None)

    threading.Thread(target=read, daemon=True).start()


class Protocol(LanguageServerProtocol):
    """pygls's protocol, less its copy of the documents, and with an answer to every request."""

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self.exit_status: int | None = None
        self._is_shut_down = False
        # pygls ends lines at form feeds too, which corrupts a document under incremental sync.
        for method in (types.TEXT_DOCUMENT_DID_OPEN, types.TEXT_DOCUMENT_DID_CHANGE, types.TEXT_DOCUMENT_DID_CLOSE):
            del self.fm.builtin_features[method]
        # pygls would send the client a traceback for a command's wrong arguments.
        del self.fm.builtin_features[types.WORKSPACE_EXECUTE_COMMAND]

    def receive(self, body: bytes) -> None:
        try:
            message = json.loads(body)
        except (ValueError, RecursionError):
            return self._refuse(None, types.ErrorCodes.ParseError, "the message is not JSON of the stated length")
        if not isinstance(message, dict):
            return self._refuse(None, types.ErrorCodes.InvalidRequest, "a message must be a JSON object")
        number, method = message.get("id"), message.get("method")
        if type(number) not in (int, str):
            number = None
        is_response = "method" not in message and ("result" in message or "error" in message)
        is_call = isinstance(method, str) and (number is not None or "id" not in message)
        if message.get("jsonrpc") != "2.0" or not (is_call or is_response):
            return self._refuse(number, types.ErrorCodes.InvalidRequest, "the message is not a JSON-RPC 2.0 request")
        if method == types.EXIT:
            self.exit_status = 0 if self._is_shut_down else 1
            return None
        refusal = (self._out_of_turn(method) if is_call else None) or self._dispatch(message)
        self._is_shut_down |= method == types.SHUTDOWN and not refusal
        if refusal and is_call and number is not None:
            self._refuse(number, *refusal)
        elif refusal:
            logger.warning("dropped %s: %s", method or "a response", refusal[1])
        return None

    def _out_of_turn(self, method: object) -> tuple[int, str] | None:
        initialized = hasattr(self, "server_capabilities")
        if self._is_shut_down:
            return types.ErrorCodes.InvalidRequest, "the server has been shut down"
        if method == types.INITIALIZE:
            return (types.ErrorCodes.InvalidRequest, "the server is initialized already") if initialized else None
        return None if initialized else (types.ErrorCodes.ServerNotInitialized, "`initialize` must come first")

    def _dispatch(self, message: dict[str, Any]) -> tuple[int, str] | None:
        if "method" in message and message["method"] not in types.METHOD_TO_TYPES:
            message["params"] = None  # pygls would fail on absent ones, before it saw that the method is unknown.
        try:
            self.handle_message(self.structure_message(message))
        except JsonRpcException:
            return types.ErrorCodes.InvalidParams, "the parameters do not fit the method"
        except Exception:
            logger.exception("a message could not be handled")
            return types.ErrorCodes.InternalError, "the message could not be handled; the log has the details"
        return None

    def _refuse(self, number: int | str | None, code: int, reason: str) -> None:
        body = json.dumps({"jsonrpc": "2.0", "id": number, "error": {"code": int(code), "message": reason}}).encode()
        if self.writer:
            self.writer.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))


@contextmanager
def faults_kept_private() -> Iterator[None]:
    """Around a handler: pygls would send the client a fault's traceback."""
    try:
        yield
    except JsonRpcException:
        raise
    except Exception:
        logger.exception("a handler failed")
        raise JsonRpcInternalError("kernel-lsp met a fault of its own; see the log") from None
