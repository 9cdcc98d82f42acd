"""Keeps a library as one text record for each of its entities, since llvmlite can only read bitcode whole."""

import os
import re
import sqlite3
import stat
from collections.abc import Iterator
from contextlib import closing, suppress

from kernel_lsp.frontends.llvm_ir import native
from kernel_lsp.frontends.llvm_ir.bitcode import read_bitcode
from kernel_lsp.frontends.llvm_ir.lexer import NAME
from kernel_lsp.model.digest import digest
from kernel_lsp.model.text import SourceText
from kernel_lsp.project.user_cache import cache_folder

LARGEST_LIBRARY = 64 << 20
_MOST_INDEXES = 16
_FORMAT = 1
_BITCODE_MAGIC = (b"BC\xc0\xde", b"\xde\xc0\x17\x0b")
# LLVM's printer starts each entity at the margin, and ends a body with a brace there.
_ENTITY = re.compile(
    rf"^(?:(?:define|declare) [^@\n]*(@{NAME})|([@%]{NAME}|!\d+|target \w+) =|attributes (#\d+) =).*", re.M | re.ASCII
)
_LOCAL = re.compile(rf"(?:define|@{NAME} =) (?:internal|private) ")
_EXTERNAL = re.compile(rf"declare |@{NAME} = (?:external|extern_weak) ")
_DEBUG_INFO = re.compile(r"\n *#dbg_.*|,? !(?:dbg|llvm\.loop|DIAssignID|heapallocsite) !\d+")
_COMDAT = re.compile(rf",? comdat(?:\(\${NAME}\))?(?=[ ,]|$)")


class UnreadableLibrary(Exception):
    """The message continues a sentence that starts with the library's name."""


def version_of(path: str) -> str:
    """Changes when the file does."""
    try:
        status = os.stat(path)
    except OSError as error:
        raise UnreadableLibrary(f"cannot be read ({error.strerror}): check its path, {path}") from None
    if not stat.S_ISREG(status.st_mode):
        raise UnreadableLibrary(f"is no file: check its path, {path}")
    if status.st_size > LARGEST_LIBRARY:
        raise UnreadableLibrary(f"is larger than the limit of {LARGEST_LIBRARY >> 20} MB")
    facts = _FORMAT, os.path.realpath(path), status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return digest(ascii(facts).encode())


def open_index(path: str, version: str) -> sqlite3.Connection:
    """A table `entities` of `key`, `visibility` and `text`. It is built once, and kept in the user's cache."""
    stored = os.path.join(cache_folder("libraries"), f"{version}.sqlite")
    if kept := _stored_index(stored):
        return kept
    index = sqlite3.connect(":memory:")
    index.execute("CREATE TABLE entities (key TEXT PRIMARY KEY, visibility TEXT, text TEXT)")
    with index:
        index.executemany("INSERT OR IGNORE INTO entities VALUES (?, ?, ?)", _entities(_printed(path)))
    _store(index, stored)
    if kept := _stored_index(stored):
        index.close()
    return kept or index


def _stored_index(stored: str) -> sqlite3.Connection | None:
    try:
        os.utime(stored)
        size = os.path.getsize(stored)
        index = sqlite3.connect(stored)
    except (OSError, sqlite3.Error):
        return None
    with suppress(sqlite3.Error):
        (pages,), (page_size,) = (index.execute(f"PRAGMA {name}").fetchone() for name in ("page_count", "page_size"))
        index.execute("SELECT 1 FROM entities LIMIT 1").fetchone()
        if pages * page_size == size:
            return index
    index.close()
    return None


def _store(index: sqlite3.Connection, stored: str) -> None:
    """A cache that cannot be written only costs time."""
    folder, temporary = os.path.dirname(stored), f"{stored}.{os.getpid()}.tmp"
    with suppress(OSError, sqlite3.Error):
        os.makedirs(folder, exist_ok=True)
        with closing(sqlite3.connect(temporary)) as copy:
            index.backup(copy)
        os.replace(temporary, stored)
        for entry in sorted(os.scandir(folder), key=lambda entry: -entry.stat().st_mtime_ns)[_MOST_INDEXES:]:
            os.unlink(entry.path)
    with suppress(OSError):
        os.unlink(temporary)


def _printed(path: str) -> str:
    try:
        with open(path, "rb") as file:
            data = file.read()
    except OSError as error:
        raise UnreadableLibrary(f"cannot be read ({error.strerror})") from None
    is_text = path.lower().endswith((".ll", ".llir")) and not data.startswith(_BITCODE_MAGIC)
    if not (is_text or data.startswith(_BITCODE_MAGIC)):
        raise UnreadableLibrary("is not LLVM bitcode. Give a `.bc` file, or text in a `.ll` file")
    try:
        text = _normalized(SourceText(path, data).text) if is_text else _disassembled(data)
    except native.InvalidModule as error:
        raise UnreadableLibrary(f"is damaged, or from a later LLVM: {error}. Install or build it anew") from None
    # One function's debug info leads to that of the whole library.
    return _DEBUG_INFO.sub("", text) if "!DICompileUnit" in text else text


def _normalized(text: str) -> str:
    module = native.parse(text)
    native.verify(module)
    return str(module)


def _disassembled(bitcode: bytes) -> str:
    text, complaint = read_bitcode(bitcode)
    if text is None or complaint:
        raise native.InvalidModule(complaint)
    return text


def _entities(text: str) -> Iterator[tuple[str, str, str]]:
    found = _ENTITY.search(text)
    while found:
        line, end = found[0], found.end()
        body = ""
        if line.startswith("define"):
            end = text.index("\n}\n", end) + 2
            body = text[found.end() : end]
        visibility = ""
        if line[0] in "d@":
            visibility = "local" if _LOCAL.match(line) else "declared" if _EXTERNAL.match(line) else "exported"
            line = _COMDAT.sub("", line) if " comdat" in line and 'c"' not in line else _without_last_comdat(line)
        yield found[1] or found[2] or found[3], visibility, line + body
        found = _ENTITY.search(text, end)


def _without_last_comdat(line: str) -> str:
    """Leaves a string constant alone."""
    string, quote, rest = line.rpartition('"')
    return string + quote + _COMDAT.sub("", rest)
