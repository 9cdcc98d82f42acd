"""Tells the names that an OpenCL file expects from its host from those that are mistakes."""

import re

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context import absent, pasting
from kernel_lsp.context.declared import HostMacros
from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.frontends.c.lexer import DIRECTIVE, uncommented

_DECLARES = (
    rb"(?:\b(?!(?:return|else|case|do|goto|sizeof)\b)[A-Za-z_]\w*\s+|(?:const|global|local|constant)\s+\w+\s*\*\s*)"
    rb"NAME\s*[=;,\[)]"
)
# An option in a string, or a helper that writes one, as in `Define(NAME, value)`.
_PASSES = rb"""["' ]-D ?NAME\b|["n](?:#define +|typedef [\w ]+ )NAME\b"""
_PASSES += rb"""|(?:[dD]efine|DEFINE|[mM]acro)\w*\s*\(\s*["']?NAME\b"""
_QUOTES = rb"""["'] ?NAME ?=?["']"""
_VENDOR = r"(?:qcom|img|arm|amd|intel|nv|xcl|altera)"
_VENDORS_EXTENSION = re.compile(rf"#\s*pragma\s+OPENCL\s+EXTENSION\s+cl_{_VENDOR}_\w+".encode())
_VENDORS_FUNCTION = re.compile(rf"_*{_VENDOR}_\w+")
_VENDORS_CONSTANT = re.compile(r"CLK?_\w+_(?:QCOM|IMG|ARM|AMD|INTEL|NV)")
_VECTOR = re.compile(r"(?:\w+_)?u?(?:char|short|int|long|half|float|double)(?:32|64)")


def _has(pattern: bytes, name: str, text: bytes) -> bool:
    word = name.encode()
    return word in text and bool(re.search(pattern.replace(b"NAME", word), text))


class Expected:
    def __init__(self, unit: Unit, near: Neighbours, macros: HostMacros) -> None:
        self._unit, self._near, self._macros = unit, near, macros
        self.code = b"\n".join(absent.own_code(unit, path) for path in absent.own_paths(unit))

    def of_a_vendor(self, names: list[str]) -> list[str]:
        """The built-ins and types of extensions that we do not know."""
        vectors = list(filter(_VECTOR.fullmatch, names)) if _VENDORS_EXTENSION.search(self.code) else []
        called = [name for name in names if _VENDORS_FUNCTION.fullmatch(name) and absent.is_called(self.code, name)]
        slips = absent.mistyped(self._unit, called) if called else ()
        return [*vectors, *filter(_VENDORS_CONSTANT.fullmatch, names), *(name for name in called if name not in slips)]

    def among(self, names: list[str], *, lacks_more: bool) -> list[str]:
        """With `lacks_more`, the file is known not to be whole, and less of a sign will do."""
        slips = absent.mistyped(self._unit, names)
        sure = [name for name in names if self._macros.get(name) or self._is_expected(name, name in slips)]
        if not (sure or lacks_more):
            return []
        return [name for name in names if name in sure or (name not in slips and self._is_meant(name))]

    def is_a_type(self, name: str) -> bool:
        messages = (error.message for error in absent.errors_of(self._unit))
        return f"unknown type name '{name}'" in messages or absent.is_used_as_a_type(self.code, name)

    def _is_expected(self, name: str, is_a_slip: bool) -> bool:
        if absent.looks_like_a_macro(name) and not is_a_slip:
            return True
        if self.is_declared_here(name):
            return False
        near, is_type = self._near, self.is_a_type(name)
        named = rb"\bNAME\b" if is_type and not is_a_slip else _QUOTES
        if any(_has(named, name, uncommented(near.data(path))) for path in near.mentioning(name, self._macros.hosts)):
            return True
        if set(pasting.definers(near, [name])) - set(absent.own_paths(self._unit)):
            return True
        return any(_has(_PASSES, name, near.data(path)) for path in near.mentioning(name))

    def _is_meant(self, name: str) -> bool:
        is_repeated = len(re.findall(rb"\b%b\b" % name.encode(), self.code)) > 2
        return not self.is_declared_here(name) and (is_repeated or self.is_a_type(name))

    def is_declared_here(self, name: str) -> bool:
        """As a variable, which is then out of scope, or has a type that is unknown itself."""
        return _has(_DECLARES, name, DIRECTIVE.sub(b"", self.code))
