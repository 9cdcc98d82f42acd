"""Works out a string's value through names, joins and formatting, and keeps the place of each character."""

import ast
import re
from collections.abc import Callable
from contextlib import suppress

from kernel_lsp.frontends.python.constants import Constants
from kernel_lsp.frontends.python.literals import pieces_of
from kernel_lsp.frontends.python.names import Names
from kernel_lsp.model.mapped_text import MappedText, Origin, joined
from kernel_lsp.model.span import Position
from kernel_lsp.model.text import SourceText, decode, encode

_MOST_STEPS = 2000
_DEEPEST = 80
_LONGEST = 1 << 20
_PERCENT = re.compile(r"(?P<escape>%%)|%(?:\((?P<key>\w+)\))?(?P<spec>[-+ #0]*\d*(?:\.\d+)?[diouxXeEfFgGcrs])")
_BRACES = re.compile(r"(?P<escape>\{\{|\}\})|\{(?P<key>[^{}:!]*)(?:![rsa])?(?::(?P<spec>[^{}]*))?\}")
_DOLLAR = re.compile(r"(?P<escape>\$\$)|\$(?P<brace>\{)?(?P<key>[A-Za-z_]\w*)(?P<spec>)(?(brace)\})")
_ENGINES = frozenset({"jinja2.Template", "mako.template.Template"})
_OF_AN_ENGINE = re.compile(
    r"(?P<escape>(?!))|(?P<key>)(?P<spec>)(?:\$\{.*?\}|\{\{.*?\}\}|\{%.*?%\}|<%.*?%>|^[ \t]*%[^\n]*)",
    re.DOTALL | re.MULTILINE,
)
# White space means nothing to a C compiler, and leaving it keeps a fix's indentation right.
_ONLY_WHITE_SPACE = ("textwrap.dedent", "inspect.cleandoc")


