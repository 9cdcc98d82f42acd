"""Reads a function's blocks and instructions."""

import re
from collections.abc import Iterator

from kernel_lsp.frontends.llvm_ir.lexer import unquoted
from kernel_lsp.frontends.llvm_ir.model import CASTS, Block, Instruction, Value
from kernel_lsp.frontends.llvm_ir.parser import Parser
from kernel_lsp.frontends.llvm_ir.shapes import Statement, parse_by_shape

TERMINATORS = frozenset(
    {"ret", "br", "switch", "indirectbr", "invoke", "callbr", "resume", "unreachable"}
    | {"catchswitch", "catchret", "cleanupret"}
)
_CALLS = frozenset({"call", "invoke", "callbr"})
_TAIL_MARKERS = frozenset({"tail", "musttail", "notail"})
_TWO_OPERANDS = frozenset(
    {"add", "sub", "mul", "udiv", "sdiv", "urem", "srem", "shl", "lshr", "ashr", "and", "or", "xor"}
    | {"fadd", "fsub", "fmul", "fdiv", "frem", "icmp", "fcmp"}
)
_TYPE_FIRST = frozenset({"alloca", "load", "getelementptr", "landingpad"})
_WITHOUT_RESULT = TERMINATORS | _TAIL_MARKERS | {"store", "fence", "call"}
_OTHER_OPCODES = _TWO_OPERANDS | _TYPE_FIRST | {"atomicrmw", "cmpxchg", "uselistorder"}
# A branch before a label. Or all up to a line that surely begins a statement, which one in a string or a comment does
# not, nor one that goes on after `=` or `tail`.
_PIECE = re.compile(
    r"""\n[ \t]*br[ ][-\w$.%!, ]*+(?=\r?\n\s*[-\w$.]+:)
    |(?!\Z)\n?(?:[^\n"/;=l]++|"[^"]*"|;[^\r\n]*|/\*(?s:.*?)\*/
    |(?:=|l(?<=tail))(?:\s|;[^\r\n]*|/\*(?s:.*?)\*/)*+|["/l]
    |\n(?![ \t]*(?:%[-\w$.]+[ \t]*=|(?:store|call|tail|br|ret)[ ])))*+""",
    re.ASCII | re.VERBOSE,
)


def parse_body(text: str, start: int, end: int, first_number: int) -> list[Block]:
    """`first_number` is the one that an entry block without a label takes."""
    blocks: list[Block] = []
    number = first_number
    is_open = False
    pieces = _PIECE.finditer(text, start, end)
    for statement in (each for piece in pieces for each in parse_piece(text, *piece.span())):
        if isinstance(statement, str):
            name = statement
            blocks.append(Block(name))
            is_open = True
        else:
            if not is_open:
                blocks.append(Block(f"%{number}"))
                number += 1
            statement.block = blocks[-1].label
            blocks[-1].instructions.append(statement)
            is_open = statement.opcode not in TERMINATORS
            name = statement.result or ""
        if name[1:].isascii() and name[1:].isdigit() and len(name) < 20:
            number = int(name[1:]) + 1
    return blocks


def parse_piece(text: str, start: int, end: int) -> list[Statement]:
    """Any run of whole statements. It is quickest for a single one."""
    return parse_by_shape(parse_statements, text, start, end)


def parse_statements(text: str, start: int, end: int) -> list[Statement]:
    parser = Parser(text, start, end)
    statements: list[Statement] = []
    for parser.at, parser.stop in list(_statements(parser, text)):  # noqa: B020
        if parser.peek(1) == ":":
            statements.append("%" + unquoted(parser.peek()))
        elif not parser.peek().startswith(("#dbg_", "uselistorder")):
            statements.append(_instruction(parser))
    return statements


def _statements(parser: Parser, text: str) -> Iterator[tuple[int, int]]:
    """The token range of each label and instruction. An instruction may run over several lines, or share one."""
    tokens, offsets = parser.tokens, parser.offsets
    first = depth = 0
    for index, token in enumerate(tokens):
        following = tokens[index + 1] if index + 1 < len(tokens) else ""
        if token in "([{":
            depth += 1
        elif token in ")]}":
            depth = max(depth - 1, 0)
        elif index > first and (
            (following == "=" and token[0] == "%")
            or (following == ":" and not depth)
            or (index == first + 2 and tokens[index - 1] == ":")
            or (token in _WITHOUT_RESULT and tokens[index - 1] != "=" and tokens[index - 1] not in _TAIL_MARKERS)
            or token.startswith("#dbg_")
            or (
                token in _OTHER_OPCODES
                and not depth
                and _starts_line(text, offsets[index])
                and tokens[index - 1] != "="
            )
        ):
            yield first, index
            first, depth = index, 0
    if tokens:
        yield first, len(tokens)


def _starts_line(text: str, offset: int) -> bool:
    while text[offset - 1] in " \t":
        offset -= 1
    return text[offset - 1] in "\r\n"


def _instruction(parser: Parser) -> Instruction:
    start = parser.offset
    result = None
    if parser.peek(1) == "=":
        result = unquoted(parser.take())
        parser.take()
    words = [parser.take()] if parser.peek() in _TAIL_MARKERS else []
    instruction = Instruction(parser.take(), start, start, result)
    opcode = instruction.opcode
    operands: list[Value] = []
    labels: list[str] = []
    if opcode not in ("unreachable", "fence"):
        words += parser.words_before_type()
    if opcode in _CALLS:
        instruction.type = _return_type(parser.type())
        instruction.callee = parser.value("ptr")
        operands += parser.group() if parser.peek() == "(" else ()
    elif opcode in _TWO_OPERANDS:
        operands.append(parser.typed_value())
        parser.accept(",")
        operands.append(parser.value(operands[0].type))
    elif opcode in CASTS:
        operands.append(parser.typed_value())
        parser.accept("to")
        instruction.type = parser.type()
    elif opcode in _TYPE_FIRST:
        instruction.type = parser.type()
    elif opcode == "phi":
        instruction.type = parser.type()
        while parser.accept("["):
            operands.append(parser.value(instruction.type))
            parser.accept(",")
            labels.append(unquoted(parser.take()))
            parser.accept("]")
            parser.accept(",")
    _read_rest(parser, instruction, operands, labels, words)
    instruction.operands, instruction.labels, instruction.words = tuple(operands), tuple(labels), tuple(words)
    instruction.type = instruction.type or (operands[0].type if operands else "void")
    instruction.end = parser.end_of_taken
    return instruction


def _read_rest(parser: Parser, into: Instruction, operands: list[Value], labels: list[str], words: list[str]) -> None:
    """Whatever typed values, labels, attachments and words are left."""
    while token := parser.peek():
        if token == "," or (token in "[]" and (into.opcode in ("switch", "indirectbr") or parser.peek(1) == "label")):
            parser.take()
        elif parser.accept("label"):
            labels.append(unquoted(parser.take()))
        elif parser.attachment(into.metadata):
            pass
        elif into.callee is None and parser.at_type():
            operand = parser.typed_value()
            if operand.text:
                operands.append(operand)
        else:
            words.append(token)
            parser.skip()


def _return_type(called: str) -> str:
    """A call spells out the whole function type where that is variadic."""
    if not called.endswith(")"):
        return called
    depth = 0
    for index in range(len(called) - 1, 0, -1):
        depth += (called[index] == ")") - (called[index] == "(")
        if not depth:
            is_parameter_list = called[index - 1] == " " and not called[:index].endswith("target ")
            return called[: index - 1] if is_parameter_list else called
    return called
