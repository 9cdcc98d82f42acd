"""A configuration as plain data, and the unit that it makes of a file."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from enum import Enum, auto
from typing import NamedTuple

from kernel_lsp.compilation.reduction import needs_reduction, without_libraries
from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.context.needs import Need
from kernel_lsp.context.neighbours import neighbours_of
from kernel_lsp.context.trial import VENDORS_EXTENSION, amended, listed, with_extensions
from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.c.lexer import blank
from kernel_lsp.model.digest import digest
from kernel_lsp.model.report import Certainty
from kernel_lsp.model.text import encode
from kernel_lsp.project.languages import Language

_MOST_ROUNDS = 6


class Doubt(Enum):
    """Why a choice is uncertain: the kind of thing that it guesses, or does without."""

    NUMBER = auto()
    RUN_TIME_NUMBER = auto()
    """The host is known to pass a number."""
    TYPE = auto()
    FUNCTION = auto()
    STATEMENT = auto()
    SWITCH = auto()
    HEADER = auto()
    """A sibling header that may have been meant to be included first."""
    UNDEFINED = auto()
    """The name is not a typo, but no stand-in value is possible."""
    VENDOR = auto()


NUMBERS = (Doubt.NUMBER, Doubt.RUN_TIME_NUMBER)


class Choice(NamedTuple):
    """One way to meet a need."""

    step: str = ""
    """The explanation for `doctor`. `{}` is replaced by the flags of all choices with the same text."""
    flags: tuple[str, ...] = ()
    declaration: str = ""
    pasted: tuple[str, ...] = ()
    is_pasted_first: bool = False
    is_one_of_several: bool = False
    """Other files define the same names, so a call may be meant for theirs."""
    includer: str | None = None
    language: Language | None = None
    left_out: tuple[str, str] | None = None
    """A missing OpenCL header, and the file that includes it."""
    doubt: Doubt | None = None
    alternative: str = ""
    """The flag that the host passes instead on other devices, if this one defines a barrier and that does not."""


Choices = Mapping[Need, Choice]


def applied(unit: Unit, choices: Iterable[Choice]) -> Unit:
    """`unit` with these choices, in their order. If headers are still missing, it is reduced."""
    key, made = tuple(dict.fromkeys(choices)), _made_from(unit)
    if key not in made:
        other = with_project_folders(_amended(unit, key) if key else unit)
        made[key] = without_libraries(other) if other.language.is_c_family and needs_reduction(other) else other
    return made[key]


@stage
def _made_from(_unit: Unit) -> dict[tuple[Choice, ...], Unit]:
    return {}


def _amended(unit: Unit, choices: tuple[Choice, ...]) -> Unit:
    near, context = neighbours_of(unit), unit.context
    pasted, generated = context.pasted, dict(context.generated)
    steps: dict[str, list[str]] = {}
    for each in choices:
        pasted = (*each.pasted, *pasted) if each.is_pasted_first else (*pasted, *each.pasted)
        steps.setdefault(each.step, []).extend((each.declaration[:60],) if each.declaration else each.flags)
    texts = {path: near.unwrapped(path) for path in pasted if path not in generated} | dict(context.texts)
    if declarations := encode("".join(sorted({f"{each.declaration}\n" for each in choices if each.declaration}))):
        path = os.path.join(near.root, f".kernel-lsp-{digest(declarations)}.h")
        generated[path], pasted = declarations, (path, *pasted)
    lost = [each.left_out for each in choices if each.left_out]
    for name, path in lost:
        texts[path] = _without_include(texts.get(path) or unit.written_text(path), name)
    flags = [flag for each in choices for flag in each.flags]
    unit = amended(
        unit,
        "",
        flags,
        next((each.language for each in choices if each.language), None),
        texts=texts,
        generated=generated,
        pasted=tuple(dict.fromkeys(pasted)),
        includer=next((each.includer for each in choices if each.includer), context.includer),
        certainty=Certainty.RECOVERED if lost and context.certainty is Certainty.EXACT else context.certainty,
    )
    said = (step.replace("{}", listed(sorted(shown))) for step, shown in steps.items() if step)
    unit.context = replace(unit.context, steps=(*context.steps, *said))
    return with_extensions(unit, [flag[2:] for flag in flags if VENDORS_EXTENSION.fullmatch(flag[2:])])


def _without_include(data: bytes, name: str) -> bytes:
    for each in includes_of(data):
        if each.name == name:
            data = data[: each.start] + blank(data[each.start : each.end]) + data[each.end :]
    return data


def with_project_folders(unit: Unit) -> Unit:
    """Adds the include folders in which the project has the missing headers. That costs no compile."""
    near = neighbours_of(unit)
    for _ in range(_MOST_ROUNDS):
        wanted = (*unit.includes.missing, *unit.includes.partial)
        found = (near.folder_for(each.lookup.name, each.includer) for each in wanted)
        new = [each for each in dict.fromkeys(found) if each and folder_flags(unit, each)[-1] not in unit.context.flags]
        if not new:
            break
        flags = [flag for folder in new for flag in folder_flags(unit, folder)]
        unit = amended(unit, f"its headers were found in {listed(map(near.shown, new))}", flags)
    return unit


def folder_flags(unit: Unit, folder: str) -> tuple[str, ...]:
    """After the system's, so that a project's `string.h` or `math.h` hides nothing."""
    return (f"-I{folder}",) if unit.language.is_opencl else ("-idirafter", folder)
