"""A cache for the instruction parser: compilers print the same few instructions again and again, with other names.

A statement's *slots* are its `%local`, `@global` and `!N` names, and its *shape* is all the rest. The parser reads a
shape once, with a number in each slot. If that gives one instruction that holds each slot as a whole name, it is the
*template* for all statements of the shape. Any other statement is parsed as usual.
"""

import re
from collections.abc import Callable
from functools import lru_cache
from itertools import accumulate
from operator import itemgetter
from typing import NamedTuple

from kernel_lsp.frontends.llvm_ir.model import Instruction, Value

Statement = Instruction | str
"""An instruction, or a label as `%name`."""
Parse = Callable[[str, int, int], list[Statement]]

_SLOT = re.compile(r"([%@][-\w$.\\]++(?!\+)|!\d++(?![-\w$.\\]))", re.ASCII)
_BEFORE_COMMENTS = re.compile(r'([^;"/]*+)(?:;[^\r\n]*+\s*+)++')
_LONGEST = 1000
_MOST_SHAPES = 4096
_SIGIL = itemgetter(0)


class _Operand(NamedTuple):
    type: str
    text: str
    """Empty for a slot."""
    part: int
    """Counts slots and the text between them in turn."""
    offset: int
    attributes: tuple[str, ...]
    elements: tuple[Value, ...]
    """Of a constant with no slot in it, with offsets from its own start."""
    length: int


class _Template(NamedTuple):
    instruction: Instruction
    operands: list[_Operand]
    """Then the callee, and then the attachments."""
    result: int
    labels: list[int]
    trailing: int


def parse_by_shape(parse: Parse, text: str, start: int, end: int) -> list[Statement]:
    """What `parse` would give."""
    if text.find(";", start, end) >= 0 and (commented := _BEFORE_COMMENTS.fullmatch(text, start, end)):
        end = commented.end(1)
    piece = text[start:end]
    if end - start > _LONGEST or '"' in piece or ":" in piece:
        return parse(text, start, end)
    parts = _SLOT.split(piece)
    template = _template(parse, "".join(map(_SIGIL, parts[1::2])), *parts[::2])
    if template is None:
        return parse(text, start, end)
    model, operands, result, labels, trailing = template
    starts = list(accumulate(map(len, parts), initial=start))
    values = []
    for type_name, written, part, offset, attributes, elements, length in operands:
        written, at = written or parts[part], starts[part] + offset
        until, elements = at + (length or len(written)), elements and _moved(elements, at)
        values.append(tuple.__new__(Value, (type_name, written, at, until, elements, attributes)))
    count = len(model.operands)
    instruction = Instruction(
        model.opcode,
        start + model.start,
        starts[-1] - trailing,
        parts[result] if result else None,
        model.type,
        tuple(values[:count]),
        model.callee and values[count],
        tuple(map(parts.__getitem__, labels)) if labels else (),
        model.words,
        dict(zip(model.metadata, values[-len(model.metadata) :], strict=True)) if model.metadata else {},
    )
    return [instruction]


def _moved(values: tuple[Value, ...], by: int) -> tuple[Value, ...]:
    return tuple(
        tuple.__new__(Value, (type_name, text, start + by, end + by, inner and _moved(inner, by), attributes))
        for type_name, text, start, end, inner, attributes in values
    )


@lru_cache(maxsize=_MOST_SHAPES)
def _template(parse: Parse, sigils: str, *between: str) -> _Template | None:
    parts, slots = [between[0]], {}
    for sigil, following in zip(sigils, between[1:], strict=True):
        slots[name := f"{sigil}{len(parts)}"] = len(parts)
        parts += name, following
    text, starts = "".join(parts), list(accumulate(map(len, parts), initial=0))
    statements = parse(text, 0, len(text))
    if len(statements) != 1 or not isinstance(model := statements[0], Instruction):
        return None
    values = [*model.operands, *filter(None, [model.callee]), *model.metadata.values()]
    names = [*filter(None, [model.result]), *model.labels]
    if not all(_is_plain(each, text[each.start : each.end]) for each in values):
        return None
    # A slot that is a type, or a part of a longer token, is missing here.
    if sorted([*names, *(each.text for each in values if _SLOT.search(each.text))]) != sorted(slots):
        return None
    operands = []
    for each in values:
        part = max(index for index, at in enumerate(starts) if at <= each.start)
        written, length = ("", 0) if part % 2 else (each.text, each.end - each.start)
        elements = _moved(each.elements, -each.start)
        operands.append(
            _Operand(each.type, written, part, each.start - starts[part], each.attributes, elements, length)
        )
    labels = [slots[label] for label in model.labels]
    return _Template(model, operands, slots.get(model.result or "", 0), labels, len(text) - model.end)


def _is_plain(value: Value, written: str) -> bool:
    """One token, or a constant such as a shuffle's mask."""
    return not _SLOT.search(written) if value.elements else value.text == written != ""
