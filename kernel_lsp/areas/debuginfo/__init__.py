"""MLIR's debug info and loop annotations: what export to LLVM IR rejects, or drops in silence.

MLIR accepts much that LLVM's verifier refuses later, far from the cause. *Export* is the translation to LLVM IR. A
*site* is an operation as export places it, with its scope and inlining chain. A *self-reference* stands for the
enclosing attribute with its `recId`. Large bytecode goes through `prefilter/` first.
"""

from typing import TYPE_CHECKING

from kernel_lsp.areas.area import Analysis, Area
from kernel_lsp.model.features import Answer, Query
from kernel_lsp.project.languages import Language

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.facts import Facts
    from kernel_lsp.compilation.unit import Unit


class DebugInfoArea(Area["Facts"]):
    name = "debuginfo"
    languages = frozenset(language for language in Language if language.is_mlir or language.is_source)

    def analyze(self, unit: "Unit") -> "Analysis[Facts] | None":
        if unit.language.is_source:
            from kernel_lsp.areas.debuginfo.pragmas import PragmaTable, pragmas_in

            return Analysis(None, PragmaTable(spans)) if (spans := pragmas_in(unit.source)) else None
        from kernel_lsp.areas.debuginfo.analysis import analyze

        return analyze(unit)

    def answer(self, unit: "Unit", query: Query) -> Answer:
        if unit.language.is_source:
            from kernel_lsp.areas.debuginfo.pragmas import answer
        else:
            from kernel_lsp.areas.debuginfo.assist import answer
        return answer(unit, query)


AREA = DebugInfoArea()
