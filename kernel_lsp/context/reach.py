"""Tells from text alone whether a file can have annotations, to spare most C and C++ a parse.

A header that was not found may hold anything, but a project that is not configured lacks a few in every file. So such a
header gets a note only if there is a sign of Proteus: in the command, in a saved manifest, in the project, or in a
macro that stands where an annotation would.
"""

import os
import re
from collections.abc import Sequence
from functools import lru_cache

from kernel_lsp.compilation.includes import Includes, IncludeWalker
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context.neighbours import neighbours_of
from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.c.lexer import DIRECTIVE, code_of
from kernel_lsp.frontends.clang.ast import Ast
from kernel_lsp.frontends.clang.recovery import missing_headers
from kernel_lsp.model.unchecked import Cause
from kernel_lsp.project import manifests
from kernel_lsp.project.proteus import Plugin

WORDS = (b'"jit"', b"jit_", b"register_lambda")
"""One of them is in every annotation."""
_INDEXES = rb"\(\s*\d+(?:\s*,\s*\d+)*\s*\)"
_FUNCTION = rb"\s*[A-Za-z_][\w:<>,\s]{0,200}?[\s*&][\w:]+\s*\("
_MACRO_WITH_INDEXES = re.compile(rb"(?<!\w)([A-Z][A-Z\d_]++)\s*%b(?=%b)" % (_INDEXES, _FUNCTION))
_TELLING = rb"(?:\w*_)?(?:JIT|PROTEUS|SPECIALI[SZ]ED?)(?:_\w*)?"
_TELLING_NAME = re.compile(rb"(?<!\w)(%b)\b(?:\s*\([^(){};]*\))?(?=%b)" % (_TELLING, _FUNCTION))
_TELLING_PARTS = (b"JIT", b"PROTEUS", b"SPECIALI")


def reaches(unit: Unit, words: Sequence[bytes]) -> bool:
    """Whether a word may be in the file, in the project's headers that it wants, or in one that could not be read."""
    includes = _with_likely_headers(unit)
    texts = [*_texts(unit, includes), *map(os.fsencode, unit.snapshot.command.flags)]
    if includes.computed or includes.unreadable or any(word in text for text in texts for word in words):
        return True
    if _has_a_manifest(unit):
        return True
    wanted = ((each.lookup.name, each.includer) for each in includes.missing)
    return any(_is_suspect(unit, *each) for each in wanted) or _uses_an_unknown_annotation(unit, includes)


def unread_headers(unit: Unit, ast: Ast) -> list[Cause]:
    """For a file with no annotation in sight: the headers that the parse did not get, and that may hold one."""
    includes = _with_likely_headers(unit)
    is_wanted = _uses_an_unknown_annotation(unit, includes)
    cuts = missing_headers(ast, unit.is_own, lambda name, includer: is_wanted or _is_suspect(unit, name, includer))
    causes = [cut.cause for cut in cuts]
    causes += (cause for name, cause in unit.context.absent if is_wanted or _is_suspect(unit, name, cause.span.path))
    errors = [each for each in ast.diagnostics if each.is_error]
    for includer, lookup, path in includes.unreadable:
        if path and (path in ast.includes or any(os.path.basename(path) in each.message for each in errors)):
            source = unit.files.text(includer)
            span = source.span_of_line(source.position_of_byte(lookup.start).line)
            reason = unit.files.why_unreadable(path)
            causes.append(Cause(span, f"what depends on `{lookup.name}` was not checked, since it {reason}"))
    # The walk cannot name a header whose name is computed, but clang does.
    for error in errors if includes.computed and not causes else ():
        if error.message.startswith("cannot open file") or "byte order mark detected" in error.message:
            causes.append(Cause(unit.start, f"what depends on a header was not checked: {error.message}"))
    own = next((error for error in errors if unit.is_own(error.path)), None)
    if own and not causes and _has_a_manifest(unit):
        message = f"the annotations of this file's manifest were not found, but it does not compile: {own.message}"
        causes.append(Cause(ast.word_at(own.path, own.offset), message))
    return causes


def _with_likely_headers(unit: Unit) -> Includes:
    """A header that is in the project, though in no include folder, is read too."""
    if not unit.includes.missing:
        return unit.includes
    return IncludeWalker(unit.files, unit.invocation()).walk(unit.main, unit.is_own, neighbours_of(unit).resolve)


def _texts(unit: Unit, includes: Includes) -> list[bytes]:
    return [unit.files.text(path).data for path in (unit.main, *includes.headers)]


def _has_a_manifest(unit: Unit) -> bool:
    """A saved manifest shows that the file had annotations. Only a clean parse shows that they are gone."""
    saved = manifests.location(unit.snapshot)
    return saved is not None and unit.files.note(saved)


def _is_suspect(unit: Unit, name: str, includer: str) -> bool:
    if unit.snapshot.command.plugin in (Plugin.LOADED, Plugin.ANNOTATES_ALL) or "proteus" in name.lower():
        return True
    if _has_a_manifest(unit):
        return True
    near = neighbours_of(unit)
    is_quoted = any(each.is_quoted for each in includes_of(unit.files.text(includer).data) if each.name == name)
    return is_quoted and not near.resolve(name, includer) and (near.is_alone or near.has_annotations)


def _uses_an_unknown_annotation(unit: Unit, includes: Includes) -> bool:
    """Whether an undefined macro that looks like an annotation precedes a function."""
    if not includes.missing:
        return False
    texts = _texts(unit, includes)
    used = {name for text in texts for name in _annotation_like_macros(text)}
    if not used:
        return False
    definitions = (found[2] for text in texts for found in DIRECTIVE.finditer(code_of(text)) if found[1] == b"define")
    given = (os.fsencode(flag[2:]) for flag in unit.snapshot.command.flags if flag.startswith("-D"))
    return bool(used - {re.split(rb"\W", each.strip())[0] for each in (*definitions, *given)})


@lru_cache(maxsize=1024)
def _annotation_like_macros(data: bytes) -> frozenset[bytes]:
    if not (_MACRO_WITH_INDEXES.search(data) or any(part in data for part in _TELLING_PARTS)):
        return frozenset()
    code = DIRECTIVE.sub(b"", code_of(data))
    return frozenset((*_MACRO_WITH_INDEXES.findall(code), *_TELLING_NAME.findall(code)))
