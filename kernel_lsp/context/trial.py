"""Derives a trial configuration from a unit, and writes the setting that would make it permanent."""

import os
import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import Any

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.model.finding import Edit, Fix
from kernel_lsp.model.paths import relative_name
from kernel_lsp.model.span import Span
from kernel_lsp.model.unchecked import Cause
from kernel_lsp.project.globs import is_within
from kernel_lsp.project.languages import Language
from kernel_lsp.project.overrides import override

VENDORS_EXTENSION = re.compile(r"cl_[a-z]+_\w+")
_MOST_NAMED = 6


def amended(unit: Unit, step: str, flags: Sequence[str] = (), language: Language | None = None, **changes: Any) -> Unit:
    """The same file with more context. `changes` are fields of `Context`. What it reads is recorded in `unit`."""
    snapshot, context = unit.snapshot, unit.context
    command = replace(snapshot.command, flags=(*snapshot.command.flags, *flags))
    snapshot = replace(snapshot, command=command, language=language or snapshot.language)
    steps = (*context.steps, step) if step else context.steps
    context = replace(context, steps=steps, flags=(*context.flags, *flags), **changes)
    return Unit(snapshot, unit.state, context, origin=unit)


def noted(unit: Unit, *causes: Cause) -> Unit:
    """Adds skipped checks to the unit's context, in place. No compile depends on them."""
    unit.context = replace(unit.context, skipped=(*unit.context.skipped, *causes))
    return unit


def with_extensions(unit: Unit, extensions: Sequence[str]) -> Unit:
    """Changes `unit`, which must not have been compiled yet."""
    unit.settings = replace(unit.settings, opencl_extensions=(*unit.settings.opencl_extensions, *extensions))
    unit.snapshot = replace(unit.snapshot, settings=unit.settings)
    return unit


def listed(names: Iterable[str]) -> str:
    quoted = [f"`{name}`" for name in dict.fromkeys(names)]
    if len(quoted) > _MOST_NAMED:
        quoted[_MOST_NAMED - 1 :] = [f"{len(quoted) - _MOST_NAMED + 1} more"]
    return " and ".join(filter(None, (", ".join(quoted[:-1]), *quoted[-1:])))


def setting_fix(unit: Unit, flags: Sequence[str]) -> tuple[Fix, ...]:
    """Appends an override for this file to the project's settings."""
    root = unit.snapshot.root
    name = relative_name(unit.path, root)
    if not (flags and is_within(unit.path, root)):
        return ()
    source, table = unit.files.text(os.path.join(root, "kernel-lsp.toml")), "overrides"
    shared = unit.files.text(os.path.join(root, "pyproject.toml"))
    if not unit.files.note(source.path) and "[tool.kernel-lsp" in shared.text:
        source, table = shared, "tool.kernel-lsp.overrides"
    lines = ["", ""] if source.text and not source.text.endswith("\n") else [""] if source.text else []
    lines += [*override([name], [*unit.settings.compile_flags, *flags], table), ""]
    end = Span.at(source.path, source.position(len(source.text)))
    title = f"Add `{' '.join(flags)}` for this file to {os.path.basename(source.path)}"
    return (Fix(title, (Edit(end, source.newline.join(lines)),)),)
