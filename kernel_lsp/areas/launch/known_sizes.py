"""From a kernel back to its hosts: where they name it, and the sizes of the groups that they launch it with."""

import os
import re
from collections.abc import Iterator
from itertools import islice

from kernel_lsp.areas.launch.compiled_launches import kernel_key, launches_in
from kernel_lsp.areas.launch.handles import Handles
from kernel_lsp.areas.launch.python_launches import PythonLaunches
from kernel_lsp.areas.launch.signs import handles_kernels
from kernel_lsp.areas.launch.written_launches import means, written_launches
from kernel_lsp.compilation.kernels import declaration_index
from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.context.neighbours import neighbours_of
from kernel_lsp.flow.variables import bits_of
from kernel_lsp.frontends.c.lexer import code_of, words_of
from kernel_lsp.frontends.llvm_ir.demangle import demangle, qualified_name
from kernel_lsp.frontends.llvm_ir.module import Function
from kernel_lsp.frontends.python.programs import PythonFile
from kernel_lsp.model.launch import Launch, whole
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText, encode

_MOST_HOSTS = 12


@stage
def _read_hosts(_unit: Unit) -> dict[tuple[str, frozenset[str]], Handles]:
    return {}


@stage
def _words(unit: Unit) -> frozenset[str]:
    return frozenset(words_of(unit.snapshot.data))


def hosts_naming(unit: Unit, name: str) -> Iterator[Handles]:
    """Each is read once for all kernels of the file, unless a macro pastes their names."""
    near, read, names = (
        neighbours_of(unit),
        _read_hosts(unit),
        _words(unit) if name in _words(unit) else frozenset([name]),
    )
    paths = (each for each in near.all_mentioning(f'"{name}"') if (it := near.language(each)) and it.is_c_family)
    for path in islice((each for each in paths if handles_kernels(near.data(each))), _MOST_HOSTS):
        if (path, names) not in read:
            read[path, names] = Handles(SourceText(path, near.data(path)), near, unit.stop_if_cancelled, names)
        yield read[path, names]


@stage
def python_hosts(unit: Unit) -> list[PythonLaunches]:
    """The Python files that build this one."""
    near, libraries = neighbours_of(unit), ("pyopencl",) if unit.language.is_opencl else ("cupy", "pycuda")
    paths = dict.fromkeys(path for word in libraries for path in near.all_mentioning(word) if path.endswith(".py"))
    naming = islice(near.mentioning(os.path.basename(unit.path), paths), _MOST_HOSTS)
    return [PythonLaunches(PythonFile(SourceText(path, near.data(path))), near) for path in naming]


def launches_of(unit: Unit, symbol: str, span: Span) -> list[Launch]:
    """Of the kernel whose name stands at `span`."""
    if unit.snapshot.launches:
        return [each for each in unit.snapshot.launches if _is_asked_for(symbol, each.kernel)]
    found = _in_c(unit, symbol, span)
    # CUDA that launches nothing itself may be loaded at run time.
    may_be_loaded = unit.language.is_opencl or (unit.language.is_gpu and b"<<<" not in unit.snapshot.data)
    hosts = python_hosts(unit) if may_be_loaded and unit.snapshot.launches is None else []
    return [*found, *(it for each in hosts for it in each.launches_of(span) if _is_asked_for(symbol, it.kernel))]


def _is_asked_for(symbol: str, name: str) -> bool:
    spelled = demangle(symbol).partition("(")[0].removeprefix("void ")
    return "".join(name.split()) in (symbol, "".join(spelled.split()))


def _in_c(unit: Unit, symbol: str, span: Span) -> list[Launch]:
    if unit.language.is_opencl:
        return [each for host in hosts_naming(unit, symbol) for each in host.launches_of(span)]
    key, written = kernel_key(symbol), (each for each in written_launches(unit) if means(unit, each, symbol))
    return [
        *(each for each in launches_in(unit) if each.kernel == key),
        *(Launch(key, whole(each.block), whole(each.grid), each.shared_bytes, {}, each.span) for each in written),
    ]


def constants_of(kernel: Function, launch: Launch) -> dict[str, int]:
    """The launch's integers by their names in the IR, each as its parameter holds it."""
    constants = {}
    for position, each in enumerate(kernel.signature.parameters):
        value = launch.arguments.get(each.text[1:], launch.arguments.get(position))
        if value is not None and (bits := bits_of(each.type)) and not each.text.endswith(".coerce"):
            constants[each.text] = (
                int(bool(value)) if bits == 1 else (value + (1 << bits - 1)) % (1 << bits) - (1 << bits - 1)
            )
    return constants


def only_launches(unit: Unit, symbol: str, span: Span) -> list[Launch]:
    """Empty unless each launch of the kernel is in sight, and has a known size."""
    launches = launches_of(unit, symbol, span) if unit.language.is_source else []
    if not launches or not all(each.block and all(each.block) for each in launches):
        return []
    if unit.snapshot.launches or (
        unit.snapshot.launches is None and all(each.span.path.endswith(".py") for each in launches)
    ):
        return launches  # Python's include one of no size for those out of sight.
    near = neighbours_of(unit)
    if unit.language.is_opencl:
        hosts = list(hosts_naming(unit, symbol))
        is_closed = len(hosts) == len(near.all_mentioning(f'"{symbol}"')) and all(
            each.shows_all_launches(symbol) for each in hosts
        )
        return launches if is_closed else []
    holder = declaration_index(unit).at_line
    if all(each.span.path == unit.path and holder(each.span.line) is holder(span.line) for each in launches):
        return []  # It launches only itself, so its first launch is out of sight.
    name = qualified_name(symbol).partition("<")[0].rpartition("::")[2]
    word = re.compile(rb"\b%b\b" % re.escape(encode(name)))
    users = (path for path in near.all_mentioning(name) if path != unit.path and near.language(path))
    # A file with a kernel of its own by that name launches that one.
    own = re.compile(rb"__global__[^;{}]*\b%b\s*\([^;{}]*\{" % re.escape(encode(name)))
    if any(word.search(code := code_of(near.data(path))) and not own.search(code) for path in users):
        return []
    spans = {each.span for each in (*launches, *launches_in(unit)) if word.search(encode(each.kernel))}
    return launches if len(word.findall(code_of(unit.snapshot.data))) <= len(spans) + 1 else []
