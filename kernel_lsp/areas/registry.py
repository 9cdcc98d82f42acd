"""The areas, which are the packages beside this file, and their rules by code."""

import importlib
import os
import pkgutil
from functools import cache
from typing import Any

from kernel_lsp.areas.area import Area
from kernel_lsp.areas.rule import Rule


@cache
def analyzing_areas() -> tuple[Area[Any], ...]:
    names = [found.name for found in pkgutil.iter_modules([os.path.dirname(__file__)]) if found.ispkg]
    # `general` comes last: it reports what the others could not read or check. A hover ends with what `memory` saw.
    names.sort(key=lambda name: (name == "general", name == "memory"))
    return tuple(importlib.import_module(f"kernel_lsp.areas.{name}").AREA for name in names)


def all_areas() -> tuple[Area[Any], ...]:
    """Those that users know by name: the ones with rules."""
    return tuple(area for area in analyzing_areas() if area.rules)


@cache
def all_rules() -> dict[str, Rule[Any]]:
    return {rule.code: rule for area in all_areas() for rule in area.rules}


def rule_names() -> list[str]:
    """What settings may name: codes, and the areas that codes begin with."""
    return [*all_rules(), *(area.name for area in all_areas() if area.name != "general")]
