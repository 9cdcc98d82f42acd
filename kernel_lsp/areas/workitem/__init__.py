"""How a work-group runs: the handler that PoCL chooses, and whether all work-items reach each barrier.

No compiler reports a barrier that only some threads reach; the kernel just hangs or races on some devices. The check
works on the IR, so it sees a barrier however the source spells it.

Terms:
- A *root* is a kernel, or a function of the user's that none of the user's code calls. Each is flattened into a *body*
  and checked by itself (`root`).
- A *synchronizer* is a barrier or a collective function, and its *scope* is the group that must reach it together: a
  sub-group or warp, a work-group or block, a cluster or the grid (`synchronizers`).
- A *view* is a body as the group of one scope sees it, with what is uniform there (`body`, `launch`).
- A *divergence* is a branch that splits a group before a synchronizer (`barriers`, `exits`, `arms`, `explanation`).
- A *handler* is PoCL's way to run a group on one CPU thread, *region* by region (`handler`, `regions`).
"""

from typing import TYPE_CHECKING

from kernel_lsp.areas.area import Analysis, Area
from kernel_lsp.areas.workitem.facts import Facts
from kernel_lsp.project.languages import Language

if TYPE_CHECKING:
    from kernel_lsp.compilation.unit import Unit


class WorkitemArea(Area[Facts]):
    name = "workitem"
    languages = frozenset(each for each in Language if each.is_opencl or each.is_gpu or each.is_llvm)

    def analyze(self, unit: "Unit") -> Analysis[Facts] | None:
        from kernel_lsp.areas.workitem.analysis import analyze

        return analyze(unit)


AREA = WorkitemArea()
