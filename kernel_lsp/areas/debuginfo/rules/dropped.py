from collections.abc import Iterator
from typing import TYPE_CHECKING

from kernel_lsp.areas.debuginfo.facts import Facts, title
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.prefilter.scan import ColumnScan


@rule("debuginfo-dropped", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """Export drops a debug intrinsic without a word.

    It needs a location with a line and a scope. `unknown` and a bare name have no line; the scope comes from a
    `fused<…>` location or from the function's subprogram. A file with no locations at all gets one note instead.

    ## Example

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, name = "f", subprogramFlags = Definition>
    #int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32>
    #n = #llvm.di_local_variable<scope = #f, name = "n", arg = 1, type = #int>
    llvm.func @f(%n: i32) {
      llvm.intr.dbg.value #n = %n : i32 loc(unknown)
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
      llvm.intr.dbg.value #n = %n : i32 loc("a.c":2:3)
      llvm.return
    } loc(fused<#f>["a.c":1:1])
    ```
    """
    for site in () if facts.lacks_locations else facts.intrinsics:
        if site.placed is None and site.described:
            has_line = facts.placer.place(site.operation.location, site.described) is not None
            reason = f"{title(site.function)} has no subprogram" if has_line else "it has no location"
            message = f"export drops this use of {title(site.described)}: {reason}"
            yield facts.problem(site.operation, message, within=site.function)


def prefilter(scan: "ColumnScan") -> None:
    scan.keep_operations(scan.intrinsics.where(~scan.intrinsics.is_placed))
