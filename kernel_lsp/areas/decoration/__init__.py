"""SPIR-V decorations as Intel's graphics compiler (IGC) treats them: cache controls and host access.

IGC drops a hint that it cannot use, and says nothing. A *subject* is a decorated value, and its *decoration list* holds
a *control* for each cache level. A *consumer* is an instruction that takes controls from its pointer, and IGC turns
them into one cache *option*. A hint is *lost* if a cast, a call or memory stands between the subject and the consumer.
"""

from typing import TYPE_CHECKING

from kernel_lsp.areas.area import Analysis, Area
from kernel_lsp.project.languages import Language

if TYPE_CHECKING:
    from kernel_lsp.areas.decoration.facts import Facts
    from kernel_lsp.compilation.unit import Unit


class DecorationArea(Area["Facts"]):
    name = "decoration"
    languages = frozenset({Language.CPP, *(language for language in Language if language.is_llvm or language.is_spirv)})

    def analyze(self, unit: "Unit") -> "Analysis[Facts] | None":
        if unit.language is Language.CPP:
            from kernel_lsp.areas.decoration.sycl import unchecked_source

            return Analysis(None, skipped=(cause,)) if (cause := unchecked_source(unit)) else None
        from kernel_lsp.areas.decoration.analysis import analyze

        return analyze(unit)


AREA = DecorationArea()
