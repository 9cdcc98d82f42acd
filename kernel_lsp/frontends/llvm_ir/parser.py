"""Reads one entity of a module. It never fails on invalid IR: LLVM's own parser is the judge of that."""

import re

from kernel_lsp.frontends.llvm_ir.lexer import tokenize, unquoted
from kernel_lsp.frontends.llvm_ir.model import CASTS, Signature, Value, Variable

MAX_NESTING = 100
"""Types and constants that nest deeper are passed over."""

_CLOSERS = {"(": ")", "[": "]", "{": "}", "<": ">"}
_CLOSING = frozenset(_CLOSERS.values())
_TYPE_WORD = re.compile(
    r"i\d+|ptr|void|half|bfloat|float|double|fp128|x86_\w+(?<!cc)|ppc_fp128|label|metadata|token|target"
)
_CONSTANT_OPERATORS = CASTS | {
    "getelementptr",
    "add",
    "sub",
    "mul",
    "shl",
    "xor",
    "and",
    "or",
    "icmp",
    "select",
    "splat",
}
_VALUE_WORDS = _CONSTANT_OPERATORS | {
    *("true", "false", "null", "none", "undef", "poison", "zeroinitializer"),
    *("asm", "blockaddress", "dso_local_equivalent", "no_cfi", "ptrauth"),
}

_SIMPLE_TYPE = r"(?:ptr(?: addrspace\(\d+\))?|(?:i\d+|float|double|half|<\d+ x \w+>)(?:(?: addrspace\(\d+\))?\*)?)"
"""Types that LLVM prints just as `Parser.type` spells them."""
_ATTRIBUTES = r"(?: align \d+| (?!addrspace|align )[a-z_]+(?:\([\w, -]*\))?)*+"
_ATTRIBUTE_NAME = re.compile(r" ([a-z_]+)(?:\([^)]*\))?")
_COMMON_PARAMETER = re.compile(rf"({_SIMPLE_TYPE})({_ATTRIBUTES}) (%[-\w$.]+)", re.ASCII)
_COMMON_HEADER = re.compile(
    rf"define((?: [a-z_]+)*?) (void|{_SIMPLE_TYPE}) @[-\w$.]+"
    rf"\(((?:{_SIMPLE_TYPE}{_ATTRIBUTES} %[-\w$.]+(?:, |(?=\))))*+)\)",
    re.ASCII,
)


class Parser:
    """A cursor over the tokens in `text[start:end]`."""

    def __init__(self, text: str, start: int, end: int) -> None:
        self.tokens, self.offsets = tokenize(text, start, end)
        self.at = 0
        self.stop = len(self.tokens)
        self._depth = 0

    def peek(self, ahead: int = 0) -> str:
        index = self.at + ahead
        return self.tokens[index] if index < self.stop else ""

    def take(self) -> str:
        token = self.peek()
        self.at += bool(token)
        return token

    def accept(self, token: str) -> bool:
        found = self.peek() == token
        self.at += found
        return found

    @property
    def offset(self) -> int:
        return self.offsets[self.at] if self.at < self.stop else self.end_of_taken

    @property
    def end_of_taken(self) -> int:
        return self.offsets[self.at - 1] + len(self.tokens[self.at - 1]) if self.at else 0

    def skip(self) -> None:
        """Passes one token, or one bracketed group."""
        depth = 0
        while token := self.take():
            depth += (token in _CLOSERS) - (token in _CLOSING)
            if depth <= 0:
                return

    def at_type(self) -> bool:
        token = self.peek()
        return token.startswith("%") or token in ("[", "{", "<") or bool(_TYPE_WORD.fullmatch(token))

    def words_before_type(self) -> list[str]:
        words = []
        while self.peek() and not self.at_type():
            words.append(self.peek())
            self.skip()
        return words

    def type(self) -> str:
        first = self.at
        self.skip()
        while (token := self.peek()) in ("*", "(", "addrspace"):
            self.at += token == "addrspace"
            self.skip()
        if self.at == first + 1:
            return unquoted(self.tokens[first])
        spelled = " ".join(map(unquoted, self.tokens[first : self.at]))
        return re.sub(r"(?<=[(\[<]) | (?=[)\]>,*])|(?<=addrspace) ", "", spelled)

    def typed_value(self) -> Value:
        if not self.at_type():
            return self.value("")
        type_name = self.type()
        if type_name == "metadata":
            return self.typed_value()
        attributes = self._attributes()
        value = self.value(type_name)
        return value._replace(attributes=attributes) if attributes else value

    def _attributes(self) -> tuple[str, ...]:
        names = []
        while (token := self.peek())[:1] == '"' or (
            token[:1].isalpha() and token not in _VALUE_WORDS and '"' not in token
        ):
            names.append(self.take())
            if self.peek() == "(" or token == "align":
                self.skip()
            elif self.accept("="):
                self.take()
        return tuple(names)

    def value(self, type_name: str) -> Value:
        """Empty, and consuming nothing, at a comma or a closing bracket."""
        start = self.offset
        token = self.peek()
        if not token or token == "," or token in _CLOSING:
            return Value(type_name, "", start, start)
        elements: tuple[Value, ...] = ()
        if token in _CLOSERS:
            elements = self.group()
            if token == "<" and len(elements) == 1 and not elements[0].text:
                elements = ()
        else:
            self.at += 1
            if token == "!" and self.peek() == "{":
                token, elements = "!{", self.group()
            elif token[0] == "!" and token[1:2].isalpha() and self.peek() == "(":
                elements = self.group()
            elif token in _CONSTANT_OPERATORS:
                elements = self._constant_operands()
            elif token == "asm":
                while self.peek() not in ("", "("):
                    self.at += 1
            elif token in ("blockaddress", "ptrauth", "dso_local_equivalent", "no_cfi"):
                self.skip()
            elif token[0] in "%@":
                token = unquoted(token)
        return Value(type_name, token, start, self.end_of_taken, elements)

    def _constant_operands(self) -> tuple[Value, ...]:
        while self.peek()[:1].isalpha():
            if self.take() == "inrange":
                self.skip()
        return tuple(operand for operand in self.group() if operand.text) if self.peek() == "(" else ()

    def group(self) -> tuple[Value, ...]:
        """The comma-separated values, typed or named or bare, inside the bracket at the cursor."""
        if self._depth >= MAX_NESTING:
            self.skip()
            return ()
        is_packed = self.peek() == "<" and self.peek(1) == "{" and self._is_packed_struct()
        self.at += 1 + is_packed
        self._depth += 1
        values = []
        while self.peek() and self.peek() not in _CLOSING:
            if self.peek(1) == ":":
                name = self.take()
                self.at += 1
                self.accept("distinct")
                values.append(self.typed_value()._replace(attributes=(name,)))
            else:
                values.append(self.typed_value())
            while self.peek() not in ("", ",") and self.peek() not in _CLOSING:
                self.skip()
            self.accept(",")
        self._depth -= 1
        self.take()
        if is_packed:
            self.accept(">")
        return tuple(values)

    def _is_packed_struct(self) -> bool:
        return self.offsets[self.at + 1] == self.offsets[self.at] + 1

    def attachment(self, into: dict[str, Value]) -> bool:
        """Reads `!name !node` if it stands at the cursor."""
        token = self.peek()
        if not (token[:1] == "!" and len(token) > 1 and self.peek(1)[:1] == "!"):
            return False
        self.at += 1
        into.setdefault(token[1:], self.value("metadata"))
        return True

    def trailer(self, words: list[str]) -> dict[str, Value]:
        """Reads to the end, adding to `words` what is no attachment."""
        metadata: dict[str, Value] = {}
        while self.peek():
            if not self.attachment(metadata):
                words.append(self.peek())
                self.skip()
        return metadata


