"""MLIR's debug info and loop annotations: what export to LLVM IR rejects, or drops in silence."""

from typing import TYPE_CHECKING

from kernel_lsp.areas.area import Area, Survey
from kernel_lsp.model.features import Answer, Query
from kernel_lsp.project.languages import Language

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.facts import Facts
    from kernel_lsp.unit import Unit


class DebugInfoArea(Area["Facts"]):
    name = "debuginfo"
    languages = frozenset(language for language in Language if language.is_mlir or language.is_source)

    def survey(self, unit: "Unit") -> "Survey[Facts] | None":
        if unit.language.is_source:
            from kernel_lsp.areas.debuginfo.pragmas import PragmaTable, pragmas_in

            return Survey(None, PragmaTable(spans)) if (spans := pragmas_in(unit.source)) else None
        from kernel_lsp.areas.debuginfo.survey import survey

        return survey(unit)

    def answer(self, unit: "Unit", query: Query) -> Answer:
        if unit.language.is_source:
            from kernel_lsp.areas.debuginfo.pragmas import answer
        else:
            from kernel_lsp.areas.debuginfo.assist import answer
        return answer(unit, query)


AREA = DebugInfoArea()
