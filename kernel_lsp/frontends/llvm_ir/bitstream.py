"""Finds where a bitcode file is damaged. LLVM says what is wrong with one, but never where."""

from typing import NamedTuple

_MAGIC, _WRAPPER_MAGIC = b"BC\xc0\xde", b"\xde\xc0\x17\x0b"
_END_BLOCK, _ENTER_BLOCK, _DEFINE_ABBREVIATION, _PLAIN_RECORD = range(4)
_LITERAL, _FIXED, _VARIABLE, _ARRAY, _CHAR6, _BLOB = range(6)
_BLOCK_INFO, _MODULE = 0, 8
_SET_BLOCK = 1
_DEEPEST = 32
_MOST_FIELDS = 5_000_000
"""A few seconds' worth. Beyond it, only the module's own place is told."""

Abbreviation = list[tuple[int, int]]


class Damage(NamedTuple):
    offset: int
    what: str


class _Broken(Exception):
    pass


class _TooLong(Exception):
    pass


def find_damage(data: bytes) -> Damage:
    """The first item that breaks the container's rules, else the start of the module."""
    start = int.from_bytes(data[8:12], "little") if data.startswith(_WRAPPER_MAGIC) else 0
    if not data.startswith(_MAGIC, start):
        return Damage(min(start, len(data)), "the bitcode signature is missing here")
    stream = _Stream(data, start + 4)
    try:
        stream.read_file()
    except _Broken as broken:
        return Damage(min(stream.item // 8, len(data)), str(broken))
    except _TooLong:
        pass
    if stream.module is None:
        return Damage(len(data), "the file ends before any module")
    if len(data) % 4:
        return Damage(len(data) // 4 * 4, "the file ends inside a word")
    return Damage(stream.module, "the fault is in the module that starts here")


class _Stream:
    def __init__(self, data: bytes, start: int) -> None:
        self._data = data
        self._at = self.item = 8 * start
        self._end = 8 * len(data)
        self._fields = 0
        self._shared: dict[int, list[Abbreviation]] = {}
        self.module: int | None = None

    def read_file(self) -> None:
        while any(self._data[self._at // 8 : self._at // 8 + 4]):  # Zeros may pad the file.
            self.item = self._at
            if self._fixed(2) != _ENTER_BLOCK:
                raise _Broken("a block should start here")
            self._block(1)

    def _skip(self, bits: int) -> None:
        self._at += bits
        if self._at > self._end:
            raise _Broken(f"the {'file' if self._end == 8 * len(self._data) else 'block'} ends inside this item")

    def _fixed(self, width: int) -> int:
        self._fields += 1
        if self._fields > _MOST_FIELDS:
            raise _TooLong
        at = self._at
        self._skip(width)
        return int.from_bytes(self._data[at // 8 : at // 8 + 9], "little") >> at % 8 & (1 << width) - 1

    def _variable(self, width: int) -> int:
        value = 0
        for shift in range(0, 70, width - 1):
            chunk = self._fixed(width)
            value |= (chunk & (1 << width - 1) - 1) << shift
            if not chunk >> width - 1:
                return value
        raise _Broken("a number here has more than 64 bits")

    def _block(self, depth: int) -> None:
        kind, width = self._variable(8), self._variable(4)
        self._skip(-self._at % 32)
        size, outer_end = 32 * self._fixed(32), self._end
        if self._at + size > outer_end:
            left = (outer_end - self._at) // 8
            raise _Broken(f"the block that starts here needs {size // 8} bytes, and only {left} follow")
        if not 2 <= width <= 32 or depth > _DEEPEST:
            raise _Broken("the block that starts here has an invalid header")
        if kind == _MODULE and self.module is None:
            self.module = self.item // 8
        self._end = self._at + size
        own = list(self._shared.get(kind, ()))
        defined = own
        while True:
            self.item = self._at
            code = self._fixed(width)
            if code == _END_BLOCK:
                break
            if code == _ENTER_BLOCK:
                self._block(depth + 1)
            elif code == _DEFINE_ABBREVIATION:
                defined.append(self._abbreviation())
            elif code == _PLAIN_RECORD:
                record = self._variable(6)
                values = [self._variable(6) for _ in range(self._variable(6))]
                if kind == _BLOCK_INFO and record == _SET_BLOCK and values:
                    defined = self._shared.setdefault(values[0], [])
            elif code - 4 < len(own):
                self._record(own[code - 4])
            else:
                raise _Broken("the record here uses an abbreviation that is not defined")
        self._skip(-self._at % 32)
        if self._at != self._end:
            raise _Broken("a block ends here, before its stated length")
        self._end = outer_end

    def _abbreviation(self) -> Abbreviation:
        fields = []
        for _ in range(self._variable(5)):
            if self._fixed(1):
                fields.append((_LITERAL, self._variable(8)))
                continue
            encoding = self._fixed(3)
            width = self._variable(5) if encoding in (_FIXED, _VARIABLE) else 6
            if not _FIXED <= encoding <= _BLOB or width > 32 or (encoding, width) == (_VARIABLE, 1):
                raise _Broken("the abbreviation here is invalid")
            fields.append((encoding, width))
        return fields

    def _record(self, fields: Abbreviation) -> None:
        for index, (encoding, width) in enumerate(fields):
            if encoding == _ARRAY:
                for _ in range(self._variable(6)):
                    self._scalar(*fields[-1] if index == len(fields) - 2 else (_ARRAY, 0))
                return
            if encoding == _BLOB:
                size = self._variable(6)
                self._skip(-self._at % 32 + (size + 3) // 4 * 32)
            else:
                self._scalar(encoding, width)

    def _scalar(self, encoding: int, width: int) -> None:
        if encoding in (_ARRAY, _BLOB):
            raise _Broken("the record here has an invalid array")
        if encoding == _VARIABLE and width:
            self._variable(width)
        else:
            self._fixed(0 if encoding == _LITERAL else width)
