"""The numbers of MLIR bytecode. A varint's length is one more than the zero bits that its first byte ends with."""

MAGIC = b"ML\xefR"
# The bits of an operation's mask.
HAS_DICTIONARY, HAS_RESULTS, HAS_OPERANDS, HAS_SUCCESSORS = 0x01, 0x02, 0x04, 0x08
HAS_REGIONS, HAS_USE_ORDERS, HAS_PROPERTIES = 0x10, 0x20, 0x40
VARINT_LENGTH = bytes((byte & -byte).bit_length() if byte else 9 for byte in range(256))
_from_bytes = int.from_bytes


class Malformed(Exception):
    """The file is not valid MLIR. `start` and `end` count bytes in bytecode, and code points in text."""

    def __init__(self, message: str, start: int, end: int | None = None) -> None:
        super().__init__(message)
        self.message, self.start, self.end = message, start, start if end is None else end


class TooLarge(Exception):
    """Past a stated limit. The file may well be valid."""


class Cursor:
    """Reads a part of a file. `what` names that part in messages."""

    __slots__ = ("at", "data", "end", "what")

    def __init__(self, data: bytes, start: int, end: int, what: str) -> None:
        self.data, self.at, self.end, self.what = data, start, end, what

    def error(self, message: str) -> Malformed:
        return Malformed(f"{self.what} {message}", min(self.at, self.end))

    def byte(self) -> int:
        if self.at >= self.end:
            raise self.error("ends too early")
        self.at += 1
        return self.data[self.at - 1]

    def varint(self) -> int:
        at = self.at
        if at < self.end:
            first = self.data[at]
            if first & 1:
                self.at = at + 1
                return first >> 1
            length = VARINT_LENGTH[first]
            if at + length <= self.end:
                self.at = at + length
                return _from_bytes(self.data[at : at + length], "little") >> (length if first else 8)
        raise self.error("ends too early")

    def varints(self, count: int) -> list[int]:
        return [self.varint() for _ in range(count)]

    def signed(self) -> int:
        value = self.varint()
        return (value >> 1) ^ -(value & 1)

    def count(self) -> int:
        """Of items that follow. Each takes a byte at least, so no file can ask for more memory than its size."""
        at = self.at
        if at < self.end and (first := self.data[at]) & 1:
            count, self.at = first >> 1, at + 1
        else:
            count = self.varint()
        if count > self.end - self.at:
            raise self.error(f"promises {count} items, and has {self.end - self.at} bytes left")
        return count

    def index(self, count: int, of: str, shift: int = 0) -> int:
        """`shift` is the number of flag bits below the index."""
        at, data = self.at, self.data
        length = VARINT_LENGTH[data[at]] if at < self.end else 9
        if length == 1:
            index, self.at = data[at] >> 1, at + 1
        elif length == 2 and at + 2 <= self.end:
            index, self.at = data[at] >> 2 | data[at + 1] << 6, at + 2
        elif length == 3 and at + 3 <= self.end:
            index, self.at = data[at] >> 3 | data[at + 1] << 5 | data[at + 2] << 13, at + 3
        else:
            index = self.varint()
        if index >= count:
            raise self.error(f"refers to {of} {index >> shift}, and there are only {count >> shift}")
        return index

    def part(self, length: int, what: str) -> "Cursor":
        if length > self.end - self.at:
            raise self.error(f"ends inside {what}, which needs {length} bytes and has {self.end - self.at}")
        self.at += length
        return Cursor(self.data, self.at - length, self.at, what)

    def take(self, length: int) -> bytes:
        return self.part(length, "an item").rest()

    def rest(self) -> bytes:
        start, self.at = self.at, self.end
        return self.data[start : self.end]

    def finish(self) -> None:
        if self.at != self.end:
            raise self.error(f"has {self.end - self.at} bytes too many")


def varint(value: int) -> bytes:
    length = max((value.bit_length() + 6) // 7, 1)
    if length > 8:
        return b"\0" + value.to_bytes(8, "little")
    return ((value << 1 | 1) << (length - 1)).to_bytes(length, "little")


def signed(value: int) -> bytes:
    return varint(value << 1 if value >= 0 else ~value << 1 | 1)


def optional(value: int | None) -> bytes:
    return varint(0 if value is None else value << 1 | 1)
