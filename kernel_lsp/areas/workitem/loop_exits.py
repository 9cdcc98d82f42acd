"""The test by which PoCL 7.1 gives LOOPS up, made on IR as optimized as PoCL's is by then."""

from functools import cached_property

from kernel_lsp.areas.workitem.program import Body, Program
from kernel_lsp.flow.graph import Graph, Loop
from kernel_lsp.frontends.llvm_ir import passes
from kernel_lsp.frontends.llvm_ir.model import Instruction
from kernel_lsp.frontends.llvm_ir.module import Module
from kernel_lsp.model.finding import Related
from kernel_lsp.model.text import SourceText, encode

# clang's default for OpenCL when the program is built, then PoCL's first stage.
_LEVELS = (2, 1)


class LoopExits:
    def __init__(self, program: Program) -> None:
        self._program = program

    @cached_property
    def _optimized(self) -> Module:
        flat = self._program.flat
        levels = () if "-cl-opt-disable" in self._program.unit.snapshot.command.flags else _LEVELS
        return Module(SourceText(flat.source.path, encode(passes.optimize(flat.text, levels))))

    def of(self, body: Body) -> tuple[Related, ...]:
        """Empty if each outermost loop with a barrier has exactly one exiting block."""
        if all(_is_plain(body, loop) for loop in self._barrier_loops(body.graph)):
            return ()
        graph = Graph(self._optimized.functions[body.original.name])
        for loop, barrier in self._barrier_loops(graph).items():
            if len(loop.exiting_blocks) != 1:
                places = [(graph.terminator(label), "a way out of the loop") for label in loop.exiting_blocks]
                related = [self._related(body, *place) for place in (*places, (barrier, "a barrier in the loop"))]
                return tuple(sorted(dict.fromkeys(related), key=lambda each: each.span.sort_key))
        return ()

    def _barrier_loops(self, graph: Graph) -> dict[Loop, Instruction]:
        calls = [call for call, found in self._program.synchronizations(graph).items() if found.is_barrier]
        return {graph.loop_of[call.block].outermost: call for call in calls[::-1] if call.block in graph.loop_of}

    def _related(self, body: Body, instruction: Instruction, message: str) -> Related:
        sites = self._program.sites(instruction, self._optimized)
        return Related(sites[0].span if sites else self._program.name_span(body.original), message)


def _is_plain(body: Body, loop: Loop) -> bool:
    """Its header alone tests whether to leave, so no optimizer will make two tests of it."""
    latch = loop.latches[0]
    return loop.exiting_blocks == [loop.header] and len(loop.latches) == 1 and len(body.graph.successors[latch]) == 1
