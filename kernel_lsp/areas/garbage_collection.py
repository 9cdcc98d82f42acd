"""Keeps Python's garbage collector out of the reading of a large module."""

import gc
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def without_collection() -> Iterator[None]:
    """Nearly all that is made then stays alive, and searching it for garbage would take a third of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


def take_as_old() -> None:
    """Spares all that exists the next collections. Its cycles linger, so this is not for work done at each key."""
    gc.freeze()
    gc.unfreeze()
