"""Exit statuses."""

from enum import IntEnum


class Exit(IntEnum):
    OK = 0
    FAILED = 1
    """A file has errors, or what was to be verified does not hold."""
    COULD_NOT_RUN = 2
    # What a shell reports for SIGINT and SIGPIPE.
    INTERRUPTED = 130
    PIPE_CLOSED = 141
