"""A missing brace makes clang misread all that follows. The indentation shows where that starts."""

import re

from kernel_lsp.frontends.c.lexer import code_of


def first_doubtful_line(data: bytes) -> int:
    """The line of the first `{` whose `}` has another indentation. 1 if there is none."""
    opened: list[tuple[int, int]] = []
    last_head = 1
    for number, line in enumerate(code_of(data).expandtabs().splitlines(), 1):
        indent = len(line) - len(line.lstrip())
        if not (opened or indent) and line and not line.startswith(b"}"):
            last_head = number
        for brace in re.findall(rb"[{}]", line):
            if brace == b"{":
                opened.append((number, indent))
            elif not opened:
                return last_head
            elif (pair := opened.pop())[1] != indent and line.lstrip().startswith(b"}"):
                return pair[0]
    return opened[-1][0] if opened else 1
