"""A module with its barriers found, and the functions that reach one flattened."""

import re
from collections.abc import Iterator
from functools import cached_property
from typing import NamedTuple

from kernel_lsp.areas.builtin.catalogue import is_builtin
from kernel_lsp.areas.builtin.program import BODY_PREFIX, is_opencl, is_opencl_kernel
from kernel_lsp.areas.builtin.suppliers import is_from_the_driver
from kernel_lsp.areas.workitem.queries import Launch
from kernel_lsp.areas.workitem.synchronizers import Scope, Synchronizer, at_call, synchronizer_named
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.flow.calls import CallGraph
from kernel_lsp.flow.flatten import Frame, flatten, frames_of
from kernel_lsp.flow.graph import Graph
from kernel_lsp.flow.layout import Layout
from kernel_lsp.flow.memory import Memory
from kernel_lsp.flow.uniformity import Uniformity
from kernel_lsp.frontends.llvm_ir.demangle import qualified_name
from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.frontends.llvm_ir.module import Function, Module
from kernel_lsp.model.paths import normalized
from kernel_lsp.model.span import Span


class Site(NamedTuple):
    """A place in the user's code."""

    function: str
    span: Span


class Program:
    def __init__(self, unit: Unit, module: Module) -> None:
        self.unit = unit
        self.module = module
        self.calls = CallGraph(module)
        self.is_opencl = is_opencl(unit, module)
        declared = (name for name, function in module.functions.items() if not function.is_definition)
        self.synchronizers = {name: found for name in declared if (found := self.synchronizer(name))}

    def synchronizer(self, symbol: str) -> Synchronizer | None:
        # Elsewhere, `barrier` is a name like any other.
        is_reserved = symbol.startswith(("llvm.", "__ockl_")) or "__spirv_" in symbol
        return synchronizer_named(symbol) if self.is_opencl or is_reserved else None

    def synchronizing_from(self, root: str) -> set[str]:
        """Of the functions that `root` reaches: the synchronizers, and those that reach one."""
        reached = self.calls.reached_from([root]) if self.synchronizers else set()
        return self.calls.reaching(reached & self.synchronizers.keys(), within=reached)

    @cached_property
    def roots(self) -> list[str]:
        """The user's kernels that synchronize, and the user's other such functions that none of those reaches."""
        functions, calls = self.module.functions, self.calls
        synchronizing = calls.reaching(self.synchronizers) if self.synchronizers else set()
        own = [
            name
            for name, function in functions.items()
            if name in synchronizing and function.is_definition and self.is_own(function)
        ]
        called = calls.reached_from(callee for name in own for callee in calls.callees(name) if callee != name)
        return [
            name
            for name in own
            if not name.startswith(BODY_PREFIX)
            and (self.unit.context.includer or self.is_subject(functions[name]))
            and (name not in called or self.is_kernel(functions[name]))
        ]

    def is_own(self, function: Function) -> bool:
        """False for a library's function, even as an instance that the user's code asked for."""
        location = None if self.unit.language.is_llvm else self.module.location(function.signature.metadata)
        return location is None or self.unit.is_own(location.path)

    def is_subject(self, function: Function) -> bool:
        if not (self.unit.context.includer or self.unit.context.pasted):
            return True
        location = self.module.location(function.signature.metadata)
        return location is None or self.unit.is_subject(normalized(location.path))

    def is_kernel(self, function: Function) -> bool:
        return self.module.is_kernel(function) or is_opencl_kernel(self.module, function)

    @cached_property
    def defined(self) -> set[str]:
        return {name for name, function in self.module.functions.items() if function.is_definition}

    @cached_property
    def opaque(self) -> set[str]:
        """The functions whose results may vary for all that a call to them shows."""
        missing = self.module.functions.keys() - self.defined if self.is_opencl else ()
        unknown = {name for name in missing if not (is_builtin(name) or is_from_the_driver(name))}
        return unknown | self.defined

    def sizes(self, function: Function, attachment: str) -> tuple[int, ...] | None:
        node = self.module.node(function.signature.metadata.get(attachment))
        sizes = [element.integer or 0 for element in node.elements] if node else []
        return (*sizes, 1, 1)[:3] if sizes and min(sizes) > 0 else None

    def sites(self, instruction: Instruction, module: Module) -> list[Site]:
        frames = frames_of(module, instruction)
        # clang makes each OpenCL kernel a call to its own body.
        if len(frames) > 1 and frames[-1].function and frames[-1].function == frames[-2].function:
            frames.pop()
        return [Site(frame.function, span) for frame in frames if (span := self._span(frame))]

    def _span(self, frame: Frame) -> Span | None:
        unit, location = self.unit, frame.location
        if not location.line:
            return None
        if unit.language.is_binary:
            return unit.start
        if unit.language.is_llvm:
            return unit.source.span_of_line(unit.source.position(location.line - 1).line)
        return unit.span_at(location) if unit.is_own(location.path) else None

    def title(self, function: Function) -> str:
        return qualified_name(function.name)

    def name_span(self, function: Function) -> Span:
        unit = self.unit
        if unit.language.is_llvm:
            return unit.span_in_module(*function.name_range)
        location = self.module.location(function.signature.metadata)
        if location is None or not unit.is_own(location.path):
            return unit.start
        source = unit.files.text(location.path)
        name = re.escape(self.title(function).rpartition("::")[2])
        if found := re.search(rf"\b{name}\b", source.line(location.line)):
            return Span(source.path, location.line, found.start() + 1, location.line, found.end() + 1)
        return source.span_of_line(location.line)


