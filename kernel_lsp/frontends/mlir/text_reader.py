"""Reads a `.mlir` file. Each dialect has its own syntax, so operations are told apart by their names and brackets."""

import re
from dataclasses import dataclass, field

from kernel_lsp.frontends.mlir.attribute_parser import AttributeParser, Mention, Poisoned
from kernel_lsp.frontends.mlir.kernels import CONVENTIONS, FUNCTIONS, Kernel, has_kernel_attribute
from kernel_lsp.frontends.mlir.model import (
    SKELETON,
    SOMEWHERE,
    Attribute,
    Document,
    Function,
    Operation,
    Pool,
    Value,
    deep_nesting,
    reachable,
)
from kernel_lsp.frontends.mlir.scanner import BARE, SPACE, STRING, SUFFIX
from kernel_lsp.frontends.mlir.schema import SCHEMA
from kernel_lsp.frontends.mlir.value_names import undefined_names
from kernel_lsp.frontends.mlir.wire import Malformed

_MOST_ERRORS = 20
_TOKEN = re.compile(
    rf"""(?P<split>//\ -----(?!\S))|//[^\r\n]*|\{{-\#(?s:.*?)(?:\#-\}}|\Z)
    |(?P<definition>\#{SUFFIX})(?={SPACE}=)|(?P<attribute>\#(?=[\w$]))|(?P<location>loc\s*\()
    |(?P<generic>{STRING})(?=\s*\()|{STRING}|(?P<quote>")|(?P<symbol>@(?=[\w$."-]))|[%^]{SUFFIX}(?:\#\d+)?
    |(?P<typed>!?{BARE}(?=<(?!\{{)))|!{SUFFIX}|(?P<word>{BARE})|\d[\w.]*|(?P<open>[(\[{{])|(?P<close>[)\]}}])""",
    re.VERBOSE,
)
_DICTIONARY = re.compile(rf"\{{{SPACE}(?:(?:{BARE}|{STRING}){SPACE}[=,]|(?:\w+|{STRING}){SPACE}\}})")
_ALIAS_ALONE = re.compile(r"\(\s*#([\w$-]+)\s*\)")
_LINE_END = re.compile(r"[\r\n]|\Z")
_UNQUALIFIED_NAMES = frozenset({"module", "return", "call", "call_indirect", "constant", "yield"})
_MODULES = frozenset({"module", "builtin.module", "gpu.module"})
_KERNEL_KEYWORDS = frozenset({("gpu.func", "kernel"), *(("llvm.func", name) for name in CONVENTIONS)})
_ROLE_OF_KIND = {"di_local_variable": "varInfo", "di_expression": "locationExpr", "di_label": "label"}


@dataclass
class TextDocument(Document):
    mentions: list[Mention] = field(default_factory=list)
    definitions: list[Mention] = field(default_factory=list)
    field_places: dict[tuple[Attribute, str], tuple[int, int]] = field(default_factory=dict)
    ends: dict[Function, int] = field(default_factory=dict)
    kernels: list[Kernel] = field(default_factory=list)


@dataclass
class _Region:
    module: int
    function: Function | None = None
    operation: Operation | None = None
    is_generic: bool = False
    defines: Function | None = None
    """The present operation is this function."""
    brackets: list[int] = field(default_factory=list)


def read_text(text: str, *, is_listing: bool = False) -> TextDocument:
    """In the listing of bytecode, the skeleton's operations are read as those that they stand for."""
    with deep_nesting():
        return _Reader(text, is_listing).read()


