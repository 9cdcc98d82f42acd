from collections.abc import Iterator
from typing import TYPE_CHECKING

from kernel_lsp.areas.debuginfo.facts import Facts, is_definition, node_of, title
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.mlir.model import Attribute
from kernel_lsp.frontends.mlir.schema import LOCAL_SCOPES
from kernel_lsp.model.finding import Severity

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.prefilter.scan import ColumnScan

_RETAINABLE = ("di_local_variable", "di_label", "di_imported_entity")


@rule("debuginfo-scope", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A variable, block or location has a scope that cannot hold it.

    Local variables and lexical blocks need a subprogram or a block around them. Blocks and locations need a subprogram
    that is a `Definition`. A subprogram retains only its own local variables, labels and imported entities. Export
    fails, and names no line.

    ## Example

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, name = "f", subprogramFlags = Definition>
    #int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32>
    #n = #llvm.di_local_variable<scope = #file, name = "n", arg = 1, type = #int>
    llvm.func @f(%n: i32) {
      llvm.intr.dbg.value #n = %n : i32
      llvm.return
    } loc(fused<#f>["a.c":1:1])
    ```

    ## Instead

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, name = "f", subprogramFlags = Definition>
    #int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32>
    #n = #llvm.di_local_variable<scope = #f, name = "n", arg = 1, type = #int>
    llvm.func @f(%n: i32) {
      llvm.intr.dbg.value #n = %n : i32
      llvm.return
    } loc(fused<#f>["a.c":1:1])
    ```
    """
    suspects = (each for each in facts.used("di_subprogram") if not is_definition(each) or "recId" in each.fields)
    declarations = {each for each in suspects if _is_declaration(facts, each)}
    for each in facts.used("di_local_variable", "di_lexical_block", "di_lexical_block_file"):
        scope = each.get("scope")
        if scope.kind not in LOCAL_SCOPES.members and each in facts.exported:
            message = f"{title(each)} is scoped to {title(scope)}: export fails. It needs {LOCAL_SCOPES.title}"
            yield facts.problem(each, message, field="scope")
        elif each.kind != "di_local_variable" and scope in declarations and each in facts.exported:
            yield facts.problem(
                each, f"{title(each)} is in {title(scope)}, which is no `Definition`: export fails", field="scope"
            )
    for site, placed in facts.elsewhere if declarations else ():
        for scope in placed.chain:
            if scope is not site.subprogram and scope in declarations:
                message = (
                    f"{title(site.operation)} is located in {title(scope)}, which is no `Definition`: export fails"
                )
                yield facts.problem(site.operation, message, within=site.function, see=scope)
    for each in facts.used("di_subprogram"):
        for node in each.get("retainedNodes", ()):
            if not _may_retain(facts, each, node) and each in facts.exported:
                message = f"{title(each)} retains {title(node)}, which is not a local of its own: export fails"
                yield facts.problem(each, message, field="retainedNodes", see=node)


def _is_declaration(facts: Facts, scope: Attribute) -> bool:
    scope = facts.resolved(scope)
    return scope.kind == "di_subprogram" and not (is_definition(scope) or scope.is_reference)


def _may_retain(facts: Facts, subprogram: Attribute, node: Attribute) -> bool:
    if node.kind not in _RETAINABLE:
        return False
    owner = facts.subprogram_of(node.get("scope"))
    return owner is not None and bool(owner.is_reference or node_of(owner) == node_of(subprogram))


def prefilter(scan: "ColumnScan") -> None:
    store, nodes = scan.store, scan.nodes
    for kind in ("di_local_variable", "di_lexical_block", "di_lexical_block_file"):
        each = store[kind]
        scan.keep(each.where(~store.are(each["scope"], *LOCAL_SCOPES.members)))
        if kind != "di_local_variable":
            scopes = nodes.resolved(each["scope"])
            scan.keep(each.where(store.are(scopes, "di_subprogram") & ~nodes.is_definition[scopes]))
    each = store["di_subprogram"]
    rows, retained = each.items("retainedNodes")
    is_own = nodes.subprograms[store.get(retained, "scope")] == nodes.node_of(each.where(rows))
    scan.keep(each.where(rows[~(is_own & store.are(retained, *_RETAINABLE))]))