class Body:
    """One flattened function. Raises TooLarge, and `native.InvalidModule`."""

    def __init__(self, program: Program, name: str) -> None:
        self.program = program
        self.original = program.module.functions[name]
        self._synchronizing = program.synchronizing_from(name)
        self.flat = flatten(program.calls, [name], self._synchronizing, by_offset=program.unit.language.is_llvm)
        self.layout = Layout(self.flat)
        self.graph = self._without_dead_ends(self.flat.functions[name])
        self.memory = Memory(self.graph, self.layout)
        self.synchronizations = self.synchronizations_in(self.graph)
        self._analyses: dict[Scope, Uniformity] = {}

    def sites(self, instruction: Instruction) -> list[Site]:
        """Where an instruction stands in the user's code, then the calls that lead there, outward."""
        return self.program.sites(instruction, self.flat)

    def span(self, instruction: Instruction, module: Module | None = None) -> Span:
        sites = self.program.sites(instruction, module or self.flat)
        return sites[0].span if sites else self.program.name_span(self.original)

    def synchronizations_in(self, graph: Graph) -> dict[Instruction, Synchronizer]:
        return dict(self._synchronizations(graph))

    def _synchronizations(self, graph: Graph) -> Iterator[tuple[Instruction, Synchronizer]]:
        program = self.program
        for call in graph.instructions:
            name, found = call.callee_name, None
            if name is None:
                continue
            # LLVM renames the intrinsics of its earlier releases as it reads them.
            if name not in program.defined and (direct := program.synchronizer(name)):
                found = at_call(direct, call)
            elif name in self._synchronizing:
                inner = (program.synchronizers.get(callee) for callee in sorted(program.calls.reached_from([name])))
                found = min(filter(None, inner), key=lambda each: (not each.is_barrier, each.scope is not Scope.GROUP))
            if found:
                yield call, found

    def launch(self, scope: Scope) -> Launch:
        program = self.program
        required = program.sizes(self.original, "reqd_work_group_size")
        width = program.sizes(self.original, "intel_reqd_sub_group_size")
        return Launch(
            self.flat.text,
            scope,
            program.is_opencl,
            required,
            width[0] if width else None,
            program.opaque,
            program.defined,
        )

    def uniformity(self, scope: Scope) -> Uniformity:
        if scope not in self._analyses:
            self._analyses[scope] = Uniformity(self.graph, self.memory, self.launch(scope))
        return self._analyses[scope]

    def _without_dead_ends(self, function: Function) -> Graph:
        """Nobody waits for a work-item that traps; nor, in CUDA and HIP, for a thread that has no barrier left."""
        whole = Graph(function)
        if self.program.is_opencl:
            traps = {label for label in whole.blocks if whole.terminator(label).opcode == "unreachable"}
            goals = [label for label in whole.blocks if not whole.successors[label] and label not in traps]
        else:
            goals = []
        alive = whole.leading_to([*goals, *(call.block for call in self.synchronizations_in(whole))])
        dead = whole.blocks.keys() - alive
        return Graph(function, dead) if dead else whole
