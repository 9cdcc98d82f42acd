"""The calls that give a specialized value a loop's counter. This runs at each edit, so it reads only their callers."""

import re
from collections.abc import Iterator
from functools import cache

from kernel_lsp.areas.gain.facts import Feed
from kernel_lsp.areas.jit.facts import Facts as JitFacts
from kernel_lsp.areas.jit.program import Program
from kernel_lsp.areas.jit.targets import Target
from kernel_lsp.flow.counters import Counter, Counters
from kernel_lsp.flow.launches import stem
from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.frontends.llvm_ir.module import Function, Module


def feeds(jit: JitFacts, host: Program, targets: list[Target]) -> Iterator[Feed]:
    module = host.module
    called = {target.stub or target.symbol: target for target in targets if target.is_kernel == bool(target.stub)}
    captures = {call.span: call for closure in jit.closures if closure.is_registered for call in closure.captures}
    markers = host.symbols_of("jit_variable") if captures else []
    counters = cache(Counters)
    for caller, call in _calls_in_loops(module, {*called, *markers}):
        span = host.span_of(call)
        if span is None:
            continue
        if target := called.get(call.callee_name):
            for index, position in _numbers_passed(module, target):
                operands = call.operands[position : position + 1]
                counter = operands and counters(caller).feeding(call, operands[0], is_launch=target.is_kernel)
                if counter:
                    name = target.layout.label_of(target.layout.slots[index - 1])
                    specialized = index in (constant.arg + 1 for constant in target.constants)
                    yield Feed(span, _name_of(counter, jit, host), name, target.title, specialized, target, index)
            continue
        capture = next((each for at, each in captures.items() if at.touches(span)), None)
        if capture and call.operands and (counter := counters(caller).feeding(call, call.operands[0])):
            yield Feed(capture.span, _name_of(counter, jit, host), capture.name, "the lambda", True)


def _name_of(counter: Counter, jit: JitFacts, host: Program) -> str:
    """LLVM adds digits to a name that is taken, so the line that steps the counter says where the real one ends."""
    span = host.span_of(counter.step)
    words = re.findall(r"\w+", jit.text_of(span.path).line(span.line)) if span and span.line else []
    fitting = (word for word in words if re.fullmatch(rf"{word}\d*", counter.name))
    return max(fitting, key=len, default="")


def _calls_in_loops(module: Module, callees: set[str | None]) -> Iterator[tuple[Function, Instruction]]:
    for function in module.functions.values():
        # Clang marks each loop, so most callers need not be parsed.
        has_loop = module.text.find("!llvm.loop", function.start, function.end) >= 0
        if has_loop and not callees.isdisjoint(function.references):
            yield from ((function, call) for call in function.instructions if call.callee_name in callees)


def _numbers_passed(module: Module, target: Target) -> Iterator[tuple[int, int]]:
    """Each argument's index, with its position in a call."""
    callee = module.functions.get(target.stub or target.symbol or "")
    names = list(map(stem, callee.signature.parameters)) if callee else []
    for index, slot in enumerate(target.layout.slots, 1):
        if not target.stub:
            yield index, index - 1
        elif slot.ir_name[1:] in names and not slot.ir_name[1:].isdigit():
            yield index, names.index(slot.ir_name[1:])
