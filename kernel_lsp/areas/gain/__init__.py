"""What Proteus's specializations gain: which parameters are worth fixing, and which calls compile too often.

Each new value of a specialized parameter costs a compilation at run time. *Advice* says what a parameter *controls*,
such as a loop's trip count or a branch. A *feed* is a call that passes a loop's counter to a specialized parameter.
"""

from typing import TYPE_CHECKING

from kernel_lsp.areas.area import Analysis, Area
from kernel_lsp.model.features import Answer, Query, QueryKind
from kernel_lsp.project.languages import Language

if TYPE_CHECKING:
    from kernel_lsp.areas.gain.facts import Facts
    from kernel_lsp.compilation.unit import Unit


class GainArea(Area["Facts"]):
    name = "gain"
    languages = frozenset(language for language in Language if language.is_c_family or language.is_llvm)

    def analyze(self, unit: "Unit") -> "Analysis[Facts] | None":
        from kernel_lsp.areas.gain.analysis import analyze, is_advice_wanted

        return analyze(unit, with_advice=is_advice_wanted(unit.settings))

    def answer(self, unit: "Unit", query: Query) -> Answer:
        from kernel_lsp.areas.gain.analysis import analyze

        found = analyze(unit, with_advice=True) if query.kind is QueryKind.HOVER else None
        hover = found.table.hover(query.span) if found and found.table else None
        return Answer(hovers=(hover,) if hover else ())


AREA = GainArea()
