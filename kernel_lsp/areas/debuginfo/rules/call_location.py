from collections.abc import Iterator
from typing import TYPE_CHECKING

from kernel_lsp.areas.debuginfo.facts import Facts, title
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.prefilter.scan import ColumnScan


@rule("debuginfo-call-location", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A call between two functions with debug info has no location.

    LLVM could not inline such a call, so it is refused: by MLIR's verifier at `unknown`, and by export at a bare name.

    ## Example

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, name = "f", subprogramFlags = Definition>
    llvm.func @f(%n: i32) {
      llvm.call @f(%n) : (i32) -> () loc(unknown)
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
      llvm.call @f(%n) : (i32) -> () loc("a.c":2:3)
      llvm.return
    } loc(fused<#f>["a.c":1:1])
    ```
    """
    calls = [
        site
        for site in facts.sites
        if site.placed is None and site.subprogram and "callee" in site.operation.attributes
    ]
    if not calls:
        return
    defined = {
        (each.module, each.name): each for each, subprogram in facts.subprograms.items() if subprogram and each.has_body
    }
    for site in calls:
        callee = defined.get((site.function.module, site.operation.attributes["callee"]))
        if callee and site.operation.name in ("llvm.call", "llvm.invoke"):
            message = (
                f"this call to {title(callee)} has no location, and both functions have debug info: LLVM refuses it"
            )
            yield facts.problem(site.operation, message, within=site.function)


def prefilter(scan: "ColumnScan") -> None:
    sites = scan.named("llvm.call", "llvm.invoke")
    calls = sites.where(~sites.is_placed & (sites.subprograms >= 0))
    scan.keep_operations(calls)
    scan.keep_operations(scan.possible_callees(calls))
