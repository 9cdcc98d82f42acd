"""One root with its calls inlined, and its control flow as the group of each scope sees it."""

import os
import re
from collections.abc import Iterator, Mapping
from functools import cached_property

from kernel_lsp.areas.workitem.launch import Launch
from kernel_lsp.areas.workitem.program import Program, Site
from kernel_lsp.areas.workitem.synchronizers import (
    GRID_SYNC,
    Scope,
    Synchronizer,
    assembly_of,
    at_call,
    in_assembly,
    synchronizer_named,
)
from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.flow.flatten import flatten
from kernel_lsp.flow.frames import DebugInfo, Frame
from kernel_lsp.flow.graph import Graph
from kernel_lsp.flow.layout import Layout
from kernel_lsp.flow.memory import Memory
from kernel_lsp.flow.shared_memory import shared_accesses
from kernel_lsp.flow.threads import Numbers, Threads
from kernel_lsp.flow.uniformity import Uniformity
from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.frontends.llvm_ir.module import Module
from kernel_lsp.frontends.llvm_ir.slicing import replaced, uses_replaced
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText, encode

# The SDK builds a grid's barrier from block barriers and a counter, in functions whose names start so.
_SDK_GRID_SYNC = "sync_grids"
_LARGEST_KEPT = 300_000
_SYNC = re.compile(r"sync(<|$)")


