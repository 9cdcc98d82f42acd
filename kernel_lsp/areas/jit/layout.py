"""Which IR argument holds which parameter. Proteus counts the former, and authors the latter."""

import re
from enum import StrEnum
from typing import NamedTuple

from kernel_lsp.areas.jit.constants import type_of
from kernel_lsp.areas.jit.sites import Declaration, Parameter
from kernel_lsp.frontends.llvm_ir.model import Value

_PIECE = re.compile(r"(.*?)\.(?:coerce(\d*)|(\d+))")
_MOST_REGISTERS = 2
"""No 64-bit ABI that Proteus runs on splits one parameter into more IR arguments."""


class Role(StrEnum):
    """The values are what a label calls each."""

    PARAMETER = "parameter"
    THIS = "this"
    RETURN = "return"
    VTT = "vtt"


class Slot(NamedTuple):
    """One IR argument."""

    type: str
    """Empty where only the source was seen, and does not tell."""
    role: Role = Role.PARAMETER
    parameter: int | None = None
    piece: int = 0
    pieces: int = 1
    by_value: bool = False
    ir_name: str = ""


class Layout(NamedTuple):
    slots: tuple[Slot, ...]
    parameters: tuple[Parameter, ...] = ()
    """With packs expanded. Empty, like each slot's `parameter`, where the two could not be matched."""
    is_complete: bool = True
    """Otherwise only the leading `slots` are known."""
    most: int | None = None
    """How many slots there can be at most."""

    def slot(self, index: int) -> Slot | None:
        """`index` starts at 1."""
        return self.slots[index - 1] if 1 <= index <= len(self.slots) else None

    def indexes_of(self, parameter: int) -> list[int]:
        return [index for index, slot in enumerate(self.slots, 1) if slot.parameter == parameter]

    def label(self, parameter: int) -> str:
        named = self.parameters[parameter]
        return next(filter(None, (named.name, *named.other_names)), f"parameter{parameter + 1}")

    def label_of(self, slot: Slot) -> str:
        """What an index that selects this slot is named."""
        if slot.role is not Role.PARAMETER:
            return slot.role.value
        return slot.ir_name.removeprefix("%") if slot.parameter is None else self.label(slot.parameter)

    def answers_to(self, slot: Slot, name: str) -> bool:
        if slot.parameter is None:
            return name == self.label_of(slot)
        named = self.parameters[slot.parameter]
        return name in (self.label(slot.parameter), named.name.partition("[")[0], *named.other_names)

    def describe(self, slot: Slot) -> str:
        if slot.role is not Role.PARAMETER:
            return {Role.THIS: "`this`", Role.RETURN: "the return slot", Role.VTT: "the table of virtual bases"}[
                slot.role
            ]
        name = f"`{slot.ir_name if slot.parameter is None else self.label(slot.parameter)}`"
        if slot.pieces == 2:
            return f"the {('first', 'second')[slot.piece]} half of {name}"
        return name if slot.pieces == 1 else f"part {slot.piece + 1} of {name}"

    def shifts_before(self, index: int) -> list[str]:
        """Why, up to an index, IR arguments and parameters are not counted alike."""
        reasons = []
        seen = self.slots[:index]
        for position, slot in enumerate(seen, 1):
            if slot.role is Role.RETURN:
                reasons.append(f"the result is returned through a hidden pointer, which takes index {position}")
            elif slot.role is not Role.PARAMETER:
                reasons.append(f"{self.describe(slot)} takes index {position}")
            elif slot.piece == 1 and slot.parameter is not None:
                split = self.parameters[slot.parameter]
                reasons.append(f"`{split.type}` is passed in {slot.pieces} registers, and each takes an index")
        last = max((slot.parameter for slot in seen if slot.parameter is not None), default=-1)
        for number, parameter in enumerate(self.parameters[: max(last, index)] if self.is_complete else ()):
            if not self.indexes_of(number):
                reasons.append(f"`{parameter.type}` is empty, and takes no index")
        return list(dict.fromkeys(reasons))


def layout_from_source(declaration: Declaration) -> Layout:
    """As far as it is the same for every instantiation and every ABI."""
    slots = [Slot("ptr", Role.THIS)] if declaration.has_this else []
    most: int | None = len(slots) + declaration.may_hide_arguments
    is_complete = not declaration.may_hide_arguments
    if not is_complete:
        slots = []
    for number, parameter in enumerate(declaration.parameters):
        is_single = not parameter.is_pack and (declaration.is_kernel or parameter.ir_type is not None)
        is_complete &= is_single
        if is_complete:
            slots.append(Slot(parameter.ir_type or "", parameter=number))
        most = None if most is None or parameter.is_pack else most + (1 if is_single else _MOST_REGISTERS)
    return Layout(tuple(slots), declaration.parameters, is_complete, most)


