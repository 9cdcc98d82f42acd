"""Reads SPIR-V assembly, in the syntax of `spirv-as`."""

import re
from collections.abc import Iterator

from kernel_lsp.frontends.spirv.grammar import Entry, Parameter, Vocabulary
from kernel_lsp.frontends.spirv.model import MOST_PROBLEMS, Module, Op, Operand
from kernel_lsp.frontends.spirv.operands import OperandReader, Unreadable
from kernel_lsp.model.spelling import distance
from kernel_lsp.model.text import SourceText

_TOKEN = re.compile(r';[^\r\n]*|("(?:[^"\\]|\\.)*+"?|[^\s;]+)', re.DOTALL)
_INTEGER = re.compile(r"!?([-+]?(?:0[xX][0-9a-fA-F]{1,1024}|[0-9]{1,1024}))")
_FLOAT = re.compile(r"[-+]?(?:0[xX][0-9a-fA-F.]+[pP][-+]?\d+|(?:\d+(?:\.\d*)?|\.\d+)(?:[eE][-+]?\d+)?)")
_OPCODE = re.compile(r"Op[A-Z]")
_VENDOR_SUFFIX = re.compile(r"(?:INTEL|KHR|EXT|NV|AMDX?|ARM|QCOM|ALTERA|GOOGLE)$")
_EXPECTED = {"id": "an id such as `%1`", "string": "a string in quotes"}

Token = re.Match[str]


def read_assembly(source: SourceText) -> Module:
    module = Module(source, is_binary=False)
    _Reader(module).read_all()
    return module


def _statements(text: str) -> Iterator[list[Token]]:
    """An instruction runs up to the next one, over any number of lines."""
    tokens = [token for token in _TOKEN.finditer(text) if token[1]]
    first = 0
    for index, token in enumerate(tokens):
        is_result = index + 1 < len(tokens) and tokens[index + 1][0] == "="
        # `!0x00020011` at the start of a line is an instruction's first word.
        is_raw = token[0][0] == "!" and "\n" in text[tokens[index - 1].end() : token.start()]
        is_opcode = is_raw or _OPCODE.match(token[0])
        if index > first and (is_result or (is_opcode and tokens[index - 1][0] != "=")):
            yield tokens[first:index]
            first = index
    if tokens:
        yield tokens[first:]


def _integer(word: str) -> int | None:
    found = _INTEGER.fullmatch(word)
    return int(found[1], 16 if "x" in word.lower() else 10) if found else None


class _Reader(OperandReader):
    def __init__(self, module: Module) -> None:
        super().__init__(module)
        self._left: list[Token] = []
        """The instruction's unread tokens, last first."""
        self._result: Token | None = None
        self._after_immediate = False

    def read_all(self) -> None:
        for tokens in _statements(self.module.source.text):
            if len(self.module.errors) >= MOST_PROBLEMS:
                return
            self._result = tokens[0] if len(tokens) > 2 and tokens[1][0] == "=" else None
            self._left = tokens[2 if self._result else 0 :][::-1]
            self._after_immediate = False
            word = self._left.pop()
            op = Op(word[0], tokens[0].start(), tokens[-1].end(), self._result[0] if self._result else "")
            try:
                self.read(op, self._parameters(op, word))
            except Unreadable as problem:
                self.module.complain(problem.start, problem.end, str(problem), is_gap=problem.is_gap)
                self.module.add(op)
        if not self.module.errors:
            self.module.check_structure(0)

    def _parameters(self, op: Op, word: Token) -> tuple[Parameter, ...]:
        if word[0][0] == "!" and _integer(word[0]) is not None:
            raise Unreadable(*word.span(), "an instruction written as raw words was not checked", is_gap=True)
        parameters = self._entry(self.vocabularies["Op"], word[0], word, "instruction").parameters
        has_result = any(parameter.kinds == ("result",) for parameter in parameters[:2])
        if has_result != bool(self._result):
            raise Unreadable(op.start, op.end, f"`{op.name}` {'needs a' if has_result else 'has no'} result id")
        return parameters

    def _entry(self, vocabulary: Vocabulary, name: str, token: Token, what: str) -> Entry:
        if entry := vocabulary.by_name.get(name):
            return entry
        can_guess = len(self.module.gaps) < MOST_PROBLEMS
        alike = [known for known in vocabulary.by_name if can_guess and abs(len(known) - len(name)) <= 2]
        letters = set(name)
        near = next((k for k in alike if len(letters ^ set(k)) <= 4 and distance(k, name) <= 2), None)
        near = near or next((known for known in (name + "INTEL",) if known in vocabulary.by_name), None)
        if near is None and _VENDOR_SUFFIX.search(name) and not what.endswith(("CacheControl", "Qualifier")):
            message = f"`{name[:80]}` is not in the SPIR-V grammar of kernel-lsp, and was not checked"
            raise Unreadable(*token.span(), message, is_gap=True)
        advice = f". Did you mean `{near}`?" if near else ""
        raise Unreadable(*token.span(), f"`{name[:80]}` is not a valid {what}{advice}")

    def has_more(self) -> bool:
        return bool(self._left)

    def take(self, kind: str, op: Op) -> Operand:
        token = self._result if kind == "result" and self._result else self._left.pop()
        word = token[0]
        number = _integer(word)
        self._after_immediate |= word[0] == "!"
        kind = "id" if kind in ("type", "result") or (kind == "raw" and word[0] == "%") else kind
        value: int | str | None = number
        if kind == "id":
            value = word if re.fullmatch(r"%[\w.-]+", word) else f"%{number}" if word[0] == "!" and number else None
        elif kind == "string":
            is_closed = len(word) > 1 and word[0] == word[-1] == '"'
            value = re.sub(r"\\(.)", r"\1", word[1:-1], flags=re.DOTALL) if is_closed else None
        elif kind in ("number", "float", "case"):
            value = word if number is None and _FLOAT.fullmatch(word) else number
            while kind == "number" and word[0] == "!" and self._left:  # A wide literal, word by word.
                self._left.pop()
        elif kind == "raw":
            value = word if number is None else number
        elif kind == "extended" and number is None:
            known = self.vocabularies.get(self.set_of(op))
            value = self._entry(known, word, token, "extended instruction").number if known else word
        elif kind == "opcode" and number is None:
            value = self._entry(self.vocabularies["Op"], f"Op{word}", token, "instruction").number
        elif kind[0].isupper() and not (number is not None and self._after_immediate):
            value = self._enumerant(kind, token, number)
        if value is None:
            expected = _EXPECTED.get(kind, "a number")
            raise Unreadable(*token.span(), f"`{op.name}` takes {expected} here, not `{word[:80]}`")
        return Operand(kind, value, *token.span())

    def _enumerant(self, kind: str, token: Token, number: int | None) -> int:
        vocabulary = self.vocabularies[kind]
        if number is not None and token[0] not in vocabulary.by_name:
            spelled = vocabulary.spell(number) or f"!{number}"
            self.module.complain(*token.span(), f"a {kind} cannot be a bare number: write `{spelled}`")
            return number
        names = token[0].split("|") if vocabulary.is_mask else [token[0]]
        return sum({self._entry(vocabulary, name, token, kind).number for name in names})
