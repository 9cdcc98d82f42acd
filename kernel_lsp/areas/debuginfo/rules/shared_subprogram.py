from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING

from kernel_lsp.areas.debuginfo.facts import Facts, is_definition, node_of, title
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.mlir.model import Function
from kernel_lsp.model.finding import Severity

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.prefilter.scan import ColumnScan


@rule("debuginfo-shared-subprogram", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """Two functions have one subprogram.

    This is what cloning a function leaves behind. Subprograms with the same `id` count as one. Export fails, and names
    no line.

    ## Example

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, name = "f", subprogramFlags = Definition>
    llvm.func @f(%n: i32) {
      llvm.return
    } loc(fused<#f>["a.c":1:1])
    llvm.func @g(%n: i32) {
      llvm.return
    } loc(fused<#f>["a.c":1:1])
    ```

    ## Instead

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, name = "f", subprogramFlags = Definition>
    #g = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, name = "g", subprogramFlags = Definition>
    llvm.func @f(%n: i32) {
      llvm.return
    } loc(fused<#f>["a.c":1:1])
    llvm.func @g(%n: i32) {
      llvm.return
    } loc(fused<#g>["a.c":1:1])
    ```
    """
    owners: dict[Hashable, Function] = {}
    for function, subprogram in facts.subprograms.items():
        if subprogram and function.has_body and is_definition(subprogram):
            first = owners.setdefault((function.module, node_of(subprogram)), function)
            if first is not function:
                message = (
                    f"{title(function)} has the subprogram of {title(first)}: export fails. "
                    "Give it one of its own, with a new `id`"
                )
                yield facts.problem(function, message, see=first)


def prefilter(scan: "ColumnScan") -> None:
    functions = scan.functions[scan.nodes.is_definition[scan.subprograms[scan.functions]]]
    scan.keep_operations(functions[scan.disagree(scan.nodes.node_of(scan.subprograms[functions]), functions)])
