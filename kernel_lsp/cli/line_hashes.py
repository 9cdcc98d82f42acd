"""GitHub's `primaryLocationLineHash`, by which code scanning follows an alert from one commit to the next.

GitHub's upload step works it out too, and warns of a value that differs. It is a polynomial hash of the first hundred
UTF-16 units from the start of a line, less blanks, and then the line's number among those with the same hash.
"""

import re
import struct
from collections import Counter
from itertools import accumulate

_UNITS = 100
_BASE = 37
_END_OF_FILE = "\uffff"


def line_hashes(data: bytes, numbers: set[int]) -> dict[int, str]:
    """For those of the lines that the file has."""
    text = re.sub(r"\r\n?", "\n", data.decode("utf-8", "replace")).replace(" ", "").replace("\t", "") + _END_OF_FILE
    starts = accumulate((len(line) + 1 for line in text.split("\n")[:-1]), initial=0)
    seen: Counter[bytes] = Counter()
    hashes = {}
    for number, start in zip(range(1, max(numbers) + 1), starts, strict=False):
        window = text[start : start + _UNITS].encode("utf-16-le")[: 2 * _UNITS].ljust(2 * _UNITS, b"\0")
        seen[window] += 1
        if number in numbers:
            value = 0
            for unit in struct.unpack(f"<{_UNITS}H", window):
                value = (value * _BASE + unit) % 2**64
            hashes[number] = f"{value:x}:{seen[window]}"
    return hashes
