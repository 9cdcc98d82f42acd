"""Lets the files of a batch share libclang's parse of the system headers that they start with."""

import os
import tempfile
from collections.abc import Callable, Mapping

from kernel_lsp.frontends.clang import ast as libclang
from kernel_lsp.frontends.clang.ast import Ast
from kernel_lsp.frontends.clang.preamble import after_preamble, split_preamble
from kernel_lsp.model.text import SourceText

_MOST_SAVED = 8
_Key = tuple[tuple[str, ...], bytes]


class SharedParses:
    """Only where no line of the project is among those headers: then nothing is read of them but their names."""

    def __init__(self) -> None:
        self._seen: set[_Key] = set()
        self._saved: dict[_Key, tuple[str, tuple[str, ...]] | None] = {}
        self._folder: tempfile.TemporaryDirectory[str] | None = None

    def parse(
        self,
        path: str,
        arguments: tuple[str, ...],
        texts: Mapping[str, bytes],
        text_of: Callable[[str], SourceText],
        is_own: Callable[[str], bool],
    ) -> Ast | None:
        """None if the file must be parsed whole."""
        directives, rest = split_preamble(texts[path])
        key = arguments, directives
        if len(texts) > 1 or not all(line.startswith(b"#include <") for line in directives.splitlines()):
            return None
        if key in self._seen and key not in self._saved and len(self._saved) < _MOST_SAVED:
            self._saved[key] = self._save(key, text_of, is_own)
        self._seen.add(key)
        if (saved := self._saved.get(key)) is None:
            return None
        flags = (*after_preamble(arguments), "-include-pch", saved[0], "-Xclang", "-fno-validate-pch")
        try:
            ast = Ast(libclang.parse(path, flags, {path: rest}, own_declarations=True), text_of)
        except libclang.Unparsable:
            return None
        ast.includes = dict.fromkeys(saved[1]) | {
            name: at for name, at in ast.includes.items() if f"{name}.pch" != saved[0]
        }
        return ast

    def _save(
        self, key: _Key, text_of: Callable[[str], SourceText], is_own: Callable[[str], bool]
    ) -> tuple[str, tuple[str, ...]] | None:
        arguments, directives = key
        try:
            self._folder = self._folder or tempfile.TemporaryDirectory(prefix="kernel-lsp-")
            header = os.path.join(self._folder.name, f"{len(self._saved)}.h")
            with open(header, "wb") as file:
                file.write(directives)
            ast = Ast(libclang.parse(header, arguments, {}), text_of)
        except (OSError, libclang.Unparsable):
            return None
        if ast.has_errors or not ast.includes or any(map(is_own, ast.includes)):
            return None
        return (f"{header}.pch", tuple(ast.includes)) if libclang.save(ast.translation_unit, f"{header}.pch") else None
