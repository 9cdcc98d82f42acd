"""Readable names for Itanium symbols, by the C++ runtime's own demangler."""

import ctypes
import re
from functools import cache, lru_cache
from typing import Any

from kernel_lsp.model.text import decode

_LONGEST_SYMBOL = 4096


@cache
def _runtime() -> Any:
    for name in ("libstdc++.so.6", "libc++abi.dylib", "libc++abi.so.1"):
        try:
            return ctypes.CDLL(name)
        except OSError:
            continue
    return None


@lru_cache(maxsize=4096)
def demangle(symbol: str) -> str:
    """The symbol itself where it is not mangled, or cannot be read here."""
    if not (symbol.startswith("_Z") and symbol.isascii() and len(symbol) < _LONGEST_SYMBOL and _runtime()):
        return symbol
    function = _runtime()["__cxa_demangle"]
    function.restype = ctypes.c_void_p
    address = function(symbol.encode(), None, None, None)
    if not address:
        return symbol
    readable = decode(ctypes.string_at(address))
    ctypes.CDLL(None).free(ctypes.c_void_p(address))
    return readable


def qualified_name(symbol: str) -> str:
    """`ns::power` for `int ns::power<int>(int, int)`."""
    name = demangle(symbol).replace("(anonymous namespace)::", "").replace("operator()", "operator\0")
    while (shorter := re.sub(r"<[^<>]*>|\([^()]*\)( const)?|\[abi:\w+\]", "", name)) != name:
        name = shorter
    name = name.replace("\0", "()")
    return name if "operator " in name else name.rpartition(" ")[2]
