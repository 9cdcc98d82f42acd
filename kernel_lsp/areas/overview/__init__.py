"""What a kernel is made of, annotated or not: its shared memory, its barriers, and the parameters worth specializing.

No rule needs an *overview*, so a check does not pay for it: it is worked out for a hover, and for `inspect`.
"""

from typing import TYPE_CHECKING

from kernel_lsp.areas.area import Analysis, Area
from kernel_lsp.areas.overview.table import OverviewTable
from kernel_lsp.model.features import Answer, Query, QueryKind
from kernel_lsp.project.languages import Language

if TYPE_CHECKING:
    from kernel_lsp.compilation.unit import Unit


class OverviewArea(Area[None]):
    name = "overview"
    languages = frozenset(each for each in Language if each.is_c_family or each.is_opencl or each.is_llvm)
    rules = ()

    def analyze(self, unit: "Unit") -> Analysis[None] | None:
        if not unit.snapshot.wants_overviews:
            return None
        from kernel_lsp.areas.overview.survey import overviews

        found = tuple(overviews(unit))
        return Analysis(None, OverviewTable(found)) if found else None

    def answer(self, unit: "Unit", query: Query) -> Answer:
        if query.kind is not QueryKind.OVERVIEW:
            return Answer()
        from kernel_lsp.areas.overview.survey import overviews

        hover = OverviewTable(tuple(overviews(unit, query.span))).hover(query.span)
        return Answer(hovers=(hover,) if hover else ())


AREA = OverviewArea()
