"""Reads the symbols that clang gives to OpenCL's overloaded functions."""

import re
from functools import lru_cache

_NAME = re.compile(r"_Z(\d{1,4})")
_LONGEST_PARAMETERS = 400
_SCALARS = {
    "v": "void",
    "b": "bool",
    "c": "char",
    "a": "char",
    "h": "uchar",
    "s": "short",
    "t": "ushort",
    "i": "int",
    "j": "uint",
    "l": "long",
    "m": "ulong",
    "x": "long",
    "y": "ulong",
    "f": "float",
    "d": "double",
    "Dh": "half",
    "DF16_": "half",
    "z": "...",
}
_TOKEN = re.compile(r"Dh|DF16_|Dv(\d+)_|S([0-9A-Z]*)_|U?(\d+)|.")
_QUALIFIERS = {"K": "const", "V": "volatile", "r": "restrict"}
# SPIR's numbers, which GPU targets share for global and local memory.
_SPACES = {"AS1": "global", "AS2": "constant", "AS3": "local", "AS4": "generic"}
_IGNORED = re.compile(r"\b(const|volatile|restrict|global|constant|local|generic|private|AS\d+) ")
_ALIASES = {"cl_mem_fence_flags": "uint", "ocl_event": "event_t", "ocl_sampler": "sampler_t"}


class _Unreadable(Exception):
    pass


def _split(symbol: str) -> tuple[str, str]:
    found = _NAME.match(symbol)
    if found is None:
        return symbol, ""
    end = found.end() + int(found[1])
    return symbol[found.end() : end], symbol[end:]


def base_name(symbol: str) -> str:
    """`sqrt` for `_Z4sqrtf`, and for PoCL's `_Z8_cl_sqrtf`. Any other symbol stays as it is."""
    name, parameters = _split(symbol)
    return name.removeprefix("_cl_") if parameters else symbol


@lru_cache(maxsize=4096)
def parameters_of(symbol: str) -> tuple[str, ...] | None:
    """The types as OpenCL C spells them. None if the symbol does not tell them, or uses more than built-ins need."""
    text = _split(symbol)[1]
    if not text or len(text) > _LONGEST_PARAMETERS:
        return None
    reader, types = _Reader(text), []
    try:
        while reader.at < len(text):
            types.append(reader.type())
    except _Unreadable:
        return None
    return () if types == ["void"] else tuple(types)


def spelled(symbol: str) -> str:
    """`sqrt(float)`."""
    parameters = parameters_of(symbol)
    return base_name(symbol) if parameters is None else f"{base_name(symbol)}({', '.join(parameters)})"


def bare(parameter: str) -> str:
    """Without qualifiers and address spaces, which targets and releases mangle each in their own way."""
    name = _IGNORED.sub("", parameter)
    return _ALIASES.get(name, name)


class _Reader:
    def __init__(self, text: str) -> None:
        self.at = 0
        self._text = text
        self._seen: list[str] = []

    def type(self) -> str:
        qualifiers = []
        while qualifier := self._qualifier():
            qualifiers.append(qualifier)
        name = self._unqualified()
        return self._remembered(" ".join([*reversed(qualifiers), name])) if qualifiers else name

    def _qualifier(self) -> str | None:
        token = self._peek()
        if token[0] in _QUALIFIERS:
            self.at = token.end()
            return _QUALIFIERS[token[0]]
        if token[0][0] == "U" and token[3] and not self._text.startswith("U7_Atomic", self.at):
            name = self._word(token)
            return _SPACES.get(name, name.removeprefix("CL"))
        return None

    def _unqualified(self) -> str:
        token = self._peek()
        self.at = token.end()
        if token[0] in _SCALARS:
            return _SCALARS[token[0]]
        if token[0] == "P":
            return self._remembered(f"{self.type()} *")
        if token[1]:
            return self._remembered(self.type() + token[1])
        if token[2] is not None and (index := int(token[2], 36) + 1 if token[2] else 0) < len(self._seen):
            return self._seen[index]
        if token[3]:
            name = self._word(token)
            return self._remembered(f"atomic_{self.type()}" if name == "_Atomic" else _ALIASES.get(name, name))
        raise _Unreadable

    def _peek(self) -> re.Match[str]:
        if token := _TOKEN.match(self._text, self.at):
            return token
        raise _Unreadable

    def _word(self, length: re.Match[str]) -> str:
        self.at = length.end() + int(length[3])
        if self.at > len(self._text) or self.at == length.end():
            raise _Unreadable
        return self._text[length.end() : self.at]

    def _remembered(self, name: str) -> str:
        self._seen.append(name)
        return name
