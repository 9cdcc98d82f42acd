"""Gathers what the IR shows of lambdas: their `jit_variable` captures, and where they run."""

from collections import defaultdict
from collections.abc import Iterator

from kernel_lsp.areas.jit.captures import Fate, captured_type, fate_of, registered_closures
from kernel_lsp.areas.jit.matching import Matcher
from kernel_lsp.areas.jit.program import Program
from kernel_lsp.areas.jit.sites import Declaration
from kernel_lsp.areas.jit.targets import Closure, Kernel, Target, VariableCall
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.frontends.llvm_ir.demangle import qualified_name
from kernel_lsp.frontends.llvm_ir.model import Location
from kernel_lsp.model.span import Span


def variable_calls(program: Program, declarations: list[Declaration], whole_file: Span) -> Iterator[VariableCall]:
    module = program.module
    registered = registered_closures(module)
    captures = {capture.call: (owner, capture) for owner in declarations for capture in owner.captures}
    for function, call in module.calls_to(program.symbols_of("jit_variable")):
        unoptimized = optimized = fate_of(function, call, registered)
        if unoptimized in (Fate.IN_VARIABLE, Fate.IN_OTHER_AGGREGATE):
            # Without its stack slot, the value goes wherever the variable went.
            twin = program.when_optimized(function, call)
            optimized = fate_of(*twin, registered) if twin else Fate.IN_VARIABLE
        found = VariableCall(program.span_of(call) or whole_file, captured_type(call), unoptimized, optimized)
        if written := captures.get(module.location(call.metadata) or Location("", 0)):
            found = found._replace(span=written[1].span, closure=written[0], name=written[1].name)
        yield found


def closures(matchers: list[Matcher], calls: list[VariableCall], targets: list[Target]) -> Iterator[Closure]:
    symbols: dict[Declaration, dict[Side, list[str]]] = defaultdict(lambda: defaultdict(list))
    for matcher in matchers:
        for name, function in matcher.program.module.functions.items():
            declaration = matcher.declaration_of(function) if function.is_definition and "cl" in name else None
            if declaration and declaration.is_lambda and (declaration.captures or declaration.is_registered):
                symbols[declaration][matcher.program.side].append(name)
    device = next((matcher.program for matcher in matchers if matcher.program.side is Side.DEVICE), None)
    reach = {kernel: device.reach(kernel.name) for kernel in device.kernels} if device and symbols else {}
    annotated = {target.symbol for target in targets}
    host = next((matcher.program for matcher in matchers if matcher.program.side is Side.HOST), None)
    compiled = (target.symbol for target in targets if target.side is Side.HOST and target.symbol)
    on_host = {name for symbol in compiled for name in host.reach(symbol)} if host and symbols else set()
    for declaration, emitted in symbols.items():
        captures = tuple(dict.fromkeys(call for call in calls if call.closure is declaration))
        kernels = []
        for kernel, reached in reach.items():
            if device and not reached.keys().isdisjoint(emitted.get(Side.DEVICE, ())):
                span = device.place(device.module.location(kernel.signature.metadata), *kernel.name_range)
                kernels.append(Kernel(qualified_name(kernel.name), span or declaration.span, kernel.name in annotated))
        is_registered = declaration.is_registered or any(call.unoptimized is Fate.REGISTERED for call in captures)
        has_caller = not on_host.isdisjoint(emitted.get(Side.HOST, ()))
        yield Closure(
            declaration, captures, is_registered, frozenset(emitted), tuple(dict.fromkeys(kernels)), has_caller
        )
