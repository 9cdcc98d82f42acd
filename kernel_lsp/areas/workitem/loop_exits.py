"""The test by which PoCL 7.1 gives LOOPS up, made on IR as optimized as PoCL's is by then."""

from kernel_lsp.areas.workitem.body import Body
from kernel_lsp.areas.workitem.synchronizers import Scope
from kernel_lsp.flow.frames import DebugInfo
from kernel_lsp.flow.graph import Graph, Loop
from kernel_lsp.frontends.llvm_ir import passes
from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.frontends.llvm_ir.module import Module
from kernel_lsp.model.finding import Related
from kernel_lsp.model.text import SourceText, encode

# clang's default for OpenCL when the program is built, then PoCL's first stage.
_LEVELS = (2, 1)


def loop_exits(body: Body) -> tuple[Related, ...]:
    """Empty if each outermost loop with a barrier has exactly one exiting block."""
    if all(_is_plain(body, loop) for loop in _barrier_loops(body, body.view(Scope.GROUP).graph, body.debug_info)):
        return ()
    levels = () if "-cl-opt-disable" in body.program.unit.snapshot.command.flags else _LEVELS
    optimized = Module(SourceText(body.flat.source.path, encode(passes.optimize_for_host(body.flat.text, levels))))
    graph, debug_info = Graph(optimized.functions[body.original.name]), DebugInfo(optimized)
    for loop, barrier in _barrier_loops(body, graph, debug_info).items():
        if len(loop.exiting_blocks) != 1:
            places = [(graph.terminator(label), "a way out of the loop") for label in loop.exiting_blocks]
            places.append((barrier, "a barrier in the loop"))
            related = (Related(body.span(instruction, debug_info), message) for instruction, message in places)
            return tuple(sorted(dict.fromkeys(related), key=lambda each: each.span.sort_key))
    return ()


def _barrier_loops(body: Body, graph: Graph, debug_info: DebugInfo) -> dict[Loop, Instruction]:
    calls = [call for call, found in body.synchronizations_in(graph, debug_info).items() if found.ends_region]
    return {graph.loop_of[call.block].outermost: call for call in calls[::-1] if call.block in graph.loop_of}


def _is_plain(body: Body, loop: Loop) -> bool:
    """Its header alone tests whether to leave, so no optimizer will make two tests of it."""
    latch = loop.latches[0]
    return loop.exiting_blocks == [loop.header] and len(loop.latches) == 1 and len(body.graph.successors[latch]) == 1
