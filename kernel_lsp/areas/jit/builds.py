"""A file that the project builds in several configurations, such as CUDA and HIP."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

from kernel_lsp.areas.area import Analysis
from kernel_lsp.areas.jit import AREA
from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.model.report import Table
from kernel_lsp.project.commands import proteus_macros

if TYPE_CHECKING:
    from kernel_lsp.compilation.unit import Unit


@dataclass(frozen=True)
class BuildsTable(Table):
    builds: tuple[dict[str, Any], ...]

    def manifest(self) -> dict[str, Any]:
        return {"configurations": list(self.builds)}


def analyze_builds(unit: "Unit") -> Iterator[Analysis[Facts]]:
    """The other configurations without their tables, and then a table of all."""
    builds = []
    for each in (unit, *unit.other_builds):
        analysis = AREA.analyze(each) if each.language in AREA.languages else None
        if analysis and each is not unit:
            yield analysis._replace(table=None)
        if analysis and analysis.table and (recorded := analysis.table.manifest()):
            builds.append(
                {"language": each.language.value, "macros": list(proteus_macros(each.snapshot.command)), **recorded}
            )
    builds.sort(key=lambda build: (build["language"], build["macros"]))
    if builds:
        yield Analysis(None, BuildsTable(tuple(builds)))
