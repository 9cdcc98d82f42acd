"""Keeps users' text from being read as Markdown."""

import re

from kernel_lsp.model.text import printable


def code(text: str) -> str:
    """An inline code span that no backtick or line end in `text` can close."""
    text = " ".join(printable(text).split()) or " "
    fence = "`" * (max(map(len, re.findall("`+", text)), default=0) + 1)
    padding = " " if len(fence) > 1 else ""
    return f"{fence}{padding}{text}{padding}{fence}"


def block(text: str, language: str = "") -> str:
    fence = "`" * max(3, max(map(len, re.findall("`+", text)), default=0) + 1)
    return f"{fence}{language}\n{printable(text)}\n{fence}"


def plain(text: str) -> str:
    return _escaped(text).strip()


def _escaped(text: str) -> str:
    return re.sub(r"([\\`*_\[\]<>&|~!#])", r"\\\1", re.sub(r"\s+", " ", printable(text)))


def table(header: list[str], rows: list[list[str]]) -> str:
    """Cells are Markdown already. A bar ends a cell even inside a code span, so it is escaped here."""
    lines = [header, ["---"] * len(header), *rows]
    return "\n".join("| " + " | ".join(re.sub(r"(?<!\\)\|", r"\\|", cell) for cell in line) + " |" for line in lines)


def sentence(message: str) -> str:
    """A message in the style of findings, where names stand in backticks and the rest is plain."""
    parts = message.split("`")
    if len(parts) % 2 == 0:
        return plain(message)
    return "".join(code(part) if index % 2 else _escaped(part) for index, part in enumerate(parts))
