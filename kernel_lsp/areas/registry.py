"""The list of areas, and their rules by code."""

import importlib
from functools import cache
from typing import Any

from kernel_lsp.areas.area import Area
from kernel_lsp.areas.rule import Rule

# `general` comes last: it reports what the others could not read or check.
AREA_NAMES = ("jit", "general")


@cache
def all_areas() -> tuple[Area[Any], ...]:
    return tuple(importlib.import_module(f"kernel_lsp.areas.{name}").AREA for name in AREA_NAMES)


@cache
def all_rules() -> dict[str, Rule[Any]]:
    return {rule.code: rule for area in all_areas() for rule in area.rules}


def rule_names() -> list[str]:
    """What settings may name: codes, and the areas that codes begin with."""
    return [*all_rules(), *(name for name in AREA_NAMES if name != "general")]
