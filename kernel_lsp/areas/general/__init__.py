"""The findings that belong to all areas: what could not be read, and what was not checked.

Silence must mean "checked, and clean". So each area returns the *causes* of what it passed over, and these become one
note. A kernel's *coverage* says whether it was checked, checked on a guess, or not checked.
"""

from typing import TYPE_CHECKING

from kernel_lsp.areas.area import Analysis, Area
from kernel_lsp.model.unchecked import Unchecked
from kernel_lsp.project.languages import Language

if TYPE_CHECKING:
    from kernel_lsp.compilation.unit import Unit


class GeneralArea(Area[Unchecked]):
    name = "general"
    languages = frozenset(Language)

    def analyze(self, unit: "Unit") -> Analysis[Unchecked]:
        """The engine gathers what all areas skipped, and then runs this area's rules on it."""
        if unit.unreadable:
            return Analysis(None, skipped=(unit.unreadable,))
        error = unit.loaded.error if unit.language.is_llvm else None
        if error and unit.loaded.is_too_new:
            message = f"this IR may come from a newer LLVM than ours, and was not checked in full: {error.message}"
            return Analysis(None, skipped=(error._replace(message=message),))
        return Analysis(None, skipped=unit.context.skipped, syntax_errors=(error,) if error else ())


AREA = GeneralArea()
