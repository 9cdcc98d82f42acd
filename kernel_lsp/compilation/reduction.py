"""Checks a file whose headers are missing, by compiling only what the checks need.

Each missing header is replaced by one that includes only standard headers, and the text is *reduced* to the needed
code. Whatever still does not compile is dropped, until the rest does. Only dropped device code or annotated functions
count as skipped checks: a kernel does not need the host's libraries.
"""

import os
import re
from collections.abc import Iterator
from dataclasses import replace

from kernel_lsp.compilation.exactness import is_unchanged_by
from kernel_lsp.compilation.includes import Include
from kernel_lsp.compilation.kernels import (
    declaration_index,
    declared_kernels,
    header_indexes,
    heavily_instantiated,
    uses_in,
)
from kernel_lsp.compilation.needed_code import NeededCode
from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.frontends.c.declarations import Declaration
from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.c.lexer import WORD, blank
from kernel_lsp.frontends.c.standard_headers import headers_for, spared_headers
from kernel_lsp.frontends.clang.driver import CompileError, absent_header, compile_to_ir
from kernel_lsp.frontends.clang.recovery import header_not_found
from kernel_lsp.model.paths import normalized
from kernel_lsp.model.report import Certainty
from kernel_lsp.model.text import decode, encode
from kernel_lsp.model.unchecked import Cause
from kernel_lsp.project.context import AbsentHeader
from kernel_lsp.project.languages import Language

_MOST_ROUNDS = 6
_STEMS_OF_THE_TOOLKITS = frozenset({"cuda", "hip", "std", "sys"})
_UNKNOWN_NAME = re.compile(
    r"(?:undeclared identifier|unknown type name|no \w+ named|no matching function for call to) '(\w+)'"
)


def needs_reduction(unit: Unit) -> bool:
    """Whether a header is missing, a kernel has too many instances, or a stand-in header is not enough."""
    if (unit.language.is_gpu and heavily_instantiated(unit)) or _wants_an_absent_header(unit):
        return True
    return bool(unit.includes.partial and unit.as_written(unit.sides[-1]).errors)


@stage
def _wants_an_absent_header(unit: Unit) -> bool:
    """Whether the preprocessor reaches an `#include` of a missing header."""
    if unit.context.absent and not unit.context.reduced:
        return True  # It is known from an earlier text with the same directives.
    side = unit.sides[-1]
    if (unit.includes.missing and not unit.state.in_editor) or (unit.language.is_gpu and heavily_instantiated(unit)):
        # Far quicker than the compile that would fail. In an editor, a preamble makes the compile the quicker one.
        arguments = (*unit.invocation(side).driver, "-Xclang", "-Eonly")
        errors = compile_to_ir(unit.main, arguments, unit.texts, unit.state.cancelled).errors
    else:
        errors = unit.as_written(side).errors if unit.includes.missing or unit.language.is_gpu else ()
    return any(absent_header(error.message) for error in errors)


def without_libraries(unit: Unit) -> Unit:
    """For C, C++, CUDA and HIP. `unit` itself, if it has nothing to check."""
    reduction = _Reduction(unit)
    if not (unit.language.is_gpu or reduction.code.annotated):
        return unit
    reduced = reduction.as_unit()
    for _ in range(_MOST_ROUNDS):
        reduced.begin_compiling(*reduction.sides)
        if not (errors := [error for side in reduction.sides for error in reduced.as_written(side).errors]):
            break
        reduction.handle_errors(errors)
        if (smaller := reduction.as_unit()).context.reduced == reduced.context.reduced:
            break
        reduced = smaller
    return reduction.concluded(reduced)


