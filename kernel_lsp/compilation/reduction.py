"""Goes on without the headers that are nowhere, by compiling only what the checks need.

Each missing header is read as a file with only standard headers in it. The *subjects* are the file's device code and
all annotated functions. The text is *reduced* to them, to what they reach, and to the host functions that launch or
instantiate them. Whatever of that does not compile is then dropped, with its users, until the rest does. Text is
overwritten with spaces, so every offset holds.

Only a subject that had to go is a skipped check. A kernel does not need the host's libraries.
"""

import os
import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from operator import itemgetter

from kernel_lsp.compilation.exactness import is_unchanged_by
from kernel_lsp.compilation.includes import Include
from kernel_lsp.compilation.kernels import DEVICE_WORDS, declaration_index, declared_kernels, header_indexes, uses_in
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.c.declarations import Declaration, Index
from kernel_lsp.frontends.c.heads import Kind
from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.c.lexer import ANNOTATION_WORDS, DIRECTIVE, WORD, blank, code_of
from kernel_lsp.frontends.c.needs import Depth, is_hollow, with_needs
from kernel_lsp.frontends.c.standard_headers import headers_for, spared_headers
from kernel_lsp.frontends.c.template_uses import written_instances
from kernel_lsp.frontends.c.uses import closure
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
_ACCESS = re.compile(rb"(?:\s*(?:public|protected|private)\s*:)*")


def lacks_a_header(unit: Unit) -> bool:
    """The text tells which headers are nowhere, and the compiler whether one of them is wanted."""
    if unit.context.absent and not unit.context.reduced:
        return True  # It is known from an earlier text with the same directives.
    side = unit.sides[-1]
    if unit.includes.partial:
        return bool(unit.as_written(side).errors)
    if unit.includes.missing and not unit.state.in_editor:
        # Far quicker than the compile that would fail. In an editor, a preamble makes the compile the quicker one.
        arguments = (*unit.invocation(side).driver, "-Xclang", "-Eonly")
        errors = compile_to_ir(unit.main, arguments, unit.texts, unit.state.cancelled).errors
    else:
        errors = unit.as_written(side).errors if unit.includes.missing or unit.language.is_gpu else ()
    return any(absent_header(error.message) for error in errors)


def without_libraries(unit: Unit) -> Unit:
    """For C, C++, CUDA and HIP. `unit` itself, if it has nothing to check."""
    reduction = _Reduction(unit)
    if not (unit.language.is_gpu or reduction.annotated):
        return unit
    for _ in range(_MOST_ROUNDS):
        reduced = reduction.as_unit()
        reduced.begin_compiling(*reduction.sides)
        errors = [error for side in reduction.sides for error in reduced.as_written(side).errors]
        if not reduction.answer(errors):
            break
    else:
        reduced = reduction.as_unit()
    return reduction.concluded(reduced)