class _Reader:
    def __init__(self, text: str, is_listing: bool) -> None:
        self.text = text
        self.prefix, self.name_key = (SKELETON, "name") if is_listing else ("", "sym_name")
        self.parser = AttributeParser(text, Pool())
        self.document = TextDocument(mentions=self.parser.mentions, field_places=self.parser.field_places)
        self.regions = [_Region(0)]
        self.openings: list[int] = []
        self.roots: list[Value] = []
        self.deferred: list[tuple[Operation | None, str, int]] = []
        self.defined: set[str] = set()
        self.headers: dict[Operation, Function] = {}
        self.broken: set[Operation] = set()
        self.callables: list[Operation] = []
        self.with_kernel_keyword: set[Operation] = set()
        self.previous = ""

    def read(self) -> TextDocument:
        parser, errors = self.parser, self.document.errors
        while len(errors) < _MOST_ERRORS and (token := _TOKEN.search(self.text, parser.at)):
            parser.at = token.end()
            try:
                if token.lastgroup:
                    getattr(self, f"_on_{token.lastgroup}")(token, self.regions[-1])
            except Malformed as error:
                self._recover(error, token)
            self.previous = token[0]
        self._resolve_deferred()
        unclosed = self.regions[-1].brackets or self.openings
        if unclosed and not errors:
            errors.append(
                Malformed(f"this `{self.text[unclosed[-1]]}` is never closed", unclosed[-1], unclosed[-1] + 1)
            )
        return self._finish()

    def _recover(self, error: Malformed, token: re.Match[str]) -> None:
        if not isinstance(error, Poisoned):
            self.document.errors.append(error)
        is_definition = token.lastgroup == "definition" and self._defines_alias(token)
        if not is_definition and (operation := self.regions[-1].operation):
            self.broken.add(operation)
        self.parser.at = token.start()
        try:
            if token.lastgroup in ("location", "open") or re.compile(r"#[\w$.]+<").match(self.text, token.start()):
                self.parser.skip(one_group=True)
            elif is_definition:
                self.parser.skip()
        except Malformed:
            self.parser.at = (_LINE_END.search(self.text, error.end) or token).end()
        self.parser.at = max(self.parser.at, token.end())

    def _finish(self) -> TextDocument:
        document = self.document
        for header, function in self.headers.items():
            function.location = header.location
            function.written_name = str(header.attributes.get(self.name_key, ""))
            if not document.errors and function in document.ends:
                document.errors += undefined_names(self.text, function, document.ends[function])
            function.operations = [each for each in function.operations if each not in self.broken]
        document.functions = [function for header, function in self.headers.items() if header not in self.broken]
        document.others = [each for each in document.others if each not in self.broken]
        document.kernels = [
            Kernel(str(each.attributes.get("sym_name", "")), each.at)
            for each in self.callables
            if self._is_kernel(each)
        ]
        used = reachable([root for root in self.roots if isinstance(root, Attribute)])
        document.used = [attribute for attribute in used if attribute.kind in SCHEMA]
        return document

    def _is_kernel(self, header: Operation) -> bool:
        # After an error, a body may have been passed over.
        is_declaration = header in self.headers and not self.headers[header].has_body and header not in self.broken
        return not is_declaration and (header in self.with_kernel_keyword or has_kernel_attribute(header.attributes))

    def _on_split(self, token: re.Match[str], _region: _Region) -> None:
        """What follows is a file of its own to `--split-input-file`."""
        if len(self.regions) == 1:
            self._resolve_deferred(is_last=False)
            self.defined.clear()
            self.parser.identity = token.start()
            self.regions = [_Region(token.start())]

    def _defines_alias(self, token: re.Match[str]) -> bool:
        """A debug intrinsic has `#name =` too."""
        line_start = self.text[max(token.start() - 200, 0) : token.start()].rstrip(" \t")[-1:] in ("", "\n", "\r")
        return line_start and len(self.regions) == 1 and not self.regions[0].brackets

    def _on_definition(self, token: re.Match[str], region: _Region) -> None:
        if not self._defines_alias(token):
            self._on_attribute(token, region)
            return
        name, parser = token[0][1:], self.parser
        if name in self.defined:
            raise Malformed(f"`#{name}` is defined twice", *token.span())
        self.defined.add(name)
        parser.expect("=")
        try:
            value = parser.aliases[name] = parser.value()
        except Malformed:
            parser.aliases[name] = None
            raise
        self.document.definitions.append(Mention(*token.span(), value, name))

    def _on_attribute(self, token: re.Match[str], region: _Region) -> None:
        self.parser.at = token.start()
        value = self.parser.hashed()
        self.roots.append(value)
        if region.operation and isinstance(value, Attribute) and value.kind in _ROLE_OF_KIND:
            region.operation.attributes.setdefault(_ROLE_OF_KIND[value.kind], value)

    def _on_location(self, token: re.Match[str], region: _Region) -> None:
        owner = None if region.brackets else region.operation
        self.parser.at = token.end() - 1
        if alias := self.parser.match(_ALIAS_ALONE):
            self.deferred.append((owner, alias[1], alias.start(1) - 1))
        else:
            self._locate(owner, self.parser.parenthesized_location())

    def _locate(self, operation: Operation | None, location: Attribute) -> None:
        self.roots.append(location)
        if operation and operation.location is SOMEWHERE:
            operation.location = location

    def _resolve_deferred(self, *, is_last: bool = True) -> None:
        """Only an operation's or argument's whole location may be an alias that is defined later."""
        deferred, self.deferred = self.deferred, []
        for operation, name, start in deferred:
            if not (is_last or name in self.parser.aliases):
                self.deferred.append((operation, name, start))
                continue
            try:
                value = self.parser.alias(name, start)
                self._locate(operation, self.parser.as_location(value, start, start + 1 + len(name)))
            except Malformed as error:
                self.broken.update([operation] if operation else [])
                if not isinstance(error, Poisoned) and len(self.document.errors) < _MOST_ERRORS:
                    self.document.errors.append(error)

    def _on_quote(self, token: re.Match[str], _region: _Region) -> None:
        raise Malformed("this string does not end on its line", *token.span())

    def _on_symbol(self, token: re.Match[str], region: _Region) -> None:
        self.parser.at = token.start()
        name = self.parser.symbol()
        if region.operation and not region.brackets:
            region.operation.attributes.setdefault("sym_name" if region.operation.name in FUNCTIONS else "callee", name)

    def _on_typed(self, _token: re.Match[str], _region: _Region) -> None:
        self.parser.skip(one_group=True)

    def _on_generic(self, token: re.Match[str], region: _Region) -> None:
        # `llvm.call_intrinsic "llvm.abs"(…)` is one operation.
        if not region.brackets and "." in token[0] and not self.previous.endswith("intrinsic"):
            self._begin(token[0][1:-1].removeprefix(self.prefix), token.start(), region, is_generic=True)

    def _on_word(self, token: re.Match[str], region: _Region) -> None:
        if region.operation and (region.operation.name, token[0]) in _KERNEL_KEYWORDS:
            self.with_kernel_keyword.add(region.operation)
        elif not region.brackets and ("." in token[0] or token[0] in _UNQUALIFIED_NAMES):
            follows_name = region.operation and token[0] in ("constant", "call") and region.operation.name != token[0]
            if not (follows_name and self.previous[:1] != "%"):
                self._begin(token[0], token.start(), region, is_generic=False)

    def _begin(self, name: str, at: int, region: _Region, *, is_generic: bool) -> None:
        region.operation, region.is_generic = Operation(name, at, SOMEWHERE, {}), is_generic
        region.defines = Function(at, region.module) if name == "llvm.func" else None
        if name in FUNCTIONS:
            self.callables.append(region.operation)
        if region.defines:
            self.headers[region.operation] = region.defines
        elif region.function:
            region.function.has_body = True
            region.function.operations.append(region.operation)
        else:
            self.document.others.append(region.operation)

    def _on_open(self, token: re.Match[str], region: _Region) -> None:
        at = token.start()
        if token[0] != "{":
            region.brackets.append(at)
        elif self._is_dictionary(at, region):
            self._dictionary(at, region)
        else:
            is_module = region.operation and region.operation.name in _MODULES
            self.regions.append(_Region(at if is_module else region.module, region.defines or region.function))
            self.openings.append(at)

    def _is_dictionary(self, at: int, region: _Region) -> bool:
        if region.is_generic:
            return not region.brackets
        return bool(region.brackets or self.previous == "attributes" or _DICTIONARY.match(self.text, at))

    def _dictionary(self, at: int, region: _Region) -> None:
        self.parser.at = at
        try:
            entries = self.parser.dictionary()
        except Malformed as error:
            is_known = region.is_generic or (region.operation and region.operation.name.startswith("llvm."))
            if is_known or not error.message.startswith("expected"):
                raise
            # Another dialect may use braces in its own way.
            self.parser.at = at + 1
            region.brackets.append(at)
            return
        self.roots += entries.values()
        if region.operation and not region.brackets:
            for name, value in entries.items():
                symbol = value.get("name") if isinstance(value, Attribute) and value.kind == "symbol" else None
                region.operation.attributes[name] = symbol or value

    def _on_close(self, token: re.Match[str], region: _Region) -> None:
        if region.brackets and self.text[region.brackets[-1]] + token[0] in ("()", "[]", "{}"):
            region.brackets.pop()
        elif token[0] == "}" and self.openings:
            self.regions.pop()
            self.openings.pop()
            if defined := self.regions[-1].defines:
                self.document.ends[defined] = token.end()
            if region.brackets and not self.document.errors:
                at = region.brackets[-1]
                self.document.errors.append(Malformed(f"this `{self.text[at]}` is never closed", at, at + 1))
        elif not self.document.errors:
            raise Malformed(f"this `{token[0]}` closes nothing", *token.span())
