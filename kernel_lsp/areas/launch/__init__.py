"""Host code against its kernels: names, arguments and the sizes of launches. No compiler looks across that line.

Only what is certain is reported. Each kind of host has a reader that yields `facts`, and the rules read only those.

Terms:
- A kernel's *signature* comes from its IR (`signatures`). A host may build an OpenCL kernel with any options, so there
  it is read from the text, and holds only what no option can change (`declared`).
- A *tie* joins a name in a host's string to one kernel (`ties`).
- A *handle* is a kernel object of a C or C++ host (`handles`). It is made at a *creation* (`creations`), and followed
  through variables and helpers (`cells`, `flows`). It *escapes* if code that is not understood gets it.
"""

from typing import TYPE_CHECKING

from kernel_lsp.areas.area import Analysis, Area
from kernel_lsp.areas.launch.facts import Facts
from kernel_lsp.areas.launch.signs import handles_kernels
from kernel_lsp.model.features import Answer, Query, QueryKind
from kernel_lsp.project.languages import Language
from kernel_lsp.project.selection import is_selected

if TYPE_CHECKING:
    from kernel_lsp.compilation.unit import Unit

_LARGEST_AT_ONCE = 150_000
"""In an editor, a host of more bytes is read once the user pauses."""


class LaunchArea(Area[Facts]):
    name = "launch"
    languages = frozenset(each for each in Language if each.is_source)

    def analyze(self, unit: "Unit") -> Analysis[Facts] | None:
        if not any(is_selected(each.code, unit.settings) for each in self.rules):
            return None
        analysis: Analysis[Facts] = Analysis(None)
        if unit.language.is_c_family and not unit.context.is_for_kernels and handles_kernels(unit.snapshot.data):
            analysis = _of_a_host(unit)
        if unit.language.is_opencl or unit.language.is_gpu:
            from kernel_lsp.areas.launch.device_code import facts_of_kernels

            analysis = analysis._replace(functions=tuple(facts_of_kernels(unit)))
        return analysis

    def answer(self, unit: "Unit", query: Query) -> Answer:
        """The references of an OpenCL kernel include the strings that name it."""
        if query.kind is not QueryKind.REFERENCES or not unit.language.is_opencl or unit.snapshot.launches is not None:
            return Answer()
        from kernel_lsp.areas.launch.known_sizes import hosts_naming, python_hosts

        word = unit.source.word_at(query.span.start)
        handles = (each for host in hosts_naming(unit, unit.source.slice(word)) for each in host.all)
        names = (each.creation.named_at.span for each in handles if each.kernel.span.touches(word))
        in_python = (each for host in python_hosts(unit) for each in host.names_of(word))
        return Answer(references=tuple(dict.fromkeys([*names, *in_python])))


def _of_a_host(unit: "Unit") -> Analysis[Facts]:
    from kernel_lsp.areas.launch.handles import Handles
    from kernel_lsp.areas.launch.opencl_calls import OpenclCalls
    from kernel_lsp.areas.memory.table import PostponedTable
    from kernel_lsp.context.neighbours import neighbours_of

    if unit.snapshot.postpones_runs and len(unit.snapshot.data) > _LARGEST_AT_ONCE:
        return Analysis(None, PostponedTable((unit.start,)))
    handles = Handles(unit.source, neighbours_of(unit), unit.stop_if_cancelled)
    calls = OpenclCalls(handles, unit.settings.launch_local_memory)
    return Analysis(calls.facts, calls.table)


AREA = LaunchArea()
