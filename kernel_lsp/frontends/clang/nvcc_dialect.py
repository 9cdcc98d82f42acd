"""Rewrites code that nvcc accepts and clang rejects. Every byte keeps its offset.

nvcc allows spaces inside `<<<` and `>>>`, a `__shared__` object with any constructor (which it never runs), an `extern
__shared__` object of any type, a launch from a kernel, a special register with one `%` in inline PTX, and `#pragma
unroll` before any statement.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import count

from kernel_lsp.frontends.c.lexer import DIRECTIVE, blank, code_of, without_directives
from kernel_lsp.frontends.clang.driver import CompileError
from kernel_lsp.model.text import SourceText, decode

_SPACED_OPENING = re.compile(rb"<(?:<\s++<|\s++<\s*+<)")
_OPENING = re.compile(rb"(operator\s*+)?(<\s*+<\s*+<)")
_CLOSING = re.compile(rb">\s*+>\s*+>(?=\s*+\()")
_SPACED_CLOSING = re.compile(rb">(?:>\s++>|\s++>\s*+>)\s*+\(")
_ASSEMBLY = re.compile(rb"\b(?:__)?asm(?:__)?\b[\w\s]*+\([^;:]*+:[^;]*")
_SPECIAL_REGISTER = re.compile(rb"( ?)(?<!%)%(?=[A-Za-z_]{2})")

_NO_LOOP = "expected a for, while, or do-while loop to follow '#pragma unroll'"
_NEEDS_RELOCATION = re.compile(r"__shared__ variable .* cannot be 'extern'|kernel launch from .* requires relocatable")
_OBJECT_REFUSED = re.compile(r"initializ|constructor|destructor")
_STORAGE = re.compile(rb"\b(?:__shared__|__device__|static)\b")
_DECLARATOR = re.compile(rb"\s*+(\w+)\s*+((?:\[[^;]*?\]\s*+)*)([,;])")
SLOT_SUFFIX = "__klsp"
"""Ends the name of the variable that replaces such an object."""
# A union runs no constructor of its member.
_UNINITIALIZED = (
    "union {name}_slot {{ {type} {name}{extents}; __device__ {name}_slot() {{}} __device__ ~{name}_slot() {{}} }};"
    "__shared__ {name}_slot {name}{suffix}; static constexpr auto &{name} = {name}{suffix}.{name};"
)


def as_clang_spells_it(data: bytes) -> bytes:
    """The rewrites that need no compile."""
    return _with_escaped_registers(_with_plain_launches(data))


def _with_escaped_registers(data: bytes) -> bytes:
    """The second `%` takes the place of a space. With no room for it, the register becomes a plain name."""
    for found in _ASSEMBLY.finditer(code_of(data)) if b"asm" in data else ():
        start, end = found.start(), found.start() + found[0].index(b":")
        data = (
            data[:start] + _SPECIAL_REGISTER.sub(lambda each: b"%%" if each[1] else b"_", data[start:end]) + data[end:]
        )
    return data


def _with_plain_launches(data: bytes) -> bytes:
    """The spaces move to the inside of the brackets."""
    if not (_SPACED_OPENING.search(data) or (b"<<<" in data and _SPACED_CLOSING.search(data))):
        return data
    code, text = code_of(data), bytearray(data)
    for opening in _OPENING.finditer(code):
        if not opening[1] and (closing := _CLOSING.search(code, opening.end())):
            text[opening.start() : opening.end()] = b"<<<" + opening[0].replace(b"<", b"")
            text[closing.start() : closing.end()] = closing[0].replace(b">", b"") + b">>>"
    return bytes(text)


def workarounds_for(
    errors: Iterable[CompileError], source_of: Callable[[str], SourceText]
) -> tuple[tuple[str, ...], Mapping[str, bytes]]:
    """The flags and the changed texts that fix the errors that nvcc would not give."""
    flags, refused, texts = set(), dict[str, set[int]](), dict[str, bytes]()
    for error in errors:
        if _NEEDS_RELOCATION.match(error.message):
            flags.add("-fgpu-rdc")
        elif error.places and error.message == _NO_LOOP:
            source = source_of((place := error.places[0]).path)
            data = texts.get(place.path, source.data)
            before = DIRECTIVE.finditer(code_of(source.data), 0, source.byte_at(place.line, place.column))
            for start, end in [each.span() for each in before if each[1] == b"pragma" and b"unroll" in each[2]][-1:]:
                texts[place.path] = data[:start] + blank(data[start:end]) + data[end:]
        elif error.places and _OBJECT_REFUSED.search(error.message):
            place = error.places[0]
            refused.setdefault(place.path, set()).add(source_of(place.path).byte_at(place.line, place.column))
    numbers = count()
    for path, offsets in sorted(refused.items()):
        data = texts.get(path) or source_of(path).data
        # The new declaration is longer than the old, so a macro holds it.
        for start, end, declaration in _declarations(data, offsets):
            macro = f"__KLSP_{next(numbers)}"
            flags.add(f"-D{macro}={declaration}")
            spaces = blank(data[start:end]).replace(b" " * len(macro), macro.encode(), 1)
            data = texts[path] = data[:start] + spaces + data[end:]
    return tuple(sorted(flags)), texts


def _declarations(data: bytes, names: set[int]) -> Iterator[tuple[int, int, str]]:
    """The extent of each `__shared__` declaration with a name at one of the offsets, and what is to replace it."""
    code, end = without_directives(code_of(data)), 0
    for name in sorted(names):
        head = code[max(code.rfind(mark, 0, name) for mark in b";{}") + 1 : name]
        if name < end or b"__shared__" not in head or b"extern" in head.split():
            continue
        first, type_name = name - len(head.lstrip()), decode(b" ".join(_STORAGE.sub(b"", head).split()))
        parts, end = [], name
        while found := _DECLARATOR.match(code, end):
            extents = decode(b" ".join(found[2].split()))
            parts.append(
                _UNINITIALIZED.format(type=type_name, name=decode(found[1]), extents=extents, suffix=SLOT_SUFFIX)
            )
            end = found.end()
            if found[3] == b";":
                yield first, end, "".join(parts)
                break