class _Reduction:
    def __init__(self, unit: Unit) -> None:
        self._unit, self._uses = unit, uses_in(unit)
        self._indexes = {**header_indexes(unit), unit.path: declaration_index(unit)}
        everything = [each for index in self._indexes.values() for each in index.declarations]
        self.annotated = {each for each in everything if not ANNOTATION_WORDS.isdisjoint(self._uses.words(each))}
        self.annotated.update(list(self._uses.definers(name for each in self.annotated for name in each.names)))
        self.sides = unit.sides if self.annotated else unit.sides[-1:]
        self._subjects = {each for each in declaration_index(unit).declarations if self._is_device_code(each)}
        self._subjects |= self.annotated
        self._absent = {self._place_for(each): each for each in unit.includes.missing if not self._is_probed(each)}
        self._empty = set(self._absent)
        self._everything, self._wanted = everything, dict(sorted(self._wishes(everything), key=itemgetter(1)))
        self._gone: set[Declaration] = set()
        self._cut: dict[Declaration, bytes] = {}
        """The classes that have lost members."""
        self._depths = self._needed()
        self._failed: dict[Declaration, str] = {}
        """Those that were dropped or cut for an error, with its message."""
        if not self.annotated:
            self._foresee_errors()

    def _is_device_code(self, declaration: Declaration) -> bool:
        return not DEVICE_WORDS.isdisjoint(self._uses.words(declaration))

    def _place_for(self, missing: Include) -> str:
        folder = (
            os.path.dirname(missing.includer) if missing.lookup.is_quoted else self._unit.invocation().search_path[-1]
        )
        return normalized(os.path.join(folder, missing.lookup.name))

    def _is_probed(self, missing: Include) -> bool:
        """An empty file would change what `__has_include` says."""
        probe = rb"__has_include\s*\(\s*.%b" % re.escape(encode(missing.lookup.name))
        return any(b"__has_include" in each.data and re.search(probe, each.data) for each in self._indexes.values())

    def _wishes(self, everything: list[Declaration]) -> Iterator[tuple[Declaration, Depth]]:
        uses = self._uses
        yield from ((each, Depth.CALLEES) for each in self._subjects)

        def users_of(each: Declaration) -> Iterable[Declaration]:
            is_template = any(head.is_template for head in each.heads) and each.kind is Kind.FUNCTION
            is_launched = b"__global__" in uses.signature_words(each)
            is_decided = (
                is_template
                or is_launched
                or (self.annotated and each.kind is Kind.FUNCTION and uses.is_on_demand(each))
            )
            return uses.users_of(each) if is_decided or each in self.annotated else ()

        launched = [each for each in self._subjects if each in self.annotated or b"__global__" in uses.words(each)]
        # If a launcher goes, its template arguments are still of use.
        written = (use for each in launched if each.kind is Kind.FUNCTION for use in written_instances(uses, each))
        words = frozenset(word for use in written for word in WORD.findall(b" ".join((*use.scopes, *use.arguments))))
        yield from (
            (each, Depth.CALLEES) for each in uses.definers(uses.macros.expanded(words)) if uses.shows_its_body(each)
        )
        yield from ((each, Depth.BODY) for each in closure(launched, users_of))
        for each in everything:
            # What a macro defines with a body, such as a test or a Python module, no kernel uses.
            is_made_by_a_macro = each.kind is Kind.IMPLICIT and any(
                head.name and head.name.text.isupper() for head in each.heads
            )
            if (
                each.parts
                and uses.is_implicit(each)
                and b"static_assert" not in each.head_words
                and (self._is_device_code(each) or not is_made_by_a_macro)
            ):
                yield each, Depth.CALLEES if self._is_device_code(each) else Depth.SIGNATURE

    def _needed(self) -> dict[Declaration, Depth]:
        return with_needs(self._uses, self._wanted.items(), self.annotated.__contains__, self._deepest)

    def _deepest(self, declaration: Declaration) -> Depth:
        """Device code cannot call a host function: it only shares a word with one."""
        if declaration in self._gone:
            return Depth.NONE
        is_host_function = not (self._uses.shows_its_body(declaration) or self._is_device_code(declaration))
        return (
            self._wanted.get(declaration, Depth.SIGNATURE) if is_host_function and not self.annotated else Depth.CALLEES
        )

    def _text_of(self, declaration: Declaration) -> bytes:
        if (depth := self._depths.get(declaration)) is None:
            return declaration.blanked(0, len(declaration.text))
        if is_hollow(self._uses, declaration, depth) and not self._is_device_code(declaration):
            _, end, body, _ = declaration.parts[0]
            return declaration.blanked((body or 0) + 1, end - 1)
        return self._cut.get(declaration, declaration.text)

    def as_unit(self) -> Unit:
        unit = self._unit
        texts = {path: b"".join(map(self._text_of, index.declarations)) for path, index in self._indexes.items()}
        texts = {path: text for path, text in texts.items() if self._indexes[path].is_sound}
        stand_in = b"" if unit.language is Language.C else self._with_standard_headers(texts)
        changed = {path: text for path, text in texts.items() if text != self._indexes[path].data}
        context = replace(unit.context, reduced=changed | dict.fromkeys(self._empty, stand_in))
        return Unit(unit.snapshot, unit.state, context, unit)

    def _with_standard_headers(self, texts: dict[str, bytes]) -> bytes:
        """The text for a missing header. Takes the slow headers that only dropped code needed out of `texts`."""
        unit, macros = self._unit, self._uses.macros
        code = b"\n".join(DIRECTIVE.sub(b"", code_of(text)) for text in texts.values())
        words = macros.expanded(frozenset(WORD.findall(code)))
        code += macros.texts_of(words)
        is_cuda, is_hip = unit.language is Language.CUDA, unit.language is Language.HIP
        wanted = headers_for(code, words, is_cuda=is_cuda, is_hip=is_hip)
        spared = spared_headers(code) - set(wanted) if len(texts) == len(self._indexes) else ()
        for path, text in texts.items() if spared else ():
            for each in includes_of(text):
                if each.name in spared:
                    text = texts[path] = text[: each.start] + blank(text[each.start : each.end]) + text[each.end :]
        return encode('extern "C++" {\n' + "".join(f"#include <{name}>\n" for name in wanted) + "}\n")

    def _foresee_errors(self) -> None:
        """Saves a round: host code that says `cublasHandle_t` will not compile without `cublas_v2.h`."""
        names = (re.match(r"[A-Za-z]*", each.lookup.name.lower()) for each in self._absent.values())
        stems = {found[0] for found in names if found and len(found[0]) > 2} - _STEMS_OF_THE_TOOLKITS
        prefixed = re.compile(rb"(?<![\w.])(?<!->)(?i:%b)(?:_[A-Z]|[A-Z]|::)\w*" % encode("|".join(sorted(stems))))
        dropped = []
        for declaration in list(self._depths) if stems else ():
            if self._is_device_code(declaration) or not self._may_go(declaration):
                continue
            for found in prefixed.finditer(
                DIRECTIVE.sub(lambda each: blank(each[0]), code_of(self._text_of(declaration)))
            ):
                meant = self._uses.macros.expanded(frozenset([found[0]])) - self._uses.macros.names
                is_known = not any(prefixed.fullmatch(word) and not any(self._uses.definers([word])) for word in meant)
                if not is_known and not self._cut_member(declaration, found.start()):
                    dropped.append(declaration)
                if not is_known:
                    self._failed.setdefault(declaration, f"`{decode(found[0])}` is not declared")
        self._drop(dropped)

    def _may_go(self, declaration: Declaration) -> bool:
        return declaration not in self.annotated and not any(part.is_scope for part in declaration.parts)

    def answer(self, errors: list[CompileError]) -> bool:
        """Takes out what the errors stand in. False if none of them can be answered so."""
        before = len(self._gone), dict(self._cut), len(self._empty)
        dropped = []
        for error in errors:
            if name := absent_header(error.message):
                self._empty.add(normalized(os.path.join(self._unit.invocation().search_path[-1], name)))
            elif (found := self._culprit(error)) and not self._cut_member(*found):
                dropped.append(found[0])
            if not name and found:
                self._failed.setdefault(found[0], error.message)
        self._drop(dropped)
        return before != (len(self._gone), self._cut, len(self._empty))

    def _culprit(self, error: CompileError) -> tuple[Declaration, int] | None:
        """The declaration, and the offset in it. An error in a library is charged to the code that asked for it."""
        for place in error.places:
            if (index := self._indexes.get(place.path)) and index.is_sound:
                source = self._unit.files.text(place.path)
                offset = source.byte_at(place.line, place.column)
                start, declaration = index.at_offset(offset)
                is_directive = source.line(place.line).lstrip().startswith("#")
                return (declaration, offset - start) if self._may_go(declaration) and not is_directive else None
        return None

    def _cut_member(self, declaration: Declaration, offset: int) -> bool:
        """A class that kernels use keeps the members that compile."""
        part = next(
            (each for each in declaration.parts if each.body is not None and each.body < offset < each.end), None
        )
        head = declaration.heads[declaration.parts.index(part)] if part else None
        if (
            not (part and head)
            or head.name
            or b"operator" in declaration.head_words
            or self._depths.get(declaration) is not Depth.CALLEES
        ):
            return False
        first = (part.body or 0) + 1
        members = Index.of(declaration.text[first : declaration.code.rindex(b"}", 0, part.end)])
        start, member = members.at_offset(offset - first)
        piece = next((each for each in member.parts if offset - first - start < each.end), None)
        if piece is None or not member.code[: piece.end].rstrip().endswith((b";", b"}")):
            return False
        label = _ACCESS.match(member.code, piece.start)
        begin, end = first + start + (label.end() if label else piece.start), first + start + piece.end
        text = self._text_of(declaration)
        self._cut[declaration] = text[:begin] + declaration.blanked(begin, end)[begin:end] + text[end:]
        return True

    def _drop(self, declarations: list[Declaration]) -> None:
        """Also the users of a function or a type that is then gone, which would each cost a round to find."""
        waiting = list(declarations)
        while waiting:
            declaration = waiting.pop()
            if self._depths.pop(declaration, None) is None:
                continue
            self._gone.add(declaration)
            is_variable = (
                declaration.kind is Kind.NAMED and b"{" not in declaration.code and b"typedef" not in declaration.words
            )
            for name in () if is_variable else declaration.names:
                if not any(each in self._depths for each in self._uses.definers([name])):
                    use = re.compile(rb"(?<![\w.])(?<!->)%b\b(?!\s*[=\[.])" % re.escape(name))
                    for user in list(self._uses.users([name])):
                        if user in self._depths and self._may_go(user) and self._says(user, use):
                            self._failed.setdefault(user, self._failed.get(declaration, ""))
                            waiting.append(user)
        self._depths = self._needed()

    def _says(self, declaration: Declaration, use: re.Pattern[bytes]) -> bool:
        """In what is left of it, itself or through a macro."""
        code = DIRECTIVE.sub(b"", code_of(self._text_of(declaration)))
        return bool(
            use.search(code + self._uses.macros.texts_of(self._uses.macros.expanded(frozenset(WORD.findall(code)))))
        )

    def concluded(self, reduced: Unit) -> Unit:
        """Says in its context which headers it went without, and what that cost."""
        outcomes = [reduced.as_written(side) for side in self.sides]
        read = {path for outcome in outcomes for path in outcome.includes}
        missing = [each for path, each in self._absent.items() if path in read]
        absent = tuple(map(self._described, missing))
        lost = list(self._lost_subjects())
        dropped = [each for each in self._everything if each not in self._depths]
        is_exact = not self.annotated or is_unchanged_by(
            self._unit, missing, self.annotated, self._failed.keys(), dropped
        )
        is_costly = lost or not is_exact or any(outcome.errors for outcome in outcomes)
        context = reduced.context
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
        unit, index = self._unit, declaration_index(self._unit)
        kernels = {index.at_offset(each.name_start)[1]: each for each in declared_kernels(unit)}
        for start, declaration in zip(index.starts, index.declarations, strict=False):
            if declaration in self._subjects and declaration in self._failed:
                kernel, at = kernels.get(declaration), start + declaration.code_start
                span = kernel.span if kernel else unit.source.word_at(unit.source.position_of_byte(at))
                name = f"`{decode(min(declaration.names))}`" if declaration.names else "this code"
                what = name if declaration not in self._depths else f"a part of {name}"
                message = f"{what} does not compile without the missing headers, and was not checked"
                yield Cause(span, f"{message}: {self._failed[declaration]}", owner=span)
