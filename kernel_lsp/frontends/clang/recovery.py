"""Takes out what does not compile, so that the rest of a file can be checked.

Text is overwritten with spaces, which keeps every offset. Only bodies and whole declarations go: a class that lost
one member could be passed in other registers, and no error would tell.
"""

import re
from collections.abc import Callable, Iterable
from enum import Enum, auto
from typing import NamedTuple

from kernel_lsp.frontends.clang.ast import CLASSES, FUNCTIONS, Ast, Cursor, Range, body_of, kind_of, spelling
from kernel_lsp.frontends.clang.driver import CompileError
from kernel_lsp.frontends.llvm_ir.model import Location
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText
from kernel_lsp.model.unchecked import Cause

_NOT_FOUND = re.compile(r"'(.+)' file not found")
# Directives stay, since later code depends on them. A loop pragma would be an error without its loop.
_KEPT_OR_BLANKED = re.compile(rb"(^[ \t]*#(?![ \t]*pragma)(?:\\\r?\n|[^\r\n])*)|[^\r\n]", re.MULTILINE)
_AT_MARGIN = re.compile(rb"^(?:\}|(?=[A-Za-z_\[])(?!\w+\s*:[^:]))", re.MULTILINE)


class Extent(Enum):
    BODY = auto()
    UNCLOSED_BODY = auto()
    """Its missing brace hid what follows, so the file must be parsed anew."""
    DECLARATION = auto()
    DIRECTIVE = auto()

    @property
    def is_body(self) -> bool:
        return self in (Extent.BODY, Extent.UNCLOSED_BODY)


class Cut(NamedTuple):
    range: Range
    extent: Extent
    cause: Cause
    function: Location | None = None
    """Of the name of the function whose body it is, as debug info gives it."""

    def applied(self, data: bytes) -> bytes:
        _, start, end = self.range
        if self.extent is Extent.DIRECTIVE:
            blank = b" " * (end - start)
        else:
            blank = _KEPT_OR_BLANKED.sub(lambda found: found[1] or b" ", data[start:end])
        if self.extent is Extent.BODY:
            blank = b"{" + blank[1:-1] + b"}"
        elif self.extent is Extent.UNCLOSED_BODY:
            blank = b"{}" + blank[2:]
        return data[:start] + blank + data[end:]


def missing_headers(
    ast: Ast, is_own: Callable[[str], bool], matters: Callable[[str, str], bool] = lambda _name, _includer: True
) -> list[Cut]:
    """All of them at once: the driver stops at the first."""
    return [
        _directive(ast.text_of(found.path), found.offset, found.message)
        for found in ast.diagnostics
        if found.is_error and (missing := _NOT_FOUND.match(found.message)) and is_own(found.path)
        if matters(missing[1], found.path)
    ]


def cuts_for(errors: Iterable[CompileError], ast: Ast, is_own: Callable[[str], bool], done: list[Cut]) -> list[Cut]:
    """What to take out for these errors. `ast` is of the text that they came from."""
    errors = list(errors)
    is_unclosed = any(error.message == "expected '}'" for error in errors)
    outline = [(ast.expanded_range(cursor), cursor) for cursor in ast.declarations(is_own)]
    cuts = {cut.range: cut for cut in missing_headers(ast, is_own)}
    if cuts:
        return list(cuts.values())
    for error in errors:
        # An error inside a library is charged to the code that asked for it.
        place = next((place for place in error.places if is_own(place.path)), None)
        if place is None:
            continue
        source = ast.text_of(place.path)
        offset = source.byte_at(place.line, place.column)
        if source.line(place.line).lstrip().startswith("#"):
            cut = _directive(source, offset, error.message)
        else:
            cut = _Cutter(ast, source, offset, error.message, {cut.range for cut in done}).cut(outline, is_unclosed)
        if cut.extent is Extent.UNCLOSED_BODY:
            return [*cuts.values(), cut]
        cuts.setdefault(cut.range, cut)
    return [cut for cut in cuts.values() if cut.range not in {earlier.range for earlier in done}]


def header_not_found(name: str) -> str:
    return (
        f"`{name}` was not found, so the code and the types that need it were not checked. "
        "Name its folder in compile_commands.json or `compile.flags`"
    )