class Strings:
    def __init__(self, source: SourceText, names: Names) -> None:
        self._source, self._names, self._constants = source, names, Constants(names)
        self._steps = 0
        self._open: set[ast.expr] = set()
        """The expressions that are being read. One that leads back to itself has no text."""

    def origin(self, node: ast.expr | ast.keyword) -> Origin:
        return Origin(
            self._offset(node.lineno, node.col_offset), self._offset(node.end_lineno or 0, node.end_col_offset or 0)
        )

    def _offset(self, line: int, byte_column: int) -> int:
        """`ast` counts the bytes of a line in UTF-8, whatever the file's own encoding."""
        text = self._source.line(line)
        as_read = re.sub("[\udc80-\udcff]", "\xe9", text)
        return self._source.offset(Position(line, len(decode(encode(as_read)[:byte_column])) + 1))

    def text(self, node: ast.expr) -> MappedText | None:
        """None if not even its outline is known."""
        self._steps = 0
        return self._text(node)

    def outline(self, node: ast.expr) -> MappedText | None:
        """The Jinja or Mako template that a text is rendered from, with a blank for each of its fields and lines."""
        match rendered := self._names.resolved(node):
            case ast.Call(func=ast.Name(id="str"), args=[inner]):
                rendered = self._names.resolved(inner)
        match rendered:
            case ast.Call(func=ast.Attribute(value=subject, attr="render")):
                made = self._names.resolved(subject)
            case _:
                return None
        if not isinstance(made, ast.Call) or not made.args or _ENGINES.isdisjoint(self._names.imported(made.func)):
            return None
        template = self.text(made.args[0])
        return template and self._filled(template, _OF_AN_ENGINE, [], {}, lambda _, value: str(value))

    def constant(self, node: ast.expr) -> str | None:
        found = self.text(node)
        return found.text if found and not found.blanks else None

    def _next(self, node: ast.expr) -> ast.expr | None:
        self._steps += 1
        return self._names.resolved(node) if self._steps < _MOST_STEPS else None

    def _text(self, node: ast.expr) -> MappedText | None:
        if node in self._open or len(self._open) >= _DEEPEST:
            return None
        self._open.add(node)
        found = self._unbounded_text(self._next(node))
        self._open.remove(node)
        return found if found and len(found.text) < _LONGEST else None

    def _unbounded_text(self, node: ast.expr | None) -> MappedText | None:
        match node:
            case ast.Constant(value=str()) | ast.JoinedStr():
                return self._literal(node)
            case ast.BinOp(left=left, op=ast.Add(), right=right):
                return self._sum(left, right)
            case ast.Name() if (target := self._names.binding(node)) and isinstance(
                added := self._names.parents[target], ast.AugAssign
            ):
                is_appended = isinstance(added.op, ast.Add) and target is not node
                return self._sum(added.target, added.value) if is_appended else None
            case ast.BinOp(left=left, op=ast.Mod(), right=right) if template := self._text(left):
                given = self._names.resolved(right)
                items = given.elts if isinstance(given, ast.Tuple) else [right]
                return self._filled(
                    template, _PERCENT, items, self._named_in(given), lambda spec, value: f"%{spec}" % value
                )
            case ast.Call(func=function, args=[inner, *_]) if set(self._names.imported(function)) & {
                *_ONLY_WHITE_SPACE
            }:
                return self._text(inner)
            case ast.Call(func=ast.Name(id="str"), args=[inner]):
                return self._known(inner, "", lambda _, value: str(value))
            case ast.Call(func=ast.Attribute(value=subject, attr=method)):
                return self._method(node, subject, method)
        return None

    def _sum(self, *operands: ast.expr) -> MappedText | None:
        parts = list(map(self._text, operands))
        filled = (part or self._filling(each) for part, each in zip(parts, operands, strict=True))
        return joined(filled) if any(parts) else None

    def _method(self, call: ast.Call, subject: ast.expr, method: str) -> MappedText | None:
        made = self._names.resolved(subject)
        named = {each.arg: each.value for each in call.keywords if each.arg}
        for each in (*(each.value for each in call.keywords if not each.arg), *call.args[:1]):
            named = self._named_in(self._names.resolved(each)) | named
        if (
            method.endswith("substitute")
            and isinstance(made, ast.Call)
            and "string.Template" in self._names.imported(made.func)
        ):
            template = self._text(made.args[0]) if made.args else None
            return template and self._filled(template, _DOLLAR, [], named, lambda _, value: str(value))
        if (text := self._text(subject)) is None:
            return None
        match method, [self._names.resolved(each) for each in call.args]:
            case "strip" | "lstrip" | "rstrip", []:
                return text
            case "format", _:
                return self._filled(text, _BRACES, call.args, named, lambda spec, value: format(value, spec))
            case "join", [ast.List(elts=items) | ast.Tuple(elts=items) as listed] if listed not in self._names.changed:
                return self.lines(items, text)
            case "replace", [old, new] if (word := self._text(old)) and word.text and not word.blanks:
                pattern = re.compile(f"(?P<escape>(?!))|(?P<key>)(?P<spec>){re.escape(word.text)}")
                return self._filled(text, pattern, [new] * text.text.count(word.text), {}, lambda _, value: str(value))
        return None

    def lines(self, items: list[ast.expr], separator: MappedText | None = None) -> MappedText:
        """Joined by a line end, unless another separator is given."""
        parts = [(separator or MappedText.at("\n", self.origin(each)), self._filling(each)) for each in items]
        return joined([part for pair in parts for part in pair][1:])

    def _named_in(self, table: ast.expr) -> dict[str, ast.expr]:
        match None if table in self._names.changed else table:
            case ast.Dict(keys=keys, values=values):
                pairs = zip(keys, values, strict=True)
                return {
                    key.value: value
                    for key, value in pairs
                    if isinstance(key, ast.Constant) and isinstance(key.value, str)
                }
            case ast.Call(func=ast.Name(id="dict"), keywords=keywords):
                return {each.arg: each.value for each in keywords if each.arg}
        return {}

    def _literal(self, node: ast.expr) -> MappedText:
        fields = (each for each in getattr(node, "values", ()) if isinstance(each, ast.FormattedValue))
        parts = []
        for piece in pieces_of(self._source.text, *self.origin(node)[:2]):
            if isinstance(piece, MappedText):
                parts.append(piece)
            elif field := next(fields, None):
                spec = "".join(str(getattr(each, "value", "?")) for each in getattr(field.format_spec, "values", ()))
                known = self._known(field.value, spec, lambda spec, value: format(value, spec), piece)
                parts.append(known or MappedText.blank(ast.unparse(field.value), piece))
        return joined(parts)

    def _filled(
        self,
        template: MappedText,
        pattern: re.Pattern[str],
        items: list[ast.expr],
        named: dict[str, ast.expr],
        printed: Callable[[str, int | float], str],
    ) -> MappedText:
        waiting, parts, done = iter(items), [], 0
        named = {str(at): each for at, each in enumerate(items)} | named
        for field in pattern.finditer(template.text):
            origin = template.origin_of(*field.span())
            if field["escape"]:
                filling = MappedText.at(field[0][0], origin)
            else:
                given = named.get(field["key"]) if field["key"] else next(waiting, None)
                known = given and self._known(given, field["spec"] or "", printed, origin)
                filling = known or MappedText.blank(field["key"] or (ast.unparse(given) if given else "value"), origin)
            parts += [template.part(done, field.start()), filling]
            done = field.end()
        return joined([*parts, template.part(done)])

    def _filling(self, node: ast.expr) -> MappedText:
        return self._text(node) or MappedText.blank(ast.unparse(node), self.origin(node))

    def _known(
        self, node: ast.expr, spec: str, printed: Callable[[str, int | float], str], origin: Origin | None = None
    ) -> MappedText | None:
        if (number := self._constants.number(node)) is None:
            return self._text(node)
        # A width could ask for gigabytes.
        with suppress(ValueError, TypeError, OverflowError):
            return (
                None if re.search(r"\d{4}", spec) else MappedText.at(printed(spec, number), origin or self.origin(node))
            )
        return None