class Body:
    """A flattened root. The constructor raises TooLarge and `native.InvalidModule`."""

    def __init__(
        self, program: Program, name: str, size: tuple[int, ...] | None = None, arguments: Mapping[str, int] = {}
    ) -> None:
        self.program = program
        self.original = program.module.functions[name]
        self.geometry = program.geometry(self.original)
        if size:
            self.geometry = self.geometry._replace(required=size)
        self._synchronizing = program.synchronizing_from(name)
        self.flat = flatten(program.calls, [name], self._synchronizing, by_offset=program.unit.language.is_llvm)
        if arguments:
            uses = uses_replaced(self.flat, self.flat.functions[name], {key: str(it) for key, it in arguments.items()})
            self.flat = Module(SourceText(self.flat.source.path, encode(replaced(self.flat.text, uses))))
        self.layout = Layout(self.flat)
        self.graph = Graph(self.flat.functions[name])
        self.debug_info = DebugInfo(self.flat)
        self.synchronizations = self.synchronizations_in(self.graph, self.debug_info)
        for call in self._of_unknown_groups():
            del self.synchronizations[call]
        self._views: dict[tuple[Scope, int | None], View] = {}

    def view(self, scope: Scope, width: int | None = None) -> "View":
        """`width` is that of a tile, within a warp."""
        if (scope, width) not in self._views:
            self._views[scope, width] = View(self, scope, width)
        return self._views[scope, width]

    def sites(self, instruction: Instruction) -> list[Site]:
        """Where an instruction stands in the user's code, then the calls that lead there, outward."""
        return self.program.sites(list(self.debug_info.frames(instruction)))

    def span(self, instruction: Instruction, debug_info: DebugInfo | None = None) -> Span:
        return self.own_span(instruction, debug_info) or self.program.name_span(self.original)

    def own_span(self, instruction: Instruction, debug_info: DebugInfo | None = None) -> Span | None:
        """The first of its sites, at a cost that does not grow with the calls around it."""
        return next(filter(None, map(self.program.span_of, (debug_info or self.debug_info).frames(instruction))), None)

    def library_call(self, instruction: Instruction) -> Frame | None:
        """The library's function that the user's code calls, if the instruction stands in one."""
        found = None
        for frame in () if self.program.unit.language.is_llvm else self.debug_info.frames(instruction):
            if self.program.unit.is_own(frame.location.path):
                break
            found = frame
        return found

    def is_of_a_group(self, call: Instruction) -> bool:
        """Whether it stands in the `sync` of a cooperative group."""
        frame = self.library_call(call)
        return (
            frame is not None
            and _SYNC.match(frame.function) is not None
            and "groups" in os.path.basename(frame.location.path)
        )

    def synchronizations_in(self, graph: Graph, debug_info: DebugInfo) -> dict[Instruction, Synchronizer]:
        found = dict(self._synchronizations(graph, debug_info.module))
        for call in found if _SDK_GRID_SYNC in debug_info.module.text else ():
            if any(frame.function.startswith(_SDK_GRID_SYNC) for frame in debug_info.frames(call)):
                found[call] = GRID_SYNC
        return found

    def _of_unknown_groups(self) -> list[Instruction]:
        """A `thread_group` of unknown kind may be a tile, so the wider barriers in its `sync` prove nothing."""
        graph = self.graph
        switches = [at for at in graph.blocks if graph.terminator(at).opcode == "switch"]
        arms = [arm for at in switches if self.is_of_a_group(graph.terminator(at)) for arm in graph.successors[at]]
        cases = [arm for arm in arms if len(graph.predecessors[arm]) == 1]
        wide = (call for call, found in self.synchronizations.items() if found.scope is not Scope.SUB_GROUP)
        return [call for call in wide if any(graph.dominates(case, call.block) for case in cases)]

    def _synchronizations(self, graph: Graph, module: Module) -> Iterator[tuple[Instruction, Synchronizer]]:
        program = self.program
        for call in graph.instructions:
            if call.callee is None:
                continue
            name, found = call.callee_name, None
            if name is None:
                found = in_assembly(assembly_of(call, module.text), call)
            elif name not in program.defined:
                found = (named := synchronizer_named(name, program.is_opencl)) and at_call(named, call)
            elif name in self._synchronizing:
                # A recursive function stays a call, and counts as the strongest barrier in it.
                inner = filter(None, map(program.synchronizer_in, sorted(program.calls.reached_from([name]))))
                found = min(inner, key=lambda each: (not each.ends_region, each.scope is not Scope.GROUP))
            if found:
                yield call, found

    @cached_property
    def shared_accesses(self) -> set[Instruction]:
        return shared_accesses(self.flat, self.graph)

    @cached_property
    def threads(self) -> Threads:
        """Of a CUDA or HIP block."""
        launch = self.view(Scope.GROUP).launch

        def built_in(call: Instruction) -> Numbers:
            if "__activemask" not in (call.callee_name or ""):
                return launch.numbers(call)
            active, width = threads.reaching(self.graph.entry, threads.everyone, [call.block]), self.warp_size
            return [active.get(call.block, 0) >> each // width * width for each in range(launch.thread_count)]

        threads = Threads(self.graph, launch.thread_count, built_in)
        return threads

    @property
    def warp_size(self) -> int:
        return self.geometry.sub_group or 1


@stage
def _kept_bodies(_: Unit) -> dict[str, Body]:
    return {}


def body_of(program: Program, name: str) -> Body:
    """Two areas ask for it, so one that has a barrier is kept, unless it is large. Raises as `Body` does."""
    kept = _kept_bodies(program.unit)
    body = kept.get(name) or Body(program, name)
    if body.synchronizations and len(body.flat.text) < _LARGEST_KEPT:
        kept[name] = body
    return body


class View:
    """The body without the blocks in which nobody waits for a thread.

    A thread that traps is not waited for. In CUDA and HIP neither is one that exits, except by a grid barrier, so the
    blocks that lead to no further barrier are dropped too.
    """

    def __init__(self, body: Body, scope: Scope, width: int | None) -> None:
        self.body = body
        self.scope = scope
        self.allows_exits = body.program.allows_exits and scope is not Scope.GRID
        self.launch = Launch(
            body.flat.text,
            body.graph.function.definitions,
            scope,
            body.geometry._replace(sub_group=width) if width else body.geometry,
            body.program.opaque,
            body.program.defined,
            body.shared_accesses if scope in (Scope.CLUSTER, Scope.GRID) else (),
        )

    @cached_property
    def graph(self) -> Graph:
        whole, calls = self.body.graph, self.body.synchronizations.items()
        # A warp's barrier holds up no other warp.
        is_narrow = self.scope is Scope.SUB_GROUP or not self.allows_exits
        goals = [call.block for call, found in calls if is_narrow or found.scope is not Scope.SUB_GROUP]
        if not self.allows_exits:
            ends = (label for label in whole.blocks if not whole.successors[label])
            goals += [label for label in ends if whole.terminator(label).opcode != "unreachable"]
        dead = whole.blocks.keys() - whole.leading_to(goals)
        return Graph(whole.function, dead) if dead else whole

    @cached_property
    def memory(self) -> Memory:
        return Memory(self.graph, self.body.layout)

    @cached_property
    def uniformity(self) -> Uniformity:
        return Uniformity(self.graph, self.memory, self.launch)
