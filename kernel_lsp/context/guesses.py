"""Tells the unknown names that a host program is meant to define from typos, and gives them stand-in values."""

import re
from collections.abc import Iterator

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context.choices import Choice, Doubt
from kernel_lsp.context.needs import Need, defined_names, names_needed, own_codes
from kernel_lsp.context.outline import OPERATOR
from kernel_lsp.context.providers import providers_of
from kernel_lsp.context.reach import WORDS, reaches
from kernel_lsp.context.switches import compared_values
from kernel_lsp.context.usage import Role, usage_in
from kernel_lsp.frontends.c.conditions import conditionals_of
from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.c.lexer import uncommented, words_of
from kernel_lsp.frontends.host.values import Unknown

INTEGER, REAL = "16", "1.5f"
_FIRST_ARGUMENT = "(a,...)=(a)"
_TYPES = ("float", "int", "", "float4", "int2")
_WIDTH = re.compile(r"(?<=[A-Za-z_]{3})(?:[2348]|16)$")


def is_built_at_run_time(unit: Unit) -> bool:
    """Whether a host program can add any text: OpenCL, and device code with no includes, as for NVRTC."""
    if unit.language.is_opencl:
        return True
    is_bare = unit.language.is_gpu and not (unit.context.includer or includes_of(unit.snapshot.data))
    return is_bare and not reaches(unit, WORDS)


def move(unit: Unit, needs: list[Need], *, lacks_more: bool) -> dict[Need, list[Choice]]:
    """Stand-ins for the names that look intended.

    With `lacks_more` the file is known to be incomplete, and weaker signs count.
    """
    usage, unknown = usage_in(unit), names_needed(unit)
    options = {need: [Choice(doubt=Doubt.VENDOR)] for need in needs if usage.is_vendor_name(need.name)}
    needs = [need for need in needs if need not in options and need.name != OPERATOR]
    typos = {need for need in needs if usage.is_a_typo(need.name, unknown)}
    sure = {need for need in needs if _is_expected(unit, need.name, need in typos)}
    for need in needs if sure or lacks_more else ():
        is_meant = usage.counts[need.name] > 2 or usage.role_of(need.name) is Role.TYPE
        if need in sure or (is_meant and need not in typos and not usage.is_a_variable(need.name)):
            options[need] = list(dict.fromkeys(_stand_ins(unit, need.name)))
    # Types come first: while one is unknown, so are the variables that are declared with it.
    return {need: choices for need, choices in options.items() if choices[0].doubt is Doubt.TYPE} or options


def _is_expected(unit: Unit, name: str, is_a_typo: bool) -> bool:
    providers, usage = providers_of(unit), usage_in(unit)
    near = providers.near
    if providers.close(name) or (name.isupper() and not is_a_typo and unit.language.is_opencl):
        return True
    if usage.is_a_variable(name):
        return False
    if providers.is_quoted_by_a_host(name) or providers.far(name, unit.path):
        return True
    if not unit.language.is_opencl:
        return False
    role, hosts = usage.role_of(name), near.mentioning(name, providers.hosts)
    if role is Role.TYPE and not is_a_typo and any(name in words_of(uncommented(near.data(each))) for each in hosts):
        return True
    if role is not Role.NUMBER and not is_a_typo and any(order.absent for order in providers.orders()):
        return True
    others = (path for path in (*near.shared_headers, *near.kernel_files) if path not in own_codes(unit))
    return any(providers.in_headers(name)) or bool(providers.files_that_define([name], others))


def _stand_ins(unit: Unit, name: str) -> Iterator[Choice]:
    providers, role = providers_of(unit), usage_in(unit).role_of(name)

    def defined(doubt: Doubt, *values: str) -> Iterator[Choice]:
        return (Choice(flags=(f"-D{name}{value}",), doubt=doubt) for value in values)

    # Not every locale can put other letters on a command line. A macro would break the file's own definition.
    if not name.isascii() or (name in defined_names(unit) and not _is_a_macro(unit, name)):
        yield Choice(doubt=Doubt.UNDEFINED)
        return
    for each in providers.in_headers(name):
        doubt = Doubt.TYPE if role is Role.TYPE else Doubt.NUMBER
        yield Choice(flags=() if each.declaration else (each.flag,), declaration=each.declaration, doubt=doubt)
    if role is Role.STATEMENT:
        yield from defined(Doubt.STATEMENT, "=")
    elif role is Role.FUNCTION:
        yield from defined(Doubt.FUNCTION, _FIRST_ARGUMENT, "(...)=0", "(...)=", "(...)=((float2)0)")
    elif role is Role.TYPE:
        # A type that is named like `real4` is a vector.
        width = "".join(_WIDTH.findall(name))
        yield from defined(Doubt.TYPE, *(f"={each}{width}" if each.isalpha() else f"={each}" for each in _TYPES))
    else:
        kind = next((each.number for each in providers.close(name)), None)
        integers = [f"={value}" for value in (*values_named(unit, name)[:3], INTEGER, "4", "1")]
        values = [f"={REAL}", *integers] if kind is Unknown.REAL else [*integers, f"={REAL}"]
        yield from defined(Doubt.RUN_TIME_NUMBER if kind else Doubt.NUMBER, *values)
        yield from () if kind else (*defined(Doubt.TYPE, "=float"), *defined(Doubt.STATEMENT, "="))
        yield from () if kind else defined(Doubt.NUMBER, f"={{{INTEGER}}}")


def values_named(unit: Unit, name: str) -> list[str]:
    """The values that an `#if` compares the macro with."""
    return compared_values((test for code in own_codes(unit).values() for test in conditionals_of(code).tests), name)


def _is_a_macro(unit: Unit, name: str) -> bool:
    return any(each[0] == name for code in own_codes(unit).values() for each in conditionals_of(code).definitions)
