"""Text for people. Whatever came from a file or an argument passes through `safe`."""

import json
import os
import re
import sys
from collections.abc import Callable, Iterable
from typing import TypeVar

from kernel_lsp.model.paths import relative_name
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import printable
from kernel_lsp.project.globs import is_within

# C0 and C1 controls, line separators, the marks that reorder text, and lone surrogates.
_UNSAFE = re.compile("[\x00-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")
_STYLES = {"bold": "1", "error": "1;31", "warning": "1;33", "info": "1;36", "margin": "1;34"}
_PROGRESS_AFTER_SECONDS = 0.5

Item = TypeVar("Item")

colour = "auto"
"""Or "always" or "never", by `--color`."""


def without_controls(text: str) -> str:
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], printable(text))


def safe(text: str) -> str:
    """One line that cannot steer a terminal, nor a CI runner that obeys `##[command]` anywhere in its log."""
    return without_controls(text).replace("##[", "##\\[")


def _line(text: str) -> str:
    """GitHub's runner also obeys a line that starts with `::`."""
    return f"./{safe(text)}" if text.lstrip().startswith("::") else safe(text)


def show(text: str = "") -> None:
    """A line of the result."""
    print(_line(text))


def show_json(value: object) -> None:
    """`##[` can stand only inside a string, where an escape keeps its meaning."""
    print(json.dumps(value, indent=2).replace("##[", "#\\u0023["))


def tell(text: str) -> None:
    """A line about the run."""
    sys.stdout.flush()
    print(_line(text), file=sys.stderr)


def complain(text: str) -> None:
    print(f"kernel-lsp: {safe(text)}", file=sys.stderr)


def styled(text: str, style: str) -> str:
    """For standard output, and safe."""
    return f"\x1b[{_STYLES[style]}m{_line(text)}\x1b[0m" if _wants_colour() else _line(text)


def _wants_colour() -> bool:
    if colour != "auto":
        return colour == "always"
    if os.environ.get("NO_COLOR"):
        return False
    forced = os.environ.get("FORCE_COLOR") or os.environ.get("CLICOLOR_FORCE", "0") not in ("", "0")
    return bool(forced) or (sys.stdout.isatty() and os.environ.get("TERM") != "dumb")


def with_progress(files: Iterable[Item], total: int) -> Iterable[Item]:
    """On a terminal, shows a bar if the work lasts, and takes it away at the end."""
    if total < 2 or not sys.stderr.isatty() or os.environ.get("TERM") == "dumb":
        return files
    from tqdm import tqdm

    layout = "Checking {bar:30} {n}/{total} files, {remaining} left"
    return tqdm(files, total=total, bar_format=layout, delay=_PROGRESS_AFTER_SECONDS, leave=False, miniters=1)


def short_path(path: str) -> str:
    """Relative to the working directory, if it lies inside."""
    return path.removeprefix(os.path.join(os.getcwd(), ""))


def checkout() -> str | None:
    """The folder that a CI service has put the repository in."""
    top = os.environ.get("GITHUB_WORKSPACE") or os.environ.get("CI_PROJECT_DIR")
    return os.path.realpath(top) if top else None


def repository_path(path: str) -> str:
    """As a CI service names a file: from the checkout, wherever in it the command runs. It shows nothing at a link."""
    top = checkout() or os.getcwd()
    inside = next((each for each in (os.path.realpath(path), path) if is_within(each, top)), None)
    return relative_name(inside, top) if inside else short_path(path).replace(os.sep, "/")


def place(span: Span, name_of: Callable[[str], str] = short_path) -> str:
    """Offset 0 stands for the whole file."""
    within = f":{span.line}:{span.column}" if span.line else f":offset {span.offset}" if span.offset else ""
    return name_of(span.path) + within


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number} {noun if number == 1 else plural or noun + 's'}"