def parse_signature(text: str, start: int, end: int) -> Signature:
    """From `define` or `declare` up to the body."""
    return _common_signature(text, start, end) or _any_signature(text, start, end)


def _common_signature(text: str, start: int, end: int) -> Signature | None:
    """Named parameters of simple types, as LLVM prints them. Several areas ask for every signature of a module."""
    header = _COMMON_HEADER.match(text, start, end)
    if header is None or any(map(_TYPE_WORD.fullmatch, words := header[1].split())):
        return None
    parameters = []
    for found in _COMMON_PARAMETER.finditer(text, *header.span(3)):
        attributes = tuple(_ATTRIBUTE_NAME.findall(found[2]))
        if not _VALUE_WORDS.isdisjoint(attributes):
            return None
        parameters.append(Value(found[1], found[3], *found.span(3), (), attributes))
    metadata = Parser(text, header.end(), end).trailer(words) if text[header.end() : end].strip() else {}
    return Signature(header[2], tuple(parameters), False, frozenset(words), metadata)


def _any_signature(text: str, start: int, end: int) -> Signature:
    parser = Parser(text, start, end)
    parser.take()
    leading: dict[str, Value] = {}
    while parser.attachment(leading):
        pass
    words = parser.words_before_type()
    returns = parser.type()
    parser.take()
    listed = parser.group() if parser.peek() == "(" else ()
    parameters = []
    next_number = 0
    for parameter in listed:
        if parameter.text == "...":
            continue
        name = parameter.text or f"%{next_number}"
        number = parameter._replace(text=name[1:]).integer
        next_number = next_number if number is None else number + 1
        parameters.append(parameter._replace(text=name))
    metadata = leading | parser.trailer(words)
    return Signature(returns, tuple(parameters), len(parameters) < len(listed), frozenset(words), metadata)


def parse_variable(text: str, start: int, end: int) -> Variable:
    parser = Parser(text, start, end)
    name = unquoted(parser.take())[1:]
    words = parser.words_before_type()
    type_name = parser.type()
    if "alias" in words or "ifunc" in words:
        parser.accept(",")
        initializer = parser.typed_value()
    elif "external" in words or "extern_weak" in words:
        initializer = None
    else:
        initializer = parser.value(type_name)
    metadata = parser.trailer(words)
    return Variable(name, type_name, initializer, frozenset(words), metadata, start, parser.end_of_taken)


def parse_node(text: str, start: int, end: int) -> Value:
    """The right side of `!N = …`."""
    parser = Parser(text, start, end)
    parser.take()
    parser.accept("=")
    parser.accept("distinct")
    return parser.value("metadata")
