"""Gathers what the IR shows of lambdas: their `jit_variable` captures, and where they run."""

from collections import defaultdict
from collections.abc import Iterator

from kernel_lsp.areas.jit.captures import Fate, captured_type, fate_of, registered_closures, registered_names
from kernel_lsp.areas.jit.matching import Matcher
from kernel_lsp.areas.jit.program import Program, is_wrapper_call
from kernel_lsp.areas.jit.sites import Declaration
from kernel_lsp.areas.jit.targets import Closure, Runner, Target, VariableCall
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.frontends.llvm_ir.demangle import demangle, qualified_name
from kernel_lsp.frontends.llvm_ir.model import Location
from kernel_lsp.model.span import Span
from kernel_lsp.project.proteus import LambdaApi

_MAY_CHANGE_WHEN_OPTIMIZED = (Fate.IN_VARIABLE, Fate.IN_OTHER_AGGREGATE, Fate.UNREGISTERED)


def variable_calls(
    program: Program, declarations: list[Declaration], api: LambdaApi, whole_file: Span
) -> Iterator[VariableCall]:
    module = program.module
    registered = registered_closures(module)
    captures = {capture.call: (owner, capture) for owner in declarations for capture in owner.captures}
    for function, call in module.calls_to(program.symbols_of("jit_variable")):
        unoptimized = optimized = fate_of(function, call, registered)
        # The newest pass runs before any simplification.
        if unoptimized in _MAY_CHANGE_WHEN_OPTIMIZED and api is LambdaApi.TYPED:
            # Without its stack slot, the value goes wherever the variable went.
            twin = program.when_optimized(function, call)
            optimized = fate_of(*twin, registered) if twin else Fate.IN_VARIABLE
        found = VariableCall(program.span_of(call) or whole_file, captured_type(call, api), unoptimized, optimized)
        if written := captures.get(module.location(call.metadata) or Location("", 0)):
            found = found._replace(span=written[1].span, closure=written[0], name=written[1].name)
        yield found


def closures(matchers: list[Matcher], calls: list[VariableCall], targets: list[Target], path: str) -> Iterator[Closure]:
    """The lambdas that Proteus knows of, and those of the file at `path` that run in a kernel which it compiles."""
    symbols: dict[Declaration, dict[Side, list[str]]] = defaultdict(lambda: defaultdict(list))
    for matcher in matchers:
        for name, function in matcher.program.module.functions.items():
            declaration = matcher.declaration_of(function) if function.is_definition and "cl" in name else None
            if declaration and declaration.is_lambda:
                symbols[declaration][matcher.program.side].append(name)
    if not symbols:
        return
    graph = _CallGraph([matcher.program for matcher in matchers], targets)
    for declaration, emitted in symbols.items():
        names = {name for each in emitted.values() for name in each}
        captures = tuple(dict.fromkeys(call for call in calls if call.closure is declaration))
        is_registered = declaration.is_registered or any(call.unoptimized is Fate.REGISTERED for call in captures)
        closure = Closure(
            declaration,
            captures,
            is_registered or graph.registers(names),
            frozenset(emitted),
            graph.kernels_of(set(emitted.get(Side.DEVICE, ())), declaration),
            graph.region_around(set(emitted.get(Side.HOST, ()))),
            not graph.in_wrappers.isdisjoint(names),
        )
        is_compiled = declaration.span.path == path and any(kernel.is_annotated for kernel in closure.kernels)
        if captures or closure.is_registered or is_compiled:
            yield closure


class _CallGraph:
    def __init__(self, programs: list[Program], targets: list[Target]) -> None:
        self._host = next((program for program in programs if program.side is Side.HOST), None)
        self._device = device = next((program for program in programs if program.side is Side.DEVICE), None)
        self._targets = {(target.side, target.symbol): target for target in targets if target.is_compiled_at_run_time}
        self._from_kernel = {kernel: device.reach(kernel.name) for kernel in device.kernels} if device else {}
        self._registered = registered_names(self._host.module) if self._host else []
        self.in_wrappers = {
            name
            for program in programs
            for wrapper in filter(is_wrapper_call, program.module.functions)
            for name in program.module.references(wrapper)
        }
        regions = [symbol for side, symbol in self._targets if side is Side.HOST and symbol]
        self._from_region = {symbol: self._host.copied_with(symbol) for symbol in regions} if self._host else {}
        self._outside = self._host.reach_outside(set(regions)) if self._host and regions else set()

    def registers(self, symbols: set[str]) -> bool:
        owners = [demangle(symbol).rpartition("::operator()")[0] for symbol in symbols]
        return any(owner.endswith(name) for owner in owners for name in self._registered)

    def kernels_of(self, symbols: set[str], declaration: Declaration) -> tuple[Runner, ...]:
        kernels = []
        for kernel, reached in self._from_kernel.items():
            if self._device and not symbols.isdisjoint(reached):
                span = self._device.place(self._device.module.location(kernel.signature.metadata), *kernel.name_range)
                target = self._targets.get((Side.DEVICE, kernel.name))
                place = target.declaration.span if target else span or declaration.span
                kernels.append(Runner(qualified_name(kernel.name), kernel.name, place, target is not None))
        return tuple(kernels)

    def region_around(self, symbols: set[str]) -> Runner | None:
        """A host function that is compiled at run time, if there is no way to these symbols but through one."""
        for symbol, reached in self._from_region.items() if symbols.isdisjoint(self._outside) else ():
            if symbol not in symbols and not symbols.isdisjoint(reached):
                declaration = self._targets[Side.HOST, symbol].declaration
                return Runner(
                    "another lambda" if declaration.is_lambda else declaration.name, symbol, declaration.span, True
                )
        return None
