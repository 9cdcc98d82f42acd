"""How each release stores the attributes. The reader and the writer both follow these descriptions."""

from collections.abc import Mapping
from enum import StrEnum
from typing import NamedTuple

from kernel_lsp.frontends.mlir.schema import SCHEMA, Field


class Storage(StrEnum):
    VARINT = ""
    STRING = "$"
    """An index into the strings."""
    BYTE = "%"
    REQUIRED = "!"
    """An index into the attributes."""
    OPTIONAL = "?"
    """0, or `value << 1 | 1`: of an attribute's index, or of a number."""
    LIST = "*"
    """A byte 0; or a byte 1, a count, and the items: varints if they are numbers, else optional."""


class Slot(NamedTuple):
    field: Field
    storage: Storage


Encoding = Mapping[str, tuple[Slot, ...]]

# An entry starts with its code, which is its position here.
_REFERENCE = {
    "di_basic_type": "tag name$ sizeInBits encoding",
    "di_compile_unit": """id! sourceLanguage file! producer? isOptimized% emissionKind isDebugInfoForProfiling%
        nameTableKind splitDebugFilename? importedEntities*""",
    "di_composite_type": """recId? isRecSelf% tag name? file? line scope? baseType? flags sizeInBits alignInBits
        dataLocation? rank? allocated? associated? elements*""",
    "di_derived_type": """tag name? file? line scope? baseType? sizeInBits alignInBits offsetInBits dwarfAddressSpace?
        flags extraData?""",
    "di_expression_elem": "opcode arguments*",
    "di_expression": "operations*",
    "di_file": "name$ directory$",
    "di_global_variable": "scope? name? linkageName? file! line type! isLocalToUnit% isDefined% alignInBits",
    "di_global_variable_expression": "var! expr?",
    "di_imported_entity": "tag scope! entity! file? line name? elements*",
    "di_label": "scope! name? file? line",
    "di_lexical_block": "scope! file? line column",
    "di_lexical_block_file": "scope! file? discriminator",
    "di_local_variable": "scope! name? file? line arg alignInBits type? flags",
    "di_namespace": "name? scope? exportSymbols%",
    "di_subprogram": """recId? isRecSelf% id? compileUnit? scope? name? linkageName? file? line scopeLine
        subprogramFlags type? retainedNodes* annotations*""",
    "di_subrange": "count? lowerBound? upperBound? stride?",
    "di_subroutine_type": "callingConvention types*",
    "loop_annotation": """disableNonforced? vectorize? interleave? unroll? unrollAndJam? licm? distribute? pipeline?
        peeled? unswitch? mustProgress? isVectorized? startLoc? endLoc? parallelAccesses*""",
}
KIND_OF_CODE = tuple(_REFERENCE)
CODE_OF_KIND = {kind: code for code, kind in enumerate(KIND_OF_CODE)}


def _changed(base: dict[str, str], **changes: str) -> dict[str, str]:
    """In a change, `-name` takes a field out, and any other word adds or replaces one."""
    described = dict(base)
    for kind, change in changes.items():
        words = {word.strip("-$%!?*"): word for word in f"{base[kind]} {change}".split()}
        described[kind] = " ".join(words[name] for name in SCHEMA[kind] if not words.get(name, "-").startswith("-"))
    return described


_C = _changed(_REFERENCE, di_compile_unit="-isDebugInfoForProfiling -splitDebugFilename -importedEntities")
_B = _changed(_C, di_derived_type="-file -line -scope")
_A = _changed(_B, di_derived_type="-flags")
_E = _changed(_REFERENCE, di_compile_unit="recId? isRecSelf% id?")
_F = _changed(_E, di_compile_unit="file?", di_composite_type="identifier? discriminator?")
_G = _changed(_F, di_compile_unit="sourceLanguageDialect")
VARYING_KINDS = frozenset(kind for kind, words in _A.items() if words.split() != _G[kind].split())


class Layout(NamedTuple):
    name: str
    producer: str
    encoding: Encoding
    """Empty where every attribute is stored as text."""
    holds: Mapping[str, frozenset[str]]
    """The kinds and the fields that the release knows."""
    has_brackets: bool = False
    """Its text has a subprogram's lists in brackets."""
    has_ranges: bool = True
    """A location may be a range."""


def _slots(kind: str, words: str) -> tuple[Slot, ...]:
    names = [word.rstrip("$%!?*") for word in words.split()]
    return tuple(
        Slot(SCHEMA[kind][name], Storage(word[len(name) :])) for name, word in zip(names, words.split(), strict=True)
    )


def _native(name: str, producer: str, described: dict[str, str], *, has_brackets: bool = False) -> Layout:
    encoding = {kind: _slots(kind, words) for kind, words in described.items()}
    stored = {kind: frozenset(slot.field.name for slot in slots) for kind, slots in encoding.items()}
    holds = {kind: frozenset(fields) for kind, fields in SCHEMA.items()} | stored
    return Layout(name, producer, encoding, holds, has_brackets)


_TRUNK = "MLIR23.0.0git"
_LLVM_22 = _native("llvm-22", "MLIR22.1.8", _A)
_LLVM_21 = Layout("llvm-21", "MLIR21.1.8", {}, _LLVM_22.holds)
_LACKS_19 = {
    "di_composite_type": {"isRecSelf"},
    "di_local_variable": {"flags"},
    "di_subprogram": {"recId", "isRecSelf", "retainedNodes", "annotations"},
}
_HOLDS_19 = {
    kind: fields - _LACKS_19.get(kind, set())
    for kind, fields in _LLVM_22.holds.items()
    if kind not in ("di_annotation", "di_common_block", "di_generic_subrange", "di_imported_entity")
}
PORTABLE = Layout("portable", "kernel-lsp portable", {}, _HOLDS_19, has_ranges=False)

LAYOUTS = {
    layout.name: layout
    for layout in (
        _LLVM_22,
        _native("jaxlib-0.10.0", _TRUNK, _REFERENCE, has_brackets=True),
        _native("jaxlib-0.10.2", _TRUNK, _F, has_brackets=True),
        _native("jaxlib-0.10.1", _TRUNK, _F, has_brackets=True),
        _native("jaxlib-0.9.2", _TRUNK, _C),
        _native("jaxlib-0.9.1", _TRUNK, _B),
        _native("jaxlib-0.9.0", "MLIR22.0.0git", _A),
        _native("llvm-0eee735c6f", _TRUNK, _E, has_brackets=True),
        _native("rocm-8e8838ae67", _TRUNK, _G, has_brackets=True),
        _LLVM_21,
        Layout("llvm-19", "MLIR19.1.7", {}, _HOLDS_19, has_ranges=False),
        PORTABLE,
    )
}
