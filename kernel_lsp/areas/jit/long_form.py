"""Reads a JSON item of an attribute's list, as Proteus's pass does."""

import json
from enum import Enum, auto
from typing import Any, NamedTuple

from kernel_lsp.areas.jit.constants import Constant, ConstantType, elements_of, type_numbered, type_of
from kernel_lsp.areas.jit.layout import Layout

KEYS = {
    "": {
        "arg": "the IR argument, counted from 1",
        "type": "the runtime constant type; by default that of a scalar argument",
        "arrinfo": "the elements of an ARRAY (11) or STATIC_ARRAY (9)",
        "objinfo": "the size of an OBJECT (12), and how it is passed",
    },
    "arrinfo": {
        "elt-type": "the runtime constant type of the elements",
        "num-elts": "the length, if it is fixed",
        "num-elts-pos": "the IR argument that holds the length, counted from 0",
        "num-elts-type": "the runtime constant type of that argument",
    },
    "objinfo": {
        "size": "the object's size in bytes",
        "pass-by-value": "true if the argument is the object, false if it points to it",
    },
}


class Harm(Enum):
    ABORTS = auto()
    IGNORED = auto()
    """The pass passes over what is written."""
    UNSET = auto()
    """The pass goes on with an uninitialized value."""


class Flaw(NamedTuple):
    harm: Harm
    message: str
    key: str = ""
    """The key to underline; empty for the whole item."""


class LongForm(NamedTuple):
    written_index: int | None = None
    """`arg`, if it is an integer."""
    stated_type: ConstantType | None = None
    constant: Constant | None = None
    flaws: tuple[Flaw, ...] = ()

    @property
    def aborts(self) -> bool:
        return any(flaw.harm is Harm.ABORTS for flaw in self.flaws)


def read_long_form(text: str, layout: Layout) -> LongForm:
    try:
        entry = json.loads(text, parse_constant=_refuse)
    except (ValueError, RecursionError) as error:
        reason = (
            error.msg[:1].lower() + error.msg[1:] if isinstance(error, json.JSONDecodeError) else "not a JSON value"
        )
        return LongForm(flaws=(Flaw(Harm.ABORTS, f"this string is not JSON ({reason})"),))
    if not isinstance(entry, dict):
        advice = f". Write the index without quotes: {entry}" if _integer(entry) is not None else ""
        return LongForm(flaws=(Flaw(Harm.ABORTS, f"this string is not a JSON object{advice}"),))
    return _Reader(entry, layout).read()


def _refuse(word: str) -> None:
    raise ValueError(word)


def _integer(value: Any) -> int | None:
    """LLVM's JSON reader takes 2.0 for an integer."""
    is_whole = isinstance(value, int | float) and not isinstance(value, bool) and abs(value) < 2**63 and value % 1 == 0
    return int(value) if is_whole else None


