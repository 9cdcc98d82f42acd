"""Spells decorations out, in Markdown."""

from collections.abc import Sequence

from kernel_lsp.areas.decoration.options import LEVELS, Direction, control_word, resolve
from kernel_lsp.areas.decoration.program import CACHE_CONTROLS, HOST_ACCESS_MODES
from kernel_lsp.frontends.spirv.grammar import Parameter, vocabularies
from kernel_lsp.model import markdown
from kernel_lsp.project.intel import IntelPlatform

Operands = tuple[int | str, ...]

_UNSPELLED = {6147: "HostAccessINTEL", 6148: "InitModeINTEL", 6149: "ImplementInCSRINTEL"}
_PERMISSIONS = {"none": "neither read nor write", "read": "read", "write": "write", "read-write": "read and write"}


def mode_of(number: int, mode: int | str) -> str | None:
    return HOST_ACCESS_MODES[number][mode] if isinstance(mode, int) and 0 <= mode < 4 else None


def host_access(name: str, mode: str | None) -> str:
    permission = f"may {_PERMISSIONS[mode]} it" if mode else "has an unknown mode of access"
    return f"**Host access**: the host knows this variable as {markdown.code(name)}, and {permission}."


def decorations(listed: Sequence[tuple[int, Operands]], platform: IntelPlatform) -> str:
    lines = [_decoration(number, operands, platform) for number, operands in listed]
    if len(lines) == 1:
        return lines[0]
    parts = ["\n".join(f"- {line}" for line in lines)]
    for direction in Direction:
        given = tuple((int(each[0]), int(each[1])) for number, each in listed if number == direction)
        resolution = resolve(platform, direction, given)
        if resolution.settings:
            outcome = (
                f"`{resolution.option.name}` ({resolution.option.value})" if resolution.option else "not supported"
            )
            parts.append(f"For {direction.word}s on `{platform}`: {resolution.words}: {outcome}.")
    return "\n\n".join(parts)


def _decoration(number: int, operands: Operands, platform: IntelPlatform) -> str:
    entry = vocabularies()["Decoration"].by_number.get(number)
    title = f"**{_UNSPELLED.get(number) or (entry.name if entry else 'Unknown decoration')}** ({number})"
    if number in CACHE_CONTROLS:
        level, control = int(operands[0]), int(operands[1])
        names = ("L1", "L2", "L3") if platform.has_three_levels else ("L1", "L3", "L3, in place of level 1")
        cache = names[level] if level in LEVELS else "ignored"
        target = f", for operand {operands[2]}" if len(operands) > 2 else ""
        return f"{title}: level {level} ({cache}), {control_word(Direction(number), control)}{target}"
    if number in HOST_ACCESS_MODES:
        mode = mode_of(number, operands[0]) or f"unknown mode {operands[0]}"
        return f"{title}: {mode}, as {markdown.code(str(operands[1]))}"
    parameters = entry.parameters if entry else ()
    spelled = [
        _operand(parameters[min(at, len(parameters) - 1)] if parameters else None, value)
        for at, value in enumerate(operands)
    ]
    return f"{title}: {', '.join(spelled)}" if spelled else title


def _operand(parameter: Parameter | None, value: int | str) -> str:
    vocabulary = vocabularies().get(parameter.kinds[0]) if parameter else None
    name = vocabulary.spell(value) if vocabulary and isinstance(value, int) else None
    label = markdown.plain(parameter.label) if parameter else ""
    return f"{label} {markdown.code(name or str(value))}".strip()
