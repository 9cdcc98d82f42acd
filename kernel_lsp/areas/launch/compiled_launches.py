"""The launches of a file's kernels that stand in the same file, with what is constant in them.

Each host function that launches gets its small callees inlined and its constants propagated. `<<<…>>>` is then a call
that takes the configuration, and a call to the kernel's *stub* behind it.
"""

import re
from collections.abc import Iterator

from kernel_lsp.compilation.error_recovery import recover
from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.flow import integers
from kernel_lsp.flow.calls import CallGraph
from kernel_lsp.flow.graph import Graph, reached
from kernel_lsp.flow.launches import CONFIGURE, stem
from kernel_lsp.flow.variables import bits_of
from kernel_lsp.frontends.c.lexer import code_of
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.frontends.llvm_ir import passes
from kernel_lsp.frontends.llvm_ir.demangle import demangle
from kernel_lsp.frontends.llvm_ir.model import Instruction, Value
from kernel_lsp.frontends.llvm_ir.module import Function, Module
from kernel_lsp.frontends.llvm_ir.native import InvalidModule
from kernel_lsp.frontends.llvm_ir.slicing import extracted
from kernel_lsp.model.launch import Launch
from kernel_lsp.model.text import SourceText, encode

_LAUNCH = re.compile(rb"<<<|hipLaunchKernelGGL")
_STUB = "__device_stub__"
_ARITHMETIC = ("and", "or", "shl", "lshr", "add", "sub", "mul", "udiv", "sdiv", "trunc", "zext")
_DEEPEST = 24
_SMALL_CALLEE = 2_500


def kernel_key(symbol: str) -> str:
    """The same for a kernel and for its stub."""
    return demangle(symbol).replace(_STUB, "")


@stage
def launches_in(unit: Unit) -> list[Launch]:
    """Of as much of the host's side as compiles. A file whose text has no launch is spared that compile."""
    text = unit.texts[unit.path] if unit.language.is_gpu else b""
    if not (_LAUNCH.search(text) and _LAUNCH.search(code_of(text))):
        return []
    # Not through `unit.ir`: the host's errors are another tool's business, and must not count as ours.
    module = (unit.compiled.get(Side.HOST) or recover(unit, Side.HOST)).module
    return launches_in_module(unit, module) if module else []


def launches_in_module(unit: Unit, module: Module) -> list[Launch]:
    calls = CallGraph(module)
    launchers = [name for name, each in module.functions.items() if not CONFIGURE.isdisjoint(each.references)]
    try:
        folded = _folded(calls, launchers) if launchers else module
    except InvalidModule:
        return []
    found = (each for name in launchers for each in _launches(unit, module, folded, folded.functions[name]))
    return sorted(found, key=lambda each: each.span[:3])


def _folded(calls: CallGraph, launchers: list[str]) -> Module:
    module = calls.module

    def is_helper(name: str) -> bool:
        function = module.functions[name]
        is_small = function.is_definition and function.end - function.start < _SMALL_CALLEE
        return is_small and _STUB not in name and name not in launchers and not calls.callees(name)

    helpers = list(dict.fromkeys(each for name in launchers for each in calls.callees(name) if is_helper(each)))
    bodies = {name: module.text[(each := module.functions[name]).start : each.end] for name in [*launchers, *helpers]}
    # The others are left hollow, and must not be inlined so.
    text = extracted(module, bodies).replace(" alwaysinline", "")
    return Module(SourceText(module.source.path, encode(passes.inline_and_promote(text, helpers, launchers))))


def _launches(unit: Unit, host: Module, folded: Module, function: Function) -> Iterator[Launch]:
    graph = Graph(function)

    def following(label: str) -> list[str]:
        end = graph.terminator(label)
        taken = end.operands[0].integer if end.opcode == "br" and end.operands else None
        return graph.successors[label] if taken is None else [end.labels[not taken]]

    live = reached([graph.entry], following)
    for call in graph.instructions:
        if _STUB not in (call.callee_name or "") or call.block not in live:
            continue
        configuration, location = _configuration(graph, call), folded.location(call.metadata)
        if configuration is None or location is None or not unit.is_own(location.path):
            continue
        *dimensions, shared, _ = configuration.operands
        half = len(dimensions) // 2
        names = map(stem, host.functions[call.callee_name or ""].signature.parameters)
        yield Launch(
            kernel_key(call.callee_name or ""),
            _extents(function, dimensions[half:]),
            _extents(function, dimensions[:half]),
            shared.integer,
            {
                name: value.integer
                for name, value in zip(names, call.operands, strict=False)
                if value.integer is not None
            },
            unit.span_at(location),
        )


def _configuration(graph: Graph, launch: Instruction) -> Instruction | None:
    label = launch.block
    while label != graph.entry:
        label = graph.immediate_dominators[label]
        if calls := [each for each in graph.blocks[label].instructions if each.callee_name in CONFIGURE]:
            return calls[-1] if len(calls[-1].operands) >= 4 else None
    return None


def _word(function: Function, value: Value, depth: int = 0) -> int | None:
    """SROA packs two fields into a word that starts undefined, and constants are not propagated through that."""
    made = function.definitions.get(value.text)
    if made is None or made.opcode not in _ARITHMETIC or depth > _DEEPEST or not (bits := bits_of(made.type)):
        return value.integer
    is_packing = ".insert." in value.text
    first, *rest = (0 if is_packing and it.text == "undef" else _word(function, it, depth + 1) for it in made.operands)
    if first is None or None in rest:
        return None
    if made.opcode in ("trunc", "zext"):
        return first & (1 << min(bits, bits_of(made.operands[0].type))) - 1
    return integers.operate(made.opcode, first, rest[0] or 0, bits)


def _extents(function: Function, operands: list[Value]) -> tuple[int, ...] | None:
    """A `dim3` is passed as x and y in 64 bits, and then z."""
    first, *rest = [_word(function, each) for operand in operands for each in operand.elements or [operand]]
    if first is None or len(rest) != 1 or rest[0] is None:
        return None
    return first & 0xFFFFFFFF, first >> 32 & 0xFFFFFFFF, rest[0] & 0xFFFFFFFF
