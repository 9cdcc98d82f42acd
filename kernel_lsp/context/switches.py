"""Finds the macros that enable a missing definition, or that avoid an `#error`."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context.choices import Choice, Doubt
from kernel_lsp.context.needs import Kind, Need, needs_of, open_switches, own_codes
from kernel_lsp.context.outline import definitions_in
from kernel_lsp.context.providers import providers_of
from kernel_lsp.context.trial import VENDORS_EXTENSION, amended
from kernel_lsp.context.usage import usage_in
from kernel_lsp.frontends.c.conditions import Macros, conditionals_of, macro_of
from kernel_lsp.frontends.c.declarations import index_of
from kernel_lsp.frontends.c.lexer import WORD
from kernel_lsp.model.text import encode
from kernel_lsp.project.proteus import Plugin

_MOST_TRIALS = 4
_MOST_OPTIONS = 12
_ERROR_DIRECTIVE = re.compile(rb"#[ \t]*error\b")
_COMPARISON = re.compile(r"(\w+)\s*[=!]=\s*(\d{1,9})\b")

Flags = tuple[str, ...]


def moves(unit: Unit, needs: list[Need]) -> Iterator[dict[Need, list[Choice]]]:
    """Moves only for those two needs. For any other error, a switch would merely hide the code."""
    for need in sorted(needs, key=lambda each: each.kind is not Kind.SWITCH):
        ways = _past_an_error_directive(unit, need) if need.kind is Kind.SWITCH else _to_a_definition(unit, need)
        choices = [_choice(unit, flags) for flags in islice(dict.fromkeys(ways), _MOST_OPTIONS)]
        choices.sort(key=lambda each: each.doubt is not None)
        yield from ({need: choices[at:]} for at in range(min(len(choices), _MOST_TRIALS)))


def with_demanded_macros(unit: Unit) -> Unit:
    """For C++ with no compile command: the macros that an `#error` asks for, with the values that a build file gives.

    The text shows these. A search would pay a compile for each includer that it tried first.
    """
    codes = own_codes(unit).values() if unit.snapshot.command.plugin is Plugin.UNKNOWN else ()
    guards = [conditionals_of(code).at(found.start()) for code in codes for found in _ERROR_DIRECTIVE.finditer(code)]
    if not guards:
        return unit
    macros, providers = Macros(unit.snapshot.command.flags, codes), providers_of(unit)
    for name in dict.fromkeys(name for each in guards for name in macros.missed_by(each)):
        if given := next((each for each in providers.of_the_build(name) if each.is_known), None):
            unit = amended(unit, f"{providers.near.shown(given.path)} passes `{given.flag}`", [given.flag])
    return unit


def compared_values(tests: Iterable[str], name: str) -> list[str]:
    return list(dict.fromkeys(value for test in tests for each, value in _COMPARISON.findall(test) if each == name))


def _past_an_error_directive(unit: Unit, need: Need) -> Iterator[Flags]:
    switches = open_switches(unit, needs_of(unit)[need].places[0])
    compared = [[f"-D{name}={value}" for value in compared_values(tests, name)] for name, tests in switches.items()]
    yield from (tuple(filter(None, flags)) for flags in zip_longest(*compared))
    yield from ((f"-D{name}",) for name in switches)


def _to_a_definition(unit: Unit, need: Need) -> Iterator[Flags]:
    """The flags that enable a definition of the name, and do not just disable its use."""
    codes, given = own_codes(unit), unit.snapshot.command.flags
    sites = [conditionals_of(code).at(at) for code in codes.values() for at in definitions_in(code).get(need.name, ())]
    path, line, column = needs_of(unit)[need].places[0]
    code, offset = codes.get(path, b""), unit.files.text(path).byte_at(line, column)
    mentions = _earlier_mentions(code, need.name, offset) if usage_in(unit).is_a_variable(need.name) else []
    local_sites = [conditionals_of(code).at(at) for at in mentions]
    if not any(sites + local_sites):
        return
    macros, use = Macros(given, codes.values()), conditionals_of(code).at(offset)
    # A parameter or a local variable under a switch that no host passes is simply missing.
    passed = (flags for flags in map(macros.switches, local_sites) if all(map(providers_of(unit).passes, flags or ())))
    for flags in filter(None, (*map(macros.switches, sites), *passed)):
        is_new = all(flag[1] == "D" and macro_of(flag) not in macros.given for flag in flags)
        if is_new and not Macros((*given, *flags), codes.values()).switches(use):
            yield flags


def _earlier_mentions(code: bytes, name: str, offset: int) -> list[int]:
    """Within the top-level declaration at `offset`."""
    start = index_of(code).at_offset(offset)[0] if code else 0
    return [each.start() for each in WORD.finditer(code, start, offset) if each[0] == encode(name)]


def _choice(unit: Unit, flags: Flags) -> Choice:
    if all(VENDORS_EXTENSION.fullmatch(flag[2:]) for flag in flags):
        return Choice(f"it only compiles with a vendor's extension, such as `{flags[0][2:]}`", flags)
    if all(map(providers_of(unit).passes, flags)):
        return Choice("it needs {}, which the host program can pass", flags)
    return Choice(flags=flags, doubt=Doubt.SWITCH)
