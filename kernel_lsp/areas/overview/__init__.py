"""What a kernel is made of, annotated or not: its shared memory, its barriers, and the parameters worth specializing.

No rule needs an *overview*, so a check does not pay for it: it is worked out for a hover, and for `inspect`.
"""

from typing import TYPE_CHECKING

from kernel_lsp.areas.area import Analysis, Area
from kernel_lsp.areas.overview.table import Overview, OverviewTable
from kernel_lsp.model.features import Answer, Query, QueryKind
from kernel_lsp.model.span import Span
from kernel_lsp.project.languages import Language

if TYPE_CHECKING:
    from kernel_lsp.compilation.unit import Unit


class OverviewArea(Area[None]):
    name = "overview"
    languages = frozenset(each for each in Language if each.is_source or each.is_llvm or each.is_spirv)
    rules = ()

    def analyze(self, unit: "Unit") -> Analysis[None] | None:
        if not unit.snapshot.wants_overviews:
            return None
        found = _overviews(unit, None)
        return Analysis(None, OverviewTable(found)) if found else None

    def answer(self, unit: "Unit", query: Query) -> Answer:
        if query.kind is not QueryKind.OVERVIEW:
            return Answer()
        hover = OverviewTable(_overviews(unit, query.span)).hover(query.span)
        return Answer(hovers=(hover,) if hover else ())


def _overviews(unit: "Unit", at: Span | None) -> tuple[Overview, ...]:
    if unit.language.is_spirv:
        from kernel_lsp.areas.overview.spirv import overviews
    else:
        from kernel_lsp.areas.overview.llvm_ir import overviews
    return tuple(overviews(unit, at))


AREA = OverviewArea()
