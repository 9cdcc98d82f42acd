"""Tells from text alone whether a file with missing headers has anything to check, to spare it a parse."""

import os
import re
from collections.abc import Sequence

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context.neighbours import neighbours_of
from kernel_lsp.frontends.c.lexer import ANNOTATION, Include, includes_of
from kernel_lsp.project.flag_values import values
from kernel_lsp.project.proteus import Plugin

_MOST_FOLLOWED = 400
_COMPUTED_INCLUDE = re.compile(rb"#[ \t]*(?:include(?:_next|[ \t]+\w)|import|/\*|\\)")


def reaches(unit: Unit, words: Sequence[bytes]) -> bool:
    """Whether a word may be in the file, in the project's headers that it wants, or in one that is nowhere."""
    flags = unit.snapshot.command.flags
    if any(word in os.fsencode(flag) for flag in flags for word in words) or any(values(flags, "-include", "-imacros")):
        return True
    waiting, seen = [unit.path], {unit.path}
    while waiting and len(seen) < _MOST_FOLLOWED:
        data = unit.files.text(path := waiting.pop()).data
        if any(word in data for word in words) or _COMPUTED_INCLUDE.search(data):
            return True
        for include in includes_of(data):
            found = _header(unit, include, path)
            if found is None and may_hide_annotations(unit, include.name, path):
                return True
            if found and found not in seen and unit.is_own(found):
                seen.add(found)
                waiting.append(found)
    return bool(waiting)


def _header(unit: Unit, include: Include, includer: str) -> str | None:
    folders = [os.path.dirname(includer)] * include.is_quoted + list(unit.invocation().search_path)
    paths = (os.path.normpath(os.path.join(folder, include.name)) for folder in folders)
    return next(filter(unit.files.note, paths), None) or neighbours_of(unit).resolve(include.name, includer)


def may_hide_annotations(unit: Unit, name: str, includer: str) -> bool:
    """For a file with no annotation in sight: whether a header that was not found is worth a note."""
    if unit.snapshot.command.plugin in (Plugin.LOADED, Plugin.ANNOTATES_ALL) or "proteus" in name.lower():
        return True
    near = neighbours_of(unit)
    is_quoted = any(each.is_quoted for each in includes_of(unit.files.text(includer).data) if each.name == name)
    if not is_quoted or near.resolve(name, includer):
        return False
    # Alone, a file says nothing about its project.
    return not near.paths or any(ANNOTATION.search(near.data(path)) for path in near.mentioning("jit"))
