"""Reads what `PROTEUS_TRACE_OUTPUT="specialization;kernel-trace"` prints, among a program's own output."""

import os
import re
import struct
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import BinaryIO

from kernel_lsp.frontends.llvm_ir.demangle import demangle
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.text import decode

MOST_VALUES = 1000
"""For one argument. With the two limits below, it keeps memory flat however long the log is."""
MOST_FUNCTIONS = 20_000
_LONGEST_VALUE = 120
_VALUES_SHOWN = 6
_FEW, _NEARLY_ALL = 10, 0.9
_CHUNK = 1 << 20
_LONGEST_LINE = 1 << 16

# An MPI launcher may put a rank before each line, so none of these is tied to a line's start.
_ARGUMENT = re.compile(
    rb"\[ArgSpec\] Replaced Function (\S+) ArgNo (\d{1,4}) with value ([^\r\n]{1,%d})" % _LONGEST_VALUE
)
_SUMMARY = re.compile(
    rb"\[proteus\]\[\w+\]   ([^\r\n]{1,8192}?)  rank=\S+  specializations=(\d{1,20})  launches=(\d{1,20})[ \t\r]*\n"
)
_CAPTURE, _BEGIN, _END = b"[LambdaSpec] Replacing slot ", b"=== Kernel Trace (rank", b"=== End Kernel Trace ==="
_HOW = 'Run the program with PROTEUS_TRACE_OUTPUT="specialization;kernel-trace", and keep its standard output'


@dataclass
class Run:
    """Of one function, summed over the ranks."""

    name: str
    specializations: int = 0
    launches: int = 0
    ranks: int = 0
    values: dict[int, Counter[str]] = field(default_factory=dict)
    """For each IR argument, the values as LLVM prints them, and how many compilations had each."""

    @property
    def counts(self) -> str:
        if not self.ranks:
            return "specialized, launches not counted"
        on_ranks = f" on {self.ranks:,} ranks" if self.ranks > 1 else ""
        specializations = _counted(self.specializations, "specialization", "s")
        return f"{specializations}, {_counted(self.launches, 'launch', 'es')}{on_ranks}"

    @property
    def compiles_anew(self) -> bool:
        """Each rank compiles for itself, so a few specializations on each of many ranks are no sign."""
        return self.specializations >= max(_FEW * self.ranks, _NEARLY_ALL * self.launches, 1)

    @property
    def most_varied(self) -> int | None:
        """The argument with the most values, if they can account for the specializations."""
        argument = max(self.values, key=lambda each: len(self.values[each]), default=None)
        needed = min(self.specializations / max(self.ranks, 1), MOST_VALUES) ** (1 / max(len(self.values), 1))
        return argument if argument is not None and len(self.values[argument]) >= max(needed * _NEARLY_ALL, 2) else None

    def values_in_words(self, argument: int) -> str:
        seen = self.values[argument]
        shown = ", ".join(_plain(value) for value, _ in seen.most_common(_VALUES_SHOWN))
        if len(seen) == 1:
            return f"always {shown}"
        count = f"{len(seen):,} values" + (" or more" if len(seen) >= MOST_VALUES else "")
        return f"{count}: {shown}{', …' if len(seen) > _VALUES_SHOWN else ''}"


def _counted(number: int, noun: str, ending: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else ending}"


def _plain(value: str) -> str:
    """`0.5` for `double 5.000000e-01`, and an array's elements without the global that holds them."""
    kind, _, number = value.partition(" ")
    if kind in ("float", "double") and re.fullmatch(r"-?\d\.\d+e[-+]\d+|0x[0-9A-F]{1,16}", number):
        is_bits = number.startswith("0x")
        real = struct.unpack(">d", int(number, 16).to_bytes(8))[0] if is_bits else float(number)
        return f"{real:.7g}" if kind == "float" else repr(real)
    return number if re.fullmatch(r"i\d+", kind) else value.rpartition("constant ")[2]


@dataclass
class Trace:
    runs: dict[str, Run] = field(default_factory=dict)
    captures_folded: int = 0
    """The log does not say of which lambda."""
    caveat: str | None = None

    def of(self, symbol: str) -> Run | None:
        return self.runs.get(_key(demangle(symbol)))


@lru_cache(maxsize=4096)
def _key(name: str) -> str:
    """Proteus demangles as LLVM does, and we as the C++ runtime does: this is what the two agree on."""
    name = re.sub(r"'lambda(\d*)'", lambda found: f"lambda{int(found[1] or -1) + 2}", name)
    while (flat := re.sub(r"\{lambda(\([^{}]*\))#(\d+)\}", r"lambda\2\1", name)) != name:
        name = flat
    name = re.sub(r"auto:\d+|\$T\d*", "auto", name).replace("decltype(nullptr)", "std::nullptr_t")
    return re.sub(r"[\s()]|<typenameauto>", "", name)


def read_trace(path: str) -> Trace:
    """Raises UserError if the file cannot be read, or holds no trace."""
    try:
        status = os.stat(path)
        if not os.path.isfile(path):
            raise UserError("it is no plain file")
        return _read_version(path, status.st_size, status.st_mtime_ns)
    except OSError as error:
        raise UserError(str(error.strerror)) from None


@lru_cache(maxsize=2)
def _read_version(path: str, *_version: int) -> Trace:
    with open(path, "rb") as file:
        return read_stream(file)


def read_stream(file: BinaryIO) -> Trace:
    trace, begun, ended, is_crowded = Trace(), 0, 0, False

    def run_of(name: str) -> Run:
        nonlocal is_crowded
        key = _key(name)
        if key not in trace.runs and len(trace.runs) >= MOST_FUNCTIONS:
            is_crowded = True
            return Run(name)
        return trace.runs.setdefault(key, Run(name))

    for lines in _whole_lines(file):
        for (symbol, argument, value), count in Counter(_ARGUMENT.findall(lines)).items():
            seen = run_of(demangle(decode(symbol))).values.setdefault(int(argument), Counter())
            if (shown := decode(value.rstrip())) in seen or len(seen) < MOST_VALUES:
                seen[shown] += count
        for name, specializations, launches in _SUMMARY.findall(lines):
            run = run_of(decode(name))
            run.specializations += int(specializations)
            run.launches += int(launches)
            run.ranks += 1
        trace.captures_folded += lines.count(_CAPTURE)
        begun, ended = begun + lines.count(_BEGIN), ended + lines.count(_END)
    if not (trace.runs or trace.captures_folded or begun):
        raise UserError(f"it holds no line of a Proteus trace. {_HOW}")
    if begun > ended:
        trace.caveat = f"the log is cut short: {begun - ended} of its {begun} summaries of launches do not end"
    elif not begun:
        trace.caveat = "the log has no count of launches: it is cut short, or `kernel-trace` was not asked for"
    elif is_crowded:
        trace.caveat = f"only the first {MOST_FUNCTIONS:,} functions were read"
    return trace


def _whole_lines(file: BinaryIO) -> Iterator[bytes]:
    """In chunks. A last line with no end may be half a number, and is left out; so is the middle of an endless one."""
    rest = b""
    while chunk := file.read(_CHUNK):
        lines, end, more = chunk.rpartition(b"\n")
        if end:
            yield rest + lines + end
        rest = (more if end else rest + more)[:_LONGEST_LINE]