def _directive(source: SourceText, offset: int, message: str) -> Cut:
    line = source.position_of_byte(offset).line
    start = source.byte_at(line, 1) + (3 if line == 1 and source.data.startswith(b"\xef\xbb\xbf") else 0)
    # A comment that opens here may end on a later line.
    length = len(re.split(rb"[\r\n]|/\*", source.data[start : source.byte_at(line + 1, 1)])[0])
    if missing := _NOT_FOUND.match(message):
        said = header_not_found(missing[1])
    else:
        said = f"this line was passed over, and what depends on it was not checked: {message}"
    return Cut(Range(source.path, start, start + length), Extent.DIRECTIVE, Cause(source.span_of_line(line), said))


class _Cutter(NamedTuple):
    """Finds the least that can go for one error."""

    ast: Ast
    source: SourceText
    offset: int
    message: str
    done: set[Range]

    def cut(self, outline: list[tuple[Range, Cursor]], is_unclosed: bool) -> Cut:
        holder = next(((where, cursor) for where, cursor in outline if self._holds(where)), None)
        if holder is None:
            return self._between([where for where, _ in outline if where.path == self.source.path])
        where, cursor = holder
        if body := self._body(cursor, is_unclosed):
            return body
        start = self._with_leading_attributes(where.start)
        name = spelling(cursor)
        return self._cut(start, where.end, Extent.DECLARATION, f"`{name}`" if name else "this declaration")

    def _holds(self, where: Range) -> bool:
        return where.path == self.source.path and where.start <= self.offset <= where.end

    def _body(self, cursor: Cursor, is_unclosed: bool) -> Cut | None:
        if kind_of(cursor) in CLASSES:
            members = (member for member in cursor.get_children() if self._holds(self.ast.expanded_range(member)))
            return next(filter(None, (self._body(member, False) for member in members)), None)
        body = body_of(cursor) if kind_of(cursor) in FUNCTIONS else None
        if body is None:
            return None
        where = self.ast.range(body)
        data = self.source.data
        if not self._holds(where) or where in self.done or data[where.start : where.start + 1] != b"{":
            return None
        what = f"the body of `{spelling(cursor)}`"
        # With a brace missing, indentation is the only sign of where the function was meant to end.
        margin = _AT_MARGIN.search(data, where.start + 2) if is_unclosed else None
        if is_unclosed and (margin is None or margin.end() < where.end):
            cut = self._cut(where.start, margin.end() if margin else len(data), Extent.UNCLOSED_BODY, what)
        else:
            cut = self._cut(where.start, where.end, Extent.BODY, what)
        return cut._replace(function=self.ast.presumed(cursor.location))

    def _between(self, declared: list[Range]) -> Cut:
        """Text that libclang made nothing of: the paragraph around the error, up to its neighbours."""
        data = self.source.data
        start = max((where.end for where in declared if where.end <= self.offset), default=0)
        end = min((where.start for where in declared if where.start > self.offset), default=len(data))
        for fence in re.finditer(rb"\n[ \t\r]*\n|\b(?:namespace[\w\s:]*|extern\s*\"C\"\s*)\{", data[:end]):
            if start <= fence.start() and fence.end() <= self.offset:
                start = fence.end()
        if after := re.compile(rb"\n[ \t\r]*\n").search(data, self.offset, end):
            end = after.start()
        if data[start : start + 1] == b";":
            start += 1
        return self._cut(start, end, Extent.DECLARATION, "this code")

    def _with_leading_attributes(self, start: int) -> int:
        """libclang leaves `[[…]]` out of a declaration, and it would attach itself to the next one."""
        data = self.source.data
        while (before := data[max(start - 4096, 0) : start].rstrip()).endswith(b"]]") and b"[[" in before:
            start = data.rindex(b"[[", 0, start)
        return start

    def _cut(self, start: int, end: int, extent: Extent, what: str) -> Cut:
        span: Span = self.source.word_at(self.source.position_of_byte(self.offset))
        cause = Cause(span, f"{what} does not compile, and was not checked: {self.message}")
        return Cut(Range(self.source.path, start, end), extent, cause)
