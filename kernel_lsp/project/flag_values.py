"""Reads the values of compiler options, whether joined (`-Idir`, `--sysroot=dir`) or separate (`-I dir`)."""

from collections.abc import Iterator, Sequence


def occurrences(flags: Sequence[str], *options: str) -> Iterator[tuple[range, str]]:
    """Each use of one of the options: the positions that it takes up, and its value."""
    position = 0
    while position < len(flags):
        flag, start = flags[position], position
        position += 1
        if flag in options and position < len(flags):
            position += 1
            yield range(start, position), flags[start + 1]
        elif option := next((option for option in options if flag.startswith(option)), None):
            yield range(start, position), flag.removeprefix(option).removeprefix("=")


def values(flags: Sequence[str], *options: str) -> list[str]:
    return [value for _, value in occurrences(flags, *options)]


def last_value(flags: Sequence[str], *options: str) -> str | None:
    return next(reversed(values(flags, *options)), None)
