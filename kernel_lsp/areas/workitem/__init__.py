"""How a work-group runs: the handler that PoCL chooses, and whether all work-items reach each barrier."""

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