def layout_from_ir(arguments: tuple[Value, ...], declaration: Declaration | None) -> Layout:
    """Clang names the arguments after the parameters: `%this`, `%n`, `%pair.coerce0`, `%pair.coerce1`."""
    slots = [
        Slot(argument.type, _role(arguments, position), by_value=_is_by_value(argument), ir_name=argument.text)
        for position, argument in enumerate(arguments)
    ]
    groups = _groups(slots)
    stems = [_stem(slots[group[0]].ir_name) for group in groups]
    shares = _share_out(declaration.parameters, stems) if declaration else None
    parameters: list[Parameter] = []
    remaining = iter(groups)
    for parameter, share in zip(declaration.parameters, shares, strict=True) if declaration and shares else ():
        for element in range(share):
            group = next(remaining)
            for piece, position in enumerate(group):
                slots[position] = slots[position]._replace(parameter=len(parameters), piece=piece, pieces=len(group))
            is_element = parameter.is_pack and parameter.name
            parameters.append(parameter._replace(name=f"{parameter.name}[{element}]") if is_element else parameter)
        if not share and not parameter.is_pack:
            parameters.append(parameter)
    return Layout(tuple(slots), tuple(parameters), most=len(slots))


def _is_by_value(argument: Value) -> bool:
    return "byval" in argument.attributes or "byref" in argument.attributes


def _role(arguments: tuple[Value, ...], position: int) -> Role:
    argument = arguments[position]
    if "sret" in argument.attributes:
        return Role.RETURN
    if argument.text == "%vtt" and position == 1 and arguments[0].text == "%this":
        return Role.VTT
    # In C, `this` is an ordinary name; only the real one is known to be dereferenceable.
    is_this = argument.text == "%this" and position < 2 and "align" in argument.attributes
    return Role.THIS if is_this else Role.PARAMETER


def _stem(ir_name: str) -> str:
    piece = _PIECE.fullmatch(ir_name[1:])
    stem = piece[1] if piece else ir_name[1:]
    return "" if stem.isdigit() else stem


def _groups(slots: list[Slot]) -> list[list[int]]:
    """The positions of each parameter that is passed at all. LLVM makes a repeated name unique by adding digits."""
    groups: list[list[int]] = []
    open_stem = None
    for position, slot in enumerate(slots):
        if slot.role is not Role.PARAMETER:
            continue
        piece = _PIECE.fullmatch(slot.ir_name[1:])
        number = (piece[2] or piece[3] or "") if piece else ""
        if piece and piece[1] == open_stem and number.startswith(str(len(groups[-1]))):
            groups[-1].append(position)
        else:
            groups.append([position])
            open_stem = piece[1] if piece and number.startswith("0") else None
    return groups


def _share_out(parameters: tuple[Parameter, ...], stems: list[str]) -> tuple[int, ...] | None:
    """How many groups each parameter takes: none if it is empty, any number if it is a pack. None if ambiguous."""
    if len(parameters) == len(stems) and not any(parameter.is_pack for parameter in parameters):
        return (1,) * len(stems)
    # For each count of groups taken so far, the shares that lead there. Two are enough to show an ambiguity.
    ways: dict[int, list[tuple[int, ...]]] = {0: [()]}
    for parameter in parameters:
        further: dict[int, list[tuple[int, ...]]] = {}
        for taken, earlier in ways.items():
            for share in _possible_shares(parameter, stems[taken:]):
                further[taken + share] = (further.get(taken + share, []) + [(*way, share) for way in earlier])[:2]
        ways = further
    found = ways.get(len(stems), [])
    if len(found) > 1 and any(parameter.is_empty_class for parameter in parameters):
        passed = iter(_share_out(tuple(each for each in parameters if not each.is_empty_class), stems) or ())
        shares = tuple(0 if parameter.is_empty_class else next(passed, -1) for parameter in parameters)
        return None if -1 in shares else shares
    return found[0] if len(found) == 1 else None


def _possible_shares(parameter: Parameter, stems: list[str]) -> range:
    def fits(stem: str) -> bool:
        if not stem:
            return not parameter.name or parameter.ir_type is None
        return bool(parameter.name and re.fullmatch(rf"{re.escape(parameter.name)}\d*", stem))

    fitting = next((count for count, stem in enumerate(stems) if not fits(stem)), len(stems))
    return range(parameter.ir_type is not None, (fitting if parameter.is_pack else min(fitting, 1)) + 1)


def agreed_indexes(layouts: list[Layout], parameter: int) -> list[int]:
    """The indexes that specialize a parameter, if the short form can do so alike in every instantiation."""
    indexes = layouts[0].indexes_of(parameter)
    for layout in layouts:
        kinds = [type_of(slot.type) for slot in layout.slots if slot.parameter == parameter]
        if layout.indexes_of(parameter) != indexes or not all(kind and kind.is_scalar for kind in kinds):
            return []
    return indexes
