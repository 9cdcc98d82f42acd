from collections.abc import Iterator
from typing import TYPE_CHECKING

from kernel_lsp.areas.debuginfo.facts import Facts, Site, title
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.mlir.model import Attribute, Function
from kernel_lsp.model.finding import Severity

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.prefilter.scan import ColumnScan

_HOLDERS = ("di_local_variable", "di_label", "di_lexical_block", "di_lexical_block_file", "loop_annotation")


@rule("debuginfo-identity-lost", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """Bytecode stores its debug info as text, and export will take one subprogram for two.

    LLVM 19 and 21 store each attribute as a text of its own, as does the portable form. LLVM 19 and 22 read each of
    those with fresh `distinct` ids, so a variable, label, block or loop has a copy of its subprogram, and export fails.
    Line tables alone survive. It is an error in a file that LLVM 19 wrote, and otherwise a warning, since LLVM 21 reads
    such a file. `kernel-lsp convert --layout llvm-22` joins the copies again.
    """
    reported: set[Function] = set()
    for site in facts.sites if any(each.kind in _HOLDERS for each in facts.from_text) else ():
        copied = next((each for each in _holders(facts, site) if each in facts.from_text), None)
        if copied and site.function not in reported:
            reported.add(site.function)
            message = (
                f"{title(copied)} is stored as text, so LLVM 19 and 22 read a copy of its subprogram: export fails. "
                "Convert the file with `--layout llvm-22`, or keep it as `.mlir`"
            )
            severity = None if facts.release == 19 else Severity.WARNING
            yield facts.problem(site.operation, message, within=site.function, severity=severity)


def _holders(facts: Facts, site: Site) -> Iterator[Attribute]:
    """The attributes whose subprogram must be the very one of another attribute."""
    if site.placed and site.described and facts.subprogram_of(site.described.get("scope")):
        yield site.described
    if site.subprogram and site.placed and site.placed.chain[-1].kind != "di_subprogram":
        yield site.placed.chain[-1]
    if (
        site.subprogram
        and site.loop
        and any(facts.placer.place(each, None) for each in facts.loop_locations(site.loop))
    ):
        yield site.loop


def prefilter(_scan: "ColumnScan") -> None:
    """Nothing to keep: a file that stores one of the holders as text is always read whole."""
