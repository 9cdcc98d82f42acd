"""OpenCL as a language: the compiler's errors, completion, signature help, hovers and navigation.

For C++ another server does this beside us, but for OpenCL we stand alone. Answers come from libclang and the catalogue
of built-ins. Completion comes from the text, so that it waits for no compile.
"""

from typing import TYPE_CHECKING

from kernel_lsp.areas.area import Analysis, Area
from kernel_lsp.areas.rule import Problem
from kernel_lsp.model.features import Answer, Query
from kernel_lsp.project.languages import Language

if TYPE_CHECKING:
    from kernel_lsp.compilation.unit import Unit


class OpenclArea(Area[tuple[Problem, ...]]):
    """Its facts are the compiler's warnings. Its errors are those of `syntax-error`."""

    name = "opencl"
    languages = frozenset(language for language in Language if language.is_opencl)

    def analyze_source(self, unit: "Unit") -> Analysis[tuple[Problem, ...]]:
        from kernel_lsp.areas.opencl.errors import compile_errors

        return compile_errors(unit)

    def analyze(self, unit: "Unit") -> Analysis[tuple[Problem, ...]]:
        from kernel_lsp.areas.opencl.warnings import compiler_warnings

        return self.analyze_source(unit)._replace(facts=tuple(compiler_warnings(unit)))

    def answer(self, unit: "Unit", query: Query) -> Answer:
        from kernel_lsp.areas.opencl.assist import answer

        return answer(unit, query) if unit.settings.opencl_standalone else Answer()


AREA = OpenclArea()
