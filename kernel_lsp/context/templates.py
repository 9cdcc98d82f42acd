"""Kernel files that a generator reads, and no compiler."""

import re

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context.wrappers import open_quote
from kernel_lsp.frontends.c.lexer import code_of
from kernel_lsp.model.span import Span

# Of Mako and the shell, CMake, Jinja, Python's `%`, and names after a `%` that has no left side.
_MARKER = re.compile(
    rb"\$\{[^{}\r\n]{1,80}\}|@[A-Za-z_]\w*@|(?<![=,{\s])\s*\{\{ *[A-Za-z_][\w.]* *\}\}|\{%-? *(?:if|for|set|macro)\b"
    rb"|%\(\w+\)[sd]\b(?!\w)|(?:[(,;{=]|\b(?:void|(?:__)?global|const))\s*%[A-Z]\w+|\n[ \t]*% ?(?:for|if) .*:\r?\n"
)


def template_marker(unit: Unit) -> Span | None:
    """The first thing to be filled in, in a file that does not compile."""
    data = unit.texts[unit.path]
    found = open_quote(data) or _MARKER.search(code_of(data))
    if found is None or not unit.as_written().errors:
        return None
    return unit.source.span_of_bytes(found.end() - len(found[0].lstrip()), found.start() + len(found[0].rstrip()))
