"""The built-ins that a module needs, and whether the standard or the given libraries supply them."""

from typing import TYPE_CHECKING

from kernel_lsp.areas.area import Analysis, Area
from kernel_lsp.areas.builtin.facts import Facts
from kernel_lsp.project.languages import Language

if TYPE_CHECKING:
    from kernel_lsp.compilation.unit import Unit


class BuiltinArea(Area[Facts]):
    name = "builtin"
    languages = frozenset(each for each in Language if each.is_opencl or each.is_llvm)

    def analyze(self, unit: "Unit") -> Analysis[Facts] | None:
        from kernel_lsp.areas.builtin.analysis import analyze

        return analyze(unit)


AREA = BuiltinArea()
