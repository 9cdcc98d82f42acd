"""Finds races, overruns and warp faults, each with the threads that show it.

The check finds faults and proves nothing. It runs one group of each kernel in the `interpreter`, and reports only what
a run witnessed. What a run could not see goes into the kernel's coverage and hover.

Terms:
- A *subject* is a kernel, flattened and ready to run (`subject`), with its language's built-ins (`builtins`).
- A group's *size* is known if an attribute, a launch or a setting gives it. Otherwise it is a *trial*, and *fits* if
  the kernel stays within its arrays and uses no uninitialized value, which is called *garbage* (`sizes`).
- A fault that depends on a value that we chose is *refuted* if it does not happen with another value (`search`).
- A *witness* is a fault in the source's terms (`witnesses`). A *gap* is a place between two statements where a barrier
  would fix a race (`gaps`, `repairs`).
"""

from typing import TYPE_CHECKING

from kernel_lsp.areas.area import Analysis, Area
from kernel_lsp.areas.memory.facts import Facts
from kernel_lsp.areas.memory.table import PostponedTable
from kernel_lsp.model.span import Span
from kernel_lsp.project.languages import Language
from kernel_lsp.project.selection import is_selected

if TYPE_CHECKING:
    from kernel_lsp.compilation.unit import Unit


class MemoryArea(Area[Facts]):
    name = "memory"
    languages = frozenset(each for each in Language if each.is_opencl or each.is_gpu or each.is_llvm)

    def kernels_to_run(self, unit: "Unit") -> dict[Span, list[str]]:
        from kernel_lsp.areas.memory.kernels import kernels_of

        return kernels_of(unit) if any(is_selected(each.code, unit.settings) for each in self.rules) else {}

    def analyze(self, unit: "Unit") -> Analysis[Facts] | None:
        if not (kernels := self.kernels_to_run(unit)):
            return None
        if unit.snapshot.postpones_runs:
            return Analysis(None, PostponedTable(tuple(kernels)))
        from kernel_lsp.areas.memory.analysis import analyze

        return analyze(unit, kernels)


AREA = MemoryArea()
