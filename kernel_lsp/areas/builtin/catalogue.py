"""The standard's built-in functions: their signatures, and a line on what each does."""

import os
import re
from collections.abc import Iterator
from functools import cache, lru_cache
from itertools import pairwise, product
from typing import NamedTuple

from kernel_lsp.areas.builtin.mangling import base_name

_SIGNED = ("char", "short", "int", "long")
INTEGERS = tuple(name for signed in _SIGNED for name in (signed, f"u{signed}"))
REALS = ("float", "double", "half")
WIDTHS = ("", "2", "3", "4", "8", "16")
_SETS = {"integers": INTEGERS, "reals": REALS, "numbers": REALS + INTEGERS, "-": ("",), "?": ()}
_SIGNED_OF = {"half": "short", "float": "int", "double": "long", **{each: each.lstrip("u") for each in INTEGERS}}
_ROUNDINGS = ("", "_rte", "_rtz", "_rtp", "_rtn")
_SIGNATURE = re.compile(r"([^:=]+): (.*?) \((.*)\)")
_GENERIC = re.compile(r"\b([siuw]?gentypem?|intn)\b")


class Overload(NamedTuple):
    returns: str
    parameters: tuple[str, ...]
    """Types alone, with qualifiers and address spaces."""

    def spelled(self, name: str) -> str:
        return f"{name}({', '.join(self.parameters)})"


class Signature(NamedTuple):
    returns: str
    parameters: tuple[str, ...]
    """Each with its name."""
    elements: tuple[str, ...]
    """What `gentype` is made of. None at all: the signature is a sketch, which calls are not checked against."""
    widths: tuple[str, ...]

    def spelled(self, name: str) -> str:
        return f"{self.returns} {name}({', '.join(self.parameters)})"

    def overloads(self) -> Iterator[Overload]:
        types = [self.returns, *(re.sub(r" ?\w+$", "", parameter) for parameter in self.parameters)]
        other_widths = self.widths if "gentypem" in self.returns else ("",)
        for element, width, other in product(self.elements, self.widths, other_widths):
            meaning = _meanings(element, width, other)
            returns, *parameters = ("".join(meaning.get(part, part) for part in _GENERIC.split(each)) for each in types)
            yield Overload(returns, tuple(parameters))


class Builtin(NamedTuple):
    name: str
    summary: str
    signatures: tuple[Signature, ...]
    since: str = "1.0"

    @property
    def is_sketch(self) -> bool:
        return not all(signature.elements for signature in self.signatures)


def _meanings(element: str, width: str, other_width: str) -> dict[str, str]:
    signed = _SIGNED_OF.get(element, "")
    wider = dict(pairwise(_SIGNED)).get(signed, "")
    return {
        "gentype": element + width,
        "sgentype": element,
        "igentype": signed + width,
        "ugentype": f"u{signed}{width}",
        "wgentype": element.removesuffix(signed) + wider + width,
        "gentypem": element + other_width,
        "ugentypem": f"u{signed}{other_width}",
        "intn": f"int{width}",
    }


@cache
def builtins() -> dict[str, Builtin]:
    with open(os.path.join(os.path.dirname(__file__), "standard.txt"), encoding="utf-8") as file:
        blocks = file.read().split("\n\n")[1:]
    listed = (builtin for block in blocks for builtin in _read_block(block.splitlines()))
    return {builtin.name: builtin for builtin in (*listed, *_conversions())}


def is_builtin(symbol: str) -> bool:
    return base_name(symbol) in builtins()


@lru_cache(maxsize=256)
def overloads_of(name: str) -> tuple[Overload, ...]:
    return tuple(dict.fromkeys(each for signature in builtins()[name].signatures for each in signature.overloads()))


def _read_block(lines: list[str]) -> Iterator[Builtin]:
    since = lines.pop(0).removeprefix("since ") if lines[0].startswith("since ") else "1.0"
    signatures = tuple(_read_signature(*found.groups()) for line in lines if (found := _SIGNATURE.fullmatch(line)))
    for line in lines[len(signatures) :]:
        pattern, _, summary = line.partition(" = ")
        if "{n}" not in pattern:
            yield from (Builtin(name, summary, signatures, since) for name in _expanded(pattern))
            continue
        for width in signatures[0].widths:
            fixed = tuple(signature._replace(widths=(width,)) for signature in signatures)
            yield from (Builtin(name, summary, fixed, since) for name in _expanded(pattern.replace("{n}", width)))


def _read_signature(types: str, returns: str, parameters: str) -> Signature:
    sets, _, listed = types.partition("/")
    elements = tuple(element for name in sets.split() for element in _SETS.get(name, (name,)))
    widths = {"": WIDTHS, "2+": WIDTHS[1:]}.get(listed) or tuple("" if n == "1" else n for n in listed.split(","))
    return Signature(returns, tuple(parameters.split(", ")) if parameters else (), elements, widths)


def _expanded(pattern: str) -> Iterator[str]:
    return map("".join, product(*(part.split(",") for part in re.split("[{}]", pattern))))


def _conversions() -> Iterator[Builtin]:
    for element, width in product(REALS + INTEGERS, WIDTHS):
        signatures = (Signature(element + width, ("gentype x",), REALS + INTEGERS, (width,)),)
        rounding = "to the nearest" if element in REALS else "toward 0"
        summary = f"Converts each component. It rounds {rounding} unless a suffix says otherwise."
        for saturation, suffix in product(("", "_sat") if element in INTEGERS else ("",), _ROUNDINGS):
            held = " The result is held within the type's range." if saturation else ""
            yield Builtin(f"convert_{element}{width}{saturation}{suffix}", summary + held, signatures)
