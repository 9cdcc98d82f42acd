"""Between the client's URIs and our paths."""

import os
from pathlib import Path
from urllib.parse import unquote, urlsplit

from kernel_lsp.model.digest import digest

_BINARY_SCHEME = "kernel-lsp-binary"
_TEXT_SUFFIXES = {".bc": ".ll", ".spv": ".spvasm", ".mlirbc": ".mlir"}


def path_of(uri: str) -> str | None:
    """None for a URI that names no file."""
    parts = urlsplit(uri)
    if parts.scheme.lower() != "file":
        return None
    host = f"//{parts.netloc}" if parts.netloc not in ("", "localhost") else ""
    path = unquote(parts.path, errors="surrogateescape")
    if os.name == "nt" and not host:
        path = path.removeprefix("/")  # The slash before the drive.
    return None if "\0" in path else os.path.abspath(host + path)


def binary_behind(uri: str, *, of_files: bool) -> str | None:
    """The path of the binary file, if this is the text that our plugins show of one."""
    parts = urlsplit(uri)
    if parts.scheme == _BINARY_SCHEME:
        uri = parts._replace(scheme="file", path=parts.path.rpartition(".")[0]).geturl()
    elif not of_files:
        return None
    path = path_of(uri)
    return path if path and os.path.splitext(path)[1].lower() in _TEXT_SUFFIXES else None


def text_form_path(binary: str) -> str:
    """Beside the binary, so that its settings hold."""
    return stand_in_path(uri_of(binary), os.path.dirname(binary)) + _TEXT_SUFFIXES[os.path.splitext(binary)[1].lower()]


def stand_in_path(uri: str, folder: str) -> str:
    """For a document that is no file: a path that keeps its extension, and hides no real file."""
    name = "".join(filter(str.isprintable, os.path.basename(unquote(urlsplit(uri).path))))
    return os.path.join(folder, f"{digest(uri.encode(errors='replace'))[:8]}-{name[-100:]}")


def uri_of(path: str) -> str:
    return Path(os.path.abspath(path)).as_uri()
