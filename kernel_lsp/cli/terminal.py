"""Text for people. Whatever came from a file or an argument passes through `safe`."""

import os
import re
import sys

from kernel_lsp.model.text import printable

# C0 and C1 controls, line separators, the marks that reorder text, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_STYLES = {"bold": "1", "error": "1;31", "warning": "1;33", "info": "1;36", "margin": "1;34"}


def safe(text: str) -> str:
    """One line that cannot steer a terminal."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], printable(text))


def show(text: str = "") -> None:
    """A line of the result."""
    print(safe(text))


def tell(text: str) -> None:
    """A line about the run."""
    sys.stdout.flush()
    print(safe(text), file=sys.stderr)


def complain(text: str) -> None:
    print(f"kernel-lsp: {safe(text)}", file=sys.stderr)


def styled(text: str, style: str) -> str:
    """For standard output, and safe."""
    return f"\x1b[{_STYLES[style]}m{safe(text)}\x1b[0m" if _wants_colour() else safe(text)


def _wants_colour() -> bool:
    if os.environ.get("NO_COLOR"):
        return False
    return bool(os.environ.get("FORCE_COLOR")) or (sys.stdout.isatty() and os.environ.get("TERM") != "dumb")


def short_path(path: str) -> str:
    """Relative to the working directory, if it lies inside."""
    return path.removeprefix(os.path.join(os.getcwd(), ""))


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"
