"""The steps of linking, on llvmlite's modules."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from kernel_lsp.frontends.llvm_ir import native


class Linker:
    """Each step raises `native.InvalidModule` with LLVM's own words."""

    def __init__(self, text: str) -> None:
        # Modules can only be linked within one context.
        self._context = native.binding().create_context()
        self._module = native.parse(text, self._context)
        self._parts: list[Any] = []

    def retarget(self, triple: str | None, data_layout: str | None) -> None:
        if triple:
            self._module.triple = triple
        if data_layout:
            self._module.data_layout = data_layout

    def load(self, text: str) -> None:
        part = native.parse(text, self._context)
        part.triple, part.data_layout = self._module.triple, self._module.data_layout
        self._parts.append(part)

    def link(self) -> None:
        while self._parts:
            try:
                self._module.link_in(self._parts.pop(0))
            except RuntimeError as error:
                raise native.InvalidModule(str(error).strip()) from None

    def internalize(self, symbols: Iterable[str]) -> None:
        for symbol in symbols:
            for find in (self._module.get_function, self._module.get_global_variable):
                with suppress(NameError):
                    find(symbol).linkage = "internal"

    def drop_unused(self) -> None:
        native.apply_passes(self._module, ["global_dead_code_eliminate"])

    def verify(self) -> None:
        native.verify(self._module)

    def result(self, *, as_text: bool) -> bytes:
        return str(self._module).encode() if as_text else bytes(self._module.as_bitcode())


def check_data_layout(data_layout: str) -> None:
    """LLVM aborts the process if it is given a wrong one in any other way."""
    if not data_layout.isascii() or not data_layout.isprintable() or '"' in data_layout or "\\" in data_layout:
        raise native.InvalidModule("it has characters that no layout has")
    native.parse(f'target datalayout = "{data_layout}"')


def renamed(text: str, names: Mapping[str, str]) -> str:
    """Of functions that the module only declares. One that it declares under both names keeps one declaration."""
    for old, new in names.items():
        if f"@{new}(" in text:
            text = "\n".join(
                line for line in text.split("\n") if not (line.startswith("declare") and f"@{old}(" in line)
            )
        text = text.replace(f"@{old}(", f"@{new}(")
    return text
