"""What a command hands to the editor to show. Both of our editors' plugins know each kind."""

from collections.abc import Sequence
from typing import Any

from kernel_lsp.model.text import printable

View = dict[str, Any]


def message(words: str) -> View:
    return {"kind": "message", "message": printable(words)}


def file(uri: str) -> View:
    return {"kind": "file", "uri": uri}


def text(title: str, language: str, content: str) -> View:
    """`language` is an LSP language identifier."""
    return {"kind": "text", "title": printable(title), "language": language, "text": printable(content)}


def diff(title: str, language: str, before: str, after: str, summary: str) -> View:
    """`summary` is Markdown. Our plugins open on it, with the two sides one step away."""
    texts = {"before": printable(before), "after": printable(after), "summary": printable(summary)}
    return {"kind": "diff", "title": printable(title), "language": language, **texts}


def question(prompt: str, *, choices: Sequence[str] | None = None, value: str = "") -> View:
    """The editor runs the command again, with the choice or the typed text as one more argument."""
    offer = {"value": printable(value)} if choices is None else {"choices": [printable(each) for each in choices]}
    return {"kind": "question", "prompt": printable(prompt), **offer}
