"""MLIR's debug info and loop annotations: what export to LLVM IR rejects, or drops in silence."""

from typing import TYPE_CHECKING

from kernel_lsp.areas.area import Area, Survey
from kernel_lsp.project.languages import Language

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.facts import Facts
    from kernel_lsp.unit import Unit


class DebugInfoArea(Area["Facts"]):
    name = "debuginfo"
    languages = frozenset(language for language in Language if language.is_mlir)

    def survey(self, unit: "Unit") -> "Survey[Facts] | None":
        from kernel_lsp.areas.debuginfo.survey import survey

        return survey(unit)


AREA = DebugInfoArea()
