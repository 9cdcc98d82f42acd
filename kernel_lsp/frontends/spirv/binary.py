"""Reads a SPIR-V binary."""

import math
import struct
import sys
from array import array

from kernel_lsp.frontends.spirv.grammar import VENDOR_NUMBERS, Parameter
from kernel_lsp.frontends.spirv.model import MOST_PROBLEMS, Module, Op, Operand
from kernel_lsp.frontends.spirv.operands import OperandReader, Unreadable
from kernel_lsp.model.text import SourceText, decode

MAGIC = 0x07230203
_HEADER_WORDS = 5
_FLOAT_FORMATS = {16: "<e", 32: "<f", 64: "<d"}


def is_binary(data: bytes) -> bool:
    return data[:4] in (MAGIC.to_bytes(4, "little"), MAGIC.to_bytes(4, "big"))


def read_binary(source: SourceText) -> Module:
    module = Module(source, is_binary=True)
    data = source.data
    if not is_binary(data):
        hint = ". For assembly, name the file `.spvasm`" if b"OpCapability" in data[:4096] else ""
        module.complain(0, 0, f"this is no SPIR-V binary: it does not start with the number {MAGIC:#010x}{hint}")
    elif len(data) < 4 * _HEADER_WORDS:
        module.complain(len(data), 0, "the file ends inside the SPIR-V header")
    else:
        _Reader(module).read_all()
    return module


class _Reader(OperandReader):
    def __init__(self, module: Module) -> None:
        super().__init__(module)
        data = module.source.data
        self._words = array("I", data[: len(data) // 4 * 4])
        if self._words[0] != MAGIC:
            self._words.byteswap()
        # Strings are packed from a word's lowest byte, whatever the file's order.
        packed = array("I", self._words)
        if sys.byteorder == "big":
            packed.byteswap()
        self._bytes = packed.tobytes()
        module.header = tuple(self._words[1:_HEADER_WORDS])
        self._at = self._stop = _HEADER_WORDS

    def read_all(self) -> None:
        module, words = self.module, self._words
        if words[1] & 0xFFFF00FF != 0x00010000:
            module.complain(4, 0, f"{words[1]:#010x} is no version of SPIR-V")
        while (first := self._stop) < len(words) and len(module.errors) < MOST_PROBLEMS:
            count, opcode = divmod(words[first], 1 << 16)
            entry = self.vocabularies["Op"].by_number.get(opcode)
            name = entry.name if entry else f"opcode {opcode}"
            if not count:
                return module.complain(4 * first, 0, f"an instruction (`{name}`) has a word count of 0")
            if first + count > len(words):
                left = len(words) - first
                return module.complain(
                    4 * first, 0, f"the file ends inside `{name}`, after {left} of its {count} words"
                )
            self._at, self._stop = first + 1, first + count
            if entry:
                self.read(Op(name, 4 * first, 4 * self._stop), entry.parameters)
            elif opcode in VENDOR_NUMBERS:
                message = f"{name} is newer than the SPIR-V grammar of kernel-lsp, and was not checked"
                module.complain(4 * first, 0, message, is_gap=True)
                self.read(Op(f"!{words[first]:#010x}", 4 * first, 4 * self._stop), [Parameter(("raw",), "*")])
            else:
                return module.complain(4 * first, 0, f"{name} is no SPIR-V instruction")
        if len(module.source.data) % 4:
            return module.complain(4 * len(words), 0, "the file ends inside a word")
        return None if module.errors else module.check_structure(4 * len(words))

    def has_more(self) -> bool:
        return self._at < self._stop

    def take(self, kind: str, op: Op) -> Operand:
        start = 4 * self._at
        if start >= 4 * self._stop:
            raise Unreadable(op.start, op.end, f"`{op.name}` lacks an operand: {kind}")
        word = self._words[self._at]
        self._at += 1
        value: int | str = word
        if kind in ("id", "type", "result"):
            if not 0 < word < self._words[3]:
                raise Unreadable(start, 0, f"id {word} of `{op.name}` is outside the bound of {self._words[3]}")
            kind, value = "id", f"%{word}"
        elif kind == "string":
            end = self._bytes.find(b"\0", start, 4 * self._stop)
            if end < 0:
                raise Unreadable(start, 0, f"a string of `{op.name}` has no end")
            self._at, value = end // 4 + 1, decode(self._bytes[start:end])
        elif kind in ("number", "case"):
            value = self._number(self.module.type_of(op.text(0)) if kind == "case" else self._type(op), start)
        elif kind == "float":
            value = _float(self._bytes[start : start + 4], 32)
        return Operand(kind, value, start, 4 * self._at)

    def _type(self, op: Op) -> Op | None:
        return self.module.definitions.get(op.type)

    def _number(self, of_type: Op | None, start: int) -> int | str:
        if of_type is None or of_type.name not in ("OpTypeInt", "OpTypeFloat"):
            raise Unreadable(start, 0, "this literal's type is no integer or floating-point type")
        bits = of_type.number(0) or 32
        self._at = start // 4 + (bits + 31) // 32
        if self._at > self._stop or bits > 4096:
            self._at = self._stop
            raise Unreadable(start, 0, f"this literal is shorter than its type of {bits} bits")
        data = self._bytes[start : 4 * self._at]
        if of_type.name == "OpTypeInt":
            return int.from_bytes(data, "little", signed=bool(of_type.number(1)))
        return _float(data, bits if len(of_type.operands) == 1 else 0)


def _float(data: bytes, bits: int) -> str:
    """As words, where decimal digits would not give the same bits back."""
    value = struct.unpack_from(_FLOAT_FORMATS[bits], data)[0] if bits in _FLOAT_FORMATS else math.nan
    if math.isfinite(value):
        return repr(value)
    return " ".join(f"!{word:#010x}" for (word,) in struct.iter_unpack("<I", data))
