"""The findings that belong to all areas: what could not be read, and what was not checked."""

from typing import TYPE_CHECKING

from kernel_lsp.areas.area import Area, Survey
from kernel_lsp.model.shortfalls import Shortfalls
from kernel_lsp.project.languages import Language

if TYPE_CHECKING:
    from kernel_lsp.unit import Unit


class GeneralArea(Area[Shortfalls]):
    name = "general"
    languages = frozenset(Language)

    def survey(self, unit: "Unit") -> Survey[Shortfalls]:
        return Survey(unit.shortfalls)


AREA = GeneralArea()
