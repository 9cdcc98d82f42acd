"""Links just the built-ins that a module needs. This runs native code, so it belongs in a worker."""

import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from kernel_lsp.model.errors import UserError
from kernel_lsp.model.finding import Finding
from kernel_lsp.project.snapshot import Snapshot

if TYPE_CHECKING:
    from kernel_lsp.areas.builtin.resolver import Resolver
    from kernel_lsp.compilation.unit import Unit
    from kernel_lsp.frontends.llvm_ir.module import Module

_WITHOUT_GENERIC_POINTERS = ("-__opencl_c_generic_address_space", "-__opencl_c_pipes", "-__opencl_c_device_enqueue")


class Options(NamedTuple):
    triple: str | None = None
    data_layout: str | None = None
    internalize: bool = True
    as_text: bool = False


class Linked(NamedTuple):
    data: bytes | None
    """None if there are `errors`."""
    errors: tuple[Finding, ...] = ()
    symbols: tuple[str, ...] = ()
    """What came from the libraries."""
    left: tuple[str, ...] = ()
    """What is still undefined, and no driver's to supply."""
    seconds: tuple[tuple[str, float], ...] = ()
    """For each phase."""


class _Clock:
    def __init__(self) -> None:
        self.seconds: dict[str, float] = {}

    @contextmanager
    def __call__(self, phase: str) -> Iterator[None]:
        start = time.perf_counter()
        yield
        self.seconds[phase] = self.seconds.get(phase, 0) + time.perf_counter() - start


def link(snapshot: Snapshot, options: Options) -> Linked:
    """With the libraries of the snapshot's settings."""
    from kernel_lsp.areas.builtin.facts import Origin
    from kernel_lsp.frontends.llvm_ir.linking import check_data_layout
    from kernel_lsp.frontends.llvm_ir.native import InvalidModule

    try:
        check_data_layout(options.data_layout or "")
    except InvalidModule as error:
        raise UserError(f"--data-layout is not valid: {error}") from None
    clock = _Clock()
    unit, module, resolver, errors = _resolve(snapshot, options, clock)
    if errors and unit.language.is_opencl and module:
        # A library without generic pointers has an overload for each address space instead.
        settings = replace(
            snapshot.settings, opencl_extensions=(*_WITHOUT_GENERIC_POINTERS, *snapshot.settings.opencl_extensions)
        )
        if not (second := _resolve(replace(snapshot, settings=settings), options, clock))[-1]:
            unit, module, resolver, errors = second
    if errors or module is None or resolver is None:
        return Linked(None, errors)
    try:
        data = _link(module, resolver, options, clock)
    except InvalidModule as error:
        raise UserError(f"LLVM refuses the linked module: {error}") from None
    symbols = tuple(definition.symbol for definition in resolver.definitions)
    left = tuple(supply.symbol for supply in resolver.supplies if supply.origin is Origin.ELSEWHERE)
    return Linked(data, (), symbols, left, tuple(clock.seconds.items()))


def _resolve(
    snapshot: Snapshot, options: Options, clock: _Clock
) -> "tuple[Unit, Module | None, Resolver | None, tuple[Finding, ...]]":
    from kernel_lsp.areas import builtin, general, opencl
    from kernel_lsp.areas.builtin.analysis import with_rejected_calls
    from kernel_lsp.areas.builtin.libraries import Libraries
    from kernel_lsp.areas.builtin.resolver import Resolver
    from kernel_lsp.compilation.unit import Unit
    from kernel_lsp.compilation.worker_state import WorkerState
    from kernel_lsp.model.unchecked import Unchecked

    with clock("index"):
        target = _target(snapshot, options)
    settings = replace(snapshot.settings, opencl_standalone=True)
    unit = Unit(
        replace(snapshot, settings=settings, command=replace(snapshot.command, target=target)),
        WorkerState(records_inputs=False),
    )
    module = None
    with clock("read"):
        is_opencl = unit.language.is_opencl and not unit.unreadable
        read = opencl.AREA.analyze(unit) if is_opencl else general.AREA.analyze(unit)
        if not unit.unreadable and not (unit.language.is_opencl and unit.as_written().errors):
            module = unit.device_module()
    with clock("find"):
        resolver = None
        if module:
            libraries = Libraries(unit, module, options.data_layout)
            resolver = Resolver(unit, module, libraries, for_linking=True)
    facts = with_rejected_calls(unit, resolver.facts if resolver else None)
    errors = [finding for rule in builtin.AREA.rules for finding in rule.findings(facts)]
    errors += [
        finding for rule in general.AREA.rules for finding in rule.findings(Unchecked(read.syntax_errors, read.skipped))
    ]
    return unit, module, resolver, tuple(sorted(errors, key=lambda finding: finding.span.sort_key))


def _target(snapshot: Snapshot, options: Options) -> str | None:
    """What source is compiled for: types and mangled names must be the libraries'. This also opens their indexes."""
    from kernel_lsp.flow.layout import pointer_bits
    from kernel_lsp.frontends.clang.opencl_arguments import is_device_target
    from kernel_lsp.frontends.llvm_ir.library import open_library
    from kernel_lsp.frontends.llvm_ir.library_index import UnreadableLibrary

    targets = [snapshot.command.target, options.triple]
    for path in snapshot.settings.builtins_libraries:
        try:
            library = open_library(path)
        except UnreadableLibrary:
            continue
        if pointer_bits(library.data_layout, library.triple) == 64:
            targets.append(library.triple)
    return next(filter(is_device_target, targets), None)


def _link(module: "Module", resolver: "Resolver", options: Options, clock: _Clock) -> bytes:
    from kernel_lsp.areas.builtin.libraries import title_of
    from kernel_lsp.frontends.llvm_ir.library import Library
    from kernel_lsp.frontends.llvm_ir.linking import Linker, renamed

    by_library: dict[Library, list[str]] = {}
    for library, symbol in resolver.definitions:
        by_library.setdefault(library, []).append(symbol)
    with clock("load"):
        linker = Linker(renamed(module.text, resolver.renamed))
        first = next(iter(by_library), None)
        linker.retarget(
            options.triple or module.triple or (first.triple if first else None),
            options.data_layout or module.data_layout or (first.data_layout if first else None),
        )
        for library, symbols in by_library.items():
            linker.load(library.extract(symbols, title_of(library.path)))
    with clock("link"):
        linker.link()
    if options.internalize:
        with clock("internalize"):
            linker.internalize(symbol for library, symbol in resolver.definitions if library.exports(symbol))
    with clock("drop"):
        linker.drop_unused()
    with clock("verify"):
        linker.verify()
    with clock("write"):
        return linker.result(as_text=options.as_text)
