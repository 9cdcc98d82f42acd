from collections.abc import Iterator
from typing import TYPE_CHECKING

from kernel_lsp.areas.debuginfo.facts import BRANCHES, Facts, title
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.mlir.model import Attribute
from kernel_lsp.model.finding import Severity

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.prefilter.scan import ColumnScan

_VARIABLE = ("varInfo", "di_local_variable")
_NEEDS = {
    "llvm.intr.dbg.value": _VARIABLE,
    "llvm.intr.dbg.declare": _VARIABLE,
    "llvm.intr.dbg.label": ("label", "di_label"),
}


@rule("debuginfo-wrong-kind", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """An operation is given another kind of attribute than it takes.

    `dbg.value` and `dbg.declare` take a local variable, `dbg.label` a label, a branch a `loop_annotation`, and a global
    an array of `di_global_variable_expression`. MLIR does not read the file.

    ## Example

    ```mlir
    llvm.func @spin() {
      llvm.br ^head
    ^head:
      llvm.br ^head {loop_annotation = #llvm.loop_unroll<full = true>}
    }
    ```

    ## Instead

    ```mlir
    llvm.func @spin() {
      llvm.br ^head
    ^head:
      llvm.br ^head {loop_annotation = #llvm.loop_annotation<unroll = <full = true>>}
    }
    ```
    """
    for site in facts.intrinsics:
        if (needed := _NEEDS.get(site.operation.name)) and site.attribute(*needed) is None:
            yield facts.problem(site.operation, f"{title(site.operation)} needs a `{needed[1]}`", within=site.function)
    for site in facts.sites:
        if "loop_annotation" in site.operation.attributes and site.operation.name in BRANCHES and not site.loop:
            yield facts.problem(
                site.operation, "`loop_annotation` must be a `#llvm.loop_annotation`", within=site.function
            )
    # LLVM 19 has no `dbg_exprs`, and ignores it.
    for operation in facts.document.others if facts.release != 19 else ():
        given = operation.attributes.get("dbg_exprs") if operation.name == "llvm.mlir.global" else None
        items = given.get("items") if type(given) is Attribute else None
        if given is not None and (items is None or len(items) != len(facts.expressions_of(operation))):
            yield facts.problem(operation, "`dbg_exprs` must be an array of `di_global_variable_expression`")


def prefilter(scan: "ColumnScan") -> None:
    store = scan.store
    for operation, (name, kind) in _NEEDS.items():
        sites = scan.named(operation)
        scan.keep_operations(sites.where(~store.are(sites[name], kind)))
    scan.keep_operations(scan.loops.where(~store.are(scan.loops["loop_annotation"], "loop_annotation")))
    rows, items = store["array"].items("items")
    is_mixed = store.flags(store["array"].where(rows[~store.are(items, "di_global_variable_expression")]))
    for name, positions, indexes in scan.properties:
        if name == "dbg_exprs":
            scan.keep_operations(positions[is_mixed[indexes] | ~store.are(indexes, "array")])
