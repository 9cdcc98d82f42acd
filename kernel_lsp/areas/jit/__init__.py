"""Proteus's annotations: what its pass will specialize, and where it will abort.

An annotation's index counts the arguments in IR, which are not always the parameters as written. A *site* is a place in
the source that asks for specialization, and the *scan* finds them in the syntax tree. The *program* is the IR as the
pass reads it. A *layout* maps parameters to IR arguments, and *matching* joins the functions of the two.
"""

from typing import TYPE_CHECKING

from kernel_lsp.areas.area import Analysis, Area
from kernel_lsp.model.features import Answer, Query
from kernel_lsp.model.finding import Finding
from kernel_lsp.project.languages import Language

if TYPE_CHECKING:
    from kernel_lsp.areas.jit.facts import Facts
    from kernel_lsp.compilation.unit import Unit


class JitArea(Area["Facts"]):
    name = "jit"
    languages = frozenset(language for language in Language if language.is_c_family or language.is_llvm)

    def analyze_source(self, unit: "Unit") -> "Analysis[Facts] | None":
        from kernel_lsp.areas.jit.analysis import analyze_source

        return analyze_source(unit)

    def analyze(self, unit: "Unit") -> "Analysis[Facts] | None":
        from kernel_lsp.areas.jit.analysis import analyze

        return analyze(unit)

    def placed(self, finding: Finding, facts: "Facts") -> Finding:
        from kernel_lsp.areas.jit.libraries import on_users_lambda

        return on_users_lambda(finding, facts)

    def answer(self, unit: "Unit", query: Query) -> Answer:
        from kernel_lsp.areas.jit.assist import answer

        return answer(unit, query)


AREA = JitArea()