class _Reduction:
    def __init__(self, unit: Unit) -> None:
        self._unit, self._uses = unit, uses_in(unit)
        self._indexes = {**header_indexes(unit), unit.path: declaration_index(unit)}
        self._everything = [each for index in self._indexes.values() for each in index.declarations]
        prolific = heavily_instantiated(unit) if unit.language.is_gpu else ()
        self.code = NeededCode(self._uses, declaration_index(unit), self._everything, prolific)
        self.sides = unit.sides if self.code.annotated else unit.sides[-1:]
        self._absent = {self._place_for(each): each for each in unit.includes.missing if not self._is_probed(each)}
        self._stand_ins = set(self._absent)
        if not self.code.annotated and (foreseen := list(self._foreseen_errors())):
            self.code.take_out(foreseen)

    def _place_for(self, missing: Include) -> str:
        last_folder = self._unit.invocation().search_path[-1]
        folder = os.path.dirname(missing.includer) if missing.lookup.is_quoted else last_folder
        return normalized(os.path.join(folder, missing.lookup.name))

    def _is_probed(self, missing: Include) -> bool:
        """A stand-in would change what `__has_include` says."""
        probe = rb"__has_include\s*\(\s*.%b" % re.escape(encode(missing.lookup.name))
        return any(b"__has_include" in each.data and re.search(probe, each.data) for each in self._indexes.values())

    def _foreseen_errors(self) -> Iterator[tuple[Declaration, int, str]]:
        """Saves a round: host code that says `cublasHandle_t` will not compile without `cublas_v2.h`."""
        names = (re.match(r"[A-Za-z]*", each.lookup.name.lower()) for each in self._absent.values())
        stems = {found[0] for found in names if found and len(found[0]) > 2} - _STEMS_OF_THE_TOOLKITS
        prefixed = re.compile(rb"(?<![\w.])(?<!->)(?i:%b)(?:_[A-Z]|[A-Z]|::)\w*" % encode("|".join(sorted(stems))))
        macros = self._uses.macros
        for declaration in self.code.depths if stems else ():
            if not self.code.is_device_code(declaration) and self.code.may_drop(declaration):
                for found in prefixed.finditer(self.code.code_of(declaration)):
                    meant = macros.expanded(frozenset([found[0]])) - macros.names
                    if any(prefixed.fullmatch(word) and not any(self._uses.definers([word])) for word in meant):
                        yield declaration, found.start(), f"`{decode(found[0])}` is not declared"

    def as_unit(self) -> Unit:
        unit, indexes = self._unit, self._indexes.items()
        texts = {path: b"".join(map(self.code.text_of, each.declarations)) for path, each in indexes if each.is_sound}
        stand_in = b"" if unit.language is Language.C else self._with_standard_headers(texts)
        changed = {path: text for path, text in texts.items() if text != self._indexes[path].data}
        context = replace(unit.context, reduced=changed | dict.fromkeys(self._stand_ins, stand_in))
        return Unit(unit.snapshot, unit.state, context, unit)

    def _with_standard_headers(self, texts: dict[str, bytes]) -> bytes:
        """The text for a missing header. Takes the slow headers that only dropped code needed out of `texts`."""
        language, macros = self._unit.language, self._uses.macros
        code = b"\n".join(map(self.code.code_of, self.code.depths))
        words = macros.expanded(frozenset(WORD.findall(code)))
        code += macros.texts_of(words)
        wanted = headers_for(code, words, is_cuda=language is Language.CUDA, is_hip=language is Language.HIP)
        is_supplied = len(texts) == len(self._indexes) and _wants_an_absent_header(self._unit)
        spared = spared_headers(code) - set(wanted) if is_supplied else ()
        for path, text in texts.items() if spared else ():
            for each in includes_of(self._indexes[path].data):
                if each.name in spared:
                    text = texts[path] = text[: each.start] + blank(text[each.start : each.end]) + text[each.end :]
        return encode('extern "C++" {\n' + "".join(f"#include <{name}>\n" for name in wanted) + "}\n")

    def handle_errors(self, errors: list[CompileError]) -> None:
        """Restores what the errors show to be needed, or else drops the code that has them."""
        names = {encode(found[1]) for error in errors if (found := _UNKNOWN_NAME.search(error.message))}
        headers = list(filter(None, (absent_header(error.message) for error in errors)))
        self._stand_ins.update(
            normalized(os.path.join(self._unit.invocation().search_path[-1], each)) for each in headers
        )
        # Other errors may only follow from these two kinds.
        is_premature = [name for name in sorted(names) if self.code.restore(name)] or headers
        self.code.take_out(() if is_premature else filter(None, map(self._placed, errors)))

    def _placed(self, error: CompileError) -> tuple[Declaration, int, str] | None:
        """The declaration with the error. An error in a library counts against the code that instantiated it."""
        for place in error.places:
            if (index := self._indexes.get(place.path)) and index.is_sound:
                source = self._unit.files.text(place.path)
                offset = source.byte_at(place.line, place.column)
                start, declaration = index.at_offset(offset)
                is_directive = source.line(place.line).lstrip().startswith("#")
                return (
                    None
                    if is_directive or not self.code.may_drop(declaration)
                    else (declaration, offset - start, error.message)
                )
        return None

    def concluded(self, reduced: Unit) -> Unit:
        """Records in the unit's context which headers were missing, and what was therefore not checked."""
        code, context = self.code, reduced.context
        outcomes = [reduced.as_written(side) for side in self.sides]
        read = {path for outcome in outcomes for path in outcome.includes}
        missing = [each for path, each in self._absent.items() if path in read]
        absent, lost = tuple(map(self._described, missing)), list(self._lost_subjects())
        dropped = (each for each in self._everything if each not in code.depths)
        is_exact = not code.annotated or is_unchanged_by(self._unit, missing, code.annotated, code.failed, dropped)
        is_costly = lost or not is_exact or any(outcome.errors for outcome in outcomes)
        reduced.context = replace(
            context,
            absent=absent,
            sites=(*context.sites, *(cause.span for cause in lost)),
            skipped=(*context.skipped, *(each.cause for each in absent if is_costly), *lost),
            certainty=context.certainty if is_exact or context.guess else Certainty.RECOVERED,
            may_have_other_types=not is_exact,
        )
        return reduced

    def _described(self, missing: Include) -> AbsentHeader:
        source = self._unit.files.text(missing.includer)
        span = source.span_of_line(source.position_of_byte(missing.lookup.start).line)
        return AbsentHeader(missing.lookup.name, Cause(span, header_not_found(missing.lookup.name)))

    def _lost_subjects(self) -> Iterator[Cause]:
        unit, index, code = self._unit, declaration_index(self._unit), self.code
        kernels = {index.at_offset(each.name_start)[1]: each for each in declared_kernels(unit)}
        for start, declaration in zip(index.starts, index.declarations, strict=False):
            if declaration in code.subjects and declaration in code.failed:
                kernel, at = kernels.get(declaration), start + declaration.code_start
                span = kernel.span if kernel else unit.source.word_at(unit.source.position_of_byte(at))
                name = f"`{decode(min(declaration.names))}`" if declaration.names else "this code"
                what = f"a part of {name}" if declaration in code.depths else name
                message = f"{what} does not compile without the missing headers, and was not checked"
                yield Cause(span, f"{message}: {code.failed[declaration]}", owner=span)
