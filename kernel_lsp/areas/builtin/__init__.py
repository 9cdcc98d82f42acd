"""The built-ins that a module needs, and whether the standard or the given libraries supply them.

A missing built-in shows only when the driver links the kernel. The *catalogue* has the standard's signatures, and a
*library* is bitcode that defines some of them. Each undefined symbol gets a *supply*, which says who defines it. A
definition's *closure* is all that it needs in turn.
"""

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
