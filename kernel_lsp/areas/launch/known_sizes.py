"""From a kernel back to its hosts: where they name it, and the sizes of the groups that they launch it with."""

import re
from collections.abc import Iterator

from kernel_lsp.areas.launch.compiled_launches import Launch, kernel_key, launches_in
from kernel_lsp.areas.launch.opencl_calls import OpenclCalls
from kernel_lsp.areas.launch.signs import CREATORS
from kernel_lsp.areas.launch.written_launches import means, written_launches
from kernel_lsp.compilation.kernels import declaration_index
from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.context.neighbours import neighbours_of
from kernel_lsp.frontends.c.lexer import code_of
from kernel_lsp.frontends.llvm_ir.demangle import qualified_name
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText, encode

_MOST_HOSTS = 12


@stage
def _read_hosts(_unit: Unit) -> dict[str, OpenclCalls]:
    return {}


@stage
def _host_paths(unit: Unit) -> list[str]:
    near = neighbours_of(unit)
    paths = dict.fromkeys(path for word in CREATORS for path in near.all_mentioning(word))
    return [path for path in paths if (language := near.language(path)) and language.is_c_family]


def hosts_naming(unit: Unit, name: str) -> Iterator[OpenclCalls]:
    near, read = neighbours_of(unit), _read_hosts(unit)
    for path in list(near.mentioning(f'"{name}"', _host_paths(unit)))[:_MOST_HOSTS]:
        if path not in read:
            read[path] = OpenclCalls(SourceText(path, near.data(path)), near, unit.settings.launch_local_memory)
        yield read[path]


def launches_of(unit: Unit, symbol: str, span: Span) -> list[Launch]:
    """Of the kernel whose name stands at `span`."""
    if not unit.language.is_opencl:
        key, written = kernel_key(symbol), (each for each in written_launches(unit) if means(unit, each, symbol))
        return [
            *(each for each in launches_in(unit) if each.kernel == key),
            *(Launch(key, _whole(each.block), _whole(each.grid), each.shared_bytes, {}, each.span) for each in written),
        ]
    dispatches = (each for host in hosts_naming(unit, symbol) for each in host.facts.dispatches)
    return [
        Launch(symbol, _whole(each.block), None, None, {}, each.span)
        for each in dispatches
        if each.kernel.span[:2] == span[:2] and not each.kernel.has_copies
    ]


def _whole(block: tuple[int | None, ...] | None) -> tuple[int, ...] | None:
    return (*filter(None, block), 1, 1)[:3] if block and all(each and each > 0 for each in block) else None


def only_sizes(unit: Unit, symbol: str, span: Span) -> set[tuple[int, ...]]:
    """Empty unless each launch of the kernel is in sight, and has a known size."""
    launches = launches_of(unit, symbol, span) if unit.language.is_source else []
    sizes = {each.block or (0,) for each in launches}
    if not sizes or not all(map(all, sizes)):
        return set()
    near = neighbours_of(unit)
    if unit.language.is_opencl:
        hosts = list(hosts_naming(unit, symbol))
        is_closed = len(hosts) == len(near.all_mentioning(f'"{symbol}"')) and all(
            each.shows_all_launches(symbol) for each in hosts
        )
        return sizes if is_closed else set()
    holder = declaration_index(unit).at_line
    if all(each.span.path == unit.path and holder(each.span.line) is holder(span.line) for each in launches):
        return set()  # It launches only itself, so its first launch is out of sight.
    name = qualified_name(symbol).partition("<")[0].rpartition("::")[2]
    word = re.compile(rb"\b%b\b" % re.escape(encode(name)))
    users = (path for path in near.all_mentioning(name) if path != unit.path and near.language(path))
    # A file with a kernel of its own by that name launches that one.
    own = re.compile(rb"__global__[^;{}]*\b%b\s*\([^;{}]*\{" % re.escape(encode(name)))
    if any(word.search(code := code_of(near.data(path))) and not own.search(code) for path in users):
        return set()
    spans = {each.span for each in (*launches, *launches_in(unit)) if word.search(encode(each.kernel))}
    return sizes if len(word.findall(code_of(unit.snapshot.data))) <= len(spans) + 1 else set()
