from collections.abc import Iterator
from typing import TYPE_CHECKING

from kernel_lsp.areas.debuginfo.facts import Facts, is_definition, title
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.prefilter.scan import ColumnScan


@rule("debuginfo-compile-unit", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A subprogram and its compile unit do not go together.

    A `Definition` needs a `compileUnit`, a declaration must have none, and a unit needs a file with a name. `mlir-opt`
    accepts each of these; export fails, and names no line.

    ## Example

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #f = #llvm.di_subprogram<id = distinct[1]<>, name = "f", subprogramFlags = Definition>
    llvm.func @f(%n: i32) {
      llvm.return
    } loc(fused<#f>["a.c":1:1])
    ```

    ## Instead

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, name = "f", subprogramFlags = Definition>
    llvm.func @f(%n: i32) {
      llvm.return
    } loc(fused<#f>["a.c":1:1])
    ```
    """
    for each in facts.used("di_subprogram"):
        if is_definition(each) == ("compileUnit" in each.fields) or each not in facts.exported:
            continue
        if is_definition(each):
            yield facts.problem(
                each, f"{title(each)} is a `Definition` with no `compileUnit`: export fails. Give it one"
            )
        else:
            message = f"{title(each)} has a `compileUnit` and is no `Definition`: export fails. Make it one"
            yield facts.problem(each, message, field="compileUnit")
    for each in facts.used("di_compile_unit"):
        if each.get("file") and not each.get("file").get("name") and each in facts.exported:
            yield facts.problem(each, "the compile unit's file has an empty name: export fails", field="file")


def prefilter(scan: "ColumnScan") -> None:
    each, strings = scan.store["di_subprogram"], scan.bytecode.container.strings
    scan.keep(each.where(scan.nodes.is_definition[each.indexes] != each.has("compileUnit")))
    units = scan.store["di_compile_unit"]
    if len(units.indexes) and "" in strings:
        scan.keep(units.where(scan.store.get(units["file"], "name") == strings.index("")))
