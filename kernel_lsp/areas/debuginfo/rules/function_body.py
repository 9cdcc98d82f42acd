from collections.abc import Iterator
from typing import TYPE_CHECKING

from kernel_lsp.areas.debuginfo.facts import Facts, is_definition, title
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.prefilter.scan import ColumnScan


@rule("debuginfo-function-body", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A function's subprogram says otherwise than the function whether there is a body.

    A function with a body needs a `Definition`, and one without must not have one. Export fails, and names no line.

    ## Example

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, name = "f", subprogramFlags = Definition>
    llvm.func @f(i32) loc(fused<#f>["a.c":1:1])
    ```

    ## Instead

    ```mlir
    #f = #llvm.di_subprogram<name = "f">
    llvm.func @f(i32) loc(fused<#f>["a.c":1:1])
    ```
    """
    for function, subprogram in facts.subprograms.items():
        if subprogram is None or subprogram.is_reference or function.has_body == is_definition(subprogram):
            continue
        what = "has a body, and its subprogram is no" if function.has_body else "has no body, and its subprogram is a"
        way_out = "Add that flag and a `compileUnit`" if function.has_body else "Drop that flag and the `compileUnit`"
        yield facts.problem(function, f"{title(function)} {what} `Definition`: export fails. {way_out}", see=subprogram)


def prefilter(scan: "ColumnScan") -> None:
    functions, subprograms = scan.functions, scan.subprograms[scan.functions]
    is_wrong = scan.operations.has_body[functions] != scan.nodes.is_definition[subprograms]
    scan.keep_operations(functions[is_wrong & (subprograms >= 0)])
