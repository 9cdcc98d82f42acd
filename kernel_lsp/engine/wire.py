"""What passes between a worker and its parent: pickled messages, each after its length."""

import pickle
from enum import Enum, auto
from typing import IO, Any

_LENGTH_BYTES = 8

OUT_OF_MEMORY = 86
"""The exit status of a worker that passed the memory limit."""


class Order(Enum):
    """To a worker, with the job's number."""

    WARM_UP = auto()
    RUN = auto()
    CANCEL = auto()


class Reply(Enum):
    """From a worker, with a value. Any number of items come first; each of the others ends the job."""

    ITEM = auto()
    DONE = auto()
    CANCELLED = auto()
    REFUSED = auto()
    FAILED = auto()


def pack(message: object) -> bytes:
    body = pickle.dumps(message, pickle.HIGHEST_PROTOCOL)
    return len(body).to_bytes(_LENGTH_BYTES) + body


def receive(stream: IO[bytes]) -> Any:
    """Raises `EOFError` when the other side has gone, even in the middle of a message."""
    length = int.from_bytes(stream.read(_LENGTH_BYTES))
    body = stream.read(length)
    if not length or len(body) < length:
        raise EOFError
    return pickle.loads(body)
