from collections.abc import Iterator

from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity
from kernel_lsp.project.proteus import Plugin


@rule("jit-no-plugin", Severity.INFO)
def check(facts: Facts) -> Iterator[Problem]:
    """The file's compile command does not load Proteus's pass, so its annotations do nothing.

    `add_proteus(TARGET)` in CMake adds `-fpass-plugin=…/libProteusPass.so`. This is said once for a file, and only
    where the compilation database has an entry for it. The annotations are still checked, for a build that has the
    pass.
    """
    for span in facts.annotations if facts.plugin is Plugin.ABSENT else ():
        yield Problem(
            span,
            "this file's compile command does not load Proteus's pass, so its annotations do nothing. "
            "Add `add_proteus` for its target, or `-fpass-plugin=` with the path of libProteusPass",
            fault="no plugin",
        )