class _Reader:
    def __init__(self, entry: dict[str, Any], layout: Layout) -> None:
        self.entry = entry
        self.layout = layout
        self.flaws: list[Flaw] = []

    def flaw(self, harm: Harm, message: str, key: str = "") -> None:
        self.flaws.append(Flaw(harm, message, key))

    def read(self) -> LongForm:
        index = _integer(self.entry.get("arg"))
        number = _integer(self.entry.get("type"))
        stated = type_numbered(number)
        constant = None
        if index is None:
            self.flaw(Harm.ABORTS, "the entry needs `arg`, an integer that counts IR arguments from 1", "arg")
        elif number is not None and stated is None:
            self.flaw(
                Harm.ABORTS, f"{number} is no runtime constant type: they run from 1 (BOOL) to 12 (OBJECT)", "type"
            )
        elif kind := stated or self._detected_type(index):
            constant = self._constant(Constant(index - 1, kind))
        if any(flaw.harm is Harm.ABORTS for flaw in self.flaws):
            return LongForm(index, stated, None, tuple(flaw for flaw in self.flaws if flaw.harm is Harm.ABORTS))
        if "type" in self.entry and number is None:
            self.flaw(Harm.IGNORED, "`type` is not an integer", "type")
        self._unknown_keys(self.entry, "", Harm.IGNORED)
        return LongForm(index, stated, constant, tuple(self.flaws))

    def _detected_type(self, index: int) -> ConstantType | None:
        slot = self.layout.slot(index)
        detected = type_of(slot.type) if slot else None
        if slot and detected is ConstantType.PTR:
            kinds = "8 for the address, 11 for an array or 12 for an object"
            self.flaw(
                Harm.ABORTS, f"{self.layout.describe(slot)} is a pointer, so the entry needs `type`: {kinds}", "arg"
            )
            return None
        return detected

    def _constant(self, constant: Constant) -> Constant | None:
        needed = {ConstantType.OBJECT: "objinfo", ConstantType.ARRAY: "arrinfo", ConstantType.STATIC_ARRAY: "arrinfo"}
        section = needed.get(constant.type)
        for unread in {"arrinfo", "objinfo"} & self.entry.keys() - {section}:
            self.flaw(Harm.IGNORED, f"`{unread}` does not apply to the type {constant.type.name}", unread)
        if constant.type is ConstantType.VECTOR:
            return self._vector(constant)
        if section is None:
            return constant
        details = self.entry.get(section)
        if not isinstance(details, dict):
            self.flaw(Harm.ABORTS, f"an entry of type {constant.type.name} needs an object `{section}`", "type")
            return None
        return self._object(constant, details) if section == "objinfo" else self._array(constant, details)

    def _vector(self, constant: Constant) -> Constant | None:
        slot = self.layout.slot(constant.arg + 1)
        if slot is None or not slot.type:
            return None
        elements = elements_of(slot.type)
        if elements is None or type_of(slot.type) is not ConstantType.VECTOR:
            self.flaw(
                Harm.ABORTS, f"{self.layout.describe(slot)} is passed as `{slot.type}`, which is no vector", "type"
            )
            return None
        return constant._replace(num_elts=elements[0], elt_type=type_of(elements[1]))

    def _array(self, constant: Constant, details: dict[str, Any]) -> Constant:
        self._unknown_keys(details, "arrinfo", Harm.IGNORED)
        element, length, position, length_type = (self._whole_number(details, key) for key in KEYS["arrinfo"])
        has_length, has_position, has_type = (key in details for key in ("num-elts", "num-elts-pos", "num-elts-type"))
        if has_length == has_position:
            either = "`arrinfo` needs either `num-elts` or `num-elts-pos`"
            self.flaw(Harm.ABORTS, either + ", not both" * has_length, "num-elts-pos" if has_length else "arrinfo")
        elif has_position != has_type:
            key = "num-elts-pos" if has_position else "num-elts-type"
            self.flaw(Harm.ABORTS, "`num-elts-pos` and `num-elts-type` must come together", key)
        if "elt-type" not in details:
            self.flaw(Harm.UNSET, "`arrinfo` has no `elt-type`", "arrinfo")
        return constant._replace(elt_type=element, num_elts=length, num_elts_pos=position, num_elts_type=length_type)

    def _object(self, constant: Constant, details: dict[str, Any]) -> Constant:
        self._unknown_keys(details, "objinfo", Harm.ABORTS)
        by_value = details.get("pass-by-value")
        if "pass-by-value" in details and not isinstance(by_value, bool):
            self.flaw(Harm.ABORTS, "`pass-by-value` must be true or false", "pass-by-value")
        if missing := [f"`{key}`" for key in KEYS["objinfo"] if key not in details]:
            self.flaw(Harm.UNSET, f"`objinfo` has no {' and no '.join(missing)}", "objinfo")
        return constant._replace(size=self._whole_number(details, "size"), pass_by_value=by_value)

    def _whole_number(self, details: dict[str, Any], key: str) -> int | None:
        number = _integer(details.get(key))
        if key in details and number is None:
            self.flaw(Harm.ABORTS, f"`{key}` must be an integer", key)
        return number

    def _unknown_keys(self, details: dict[str, Any], section: str, harm: Harm) -> None:
        for key in (key for key in details if key not in KEYS[section]):
            home = next((name for name, keys in KEYS.items() if name and key in keys), None)
            advice = (
                f"it belongs in `{home}`" if home else "the keys are " + ", ".join(f"`{key}`" for key in KEYS[section])
            )
            self.flaw(harm, f"`{key}` is no key of {f'`{section}`' if section else 'an entry'}: {advice}", key)
