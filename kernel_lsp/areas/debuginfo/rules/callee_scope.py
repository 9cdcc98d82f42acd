from collections.abc import Iterator
from typing import TYPE_CHECKING

from kernel_lsp.areas.debuginfo.facts import Facts, Site
from kernel_lsp.areas.debuginfo.scopes import source_line
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.mlir.model import Attribute
from kernel_lsp.model.finding import Severity

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.prefilter.scan import ColumnScan


@rule("debuginfo-callee-scope", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """Export drops the line of inlined code whose location has no scope.

    The callee of a `callsite` location does not take the function's subprogram: it needs a `fused<…>` of its own.
    Without one, the operation gets the line of the call. That happens to code that is inlined before debug
    info is added. Each function gets one finding.

    ## Example

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, name = "f", subprogramFlags = Definition>
    llvm.func @f() {
      llvm.return loc(callsite("a.c":9:3 at "a.c":2:3))
    } loc(fused<#f>["a.c":1:1])
    ```

    ## Instead

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, name = "f", subprogramFlags = Definition>
    #g = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, name = "g", subprogramFlags = Definition>
    llvm.func @f() {
      llvm.return loc(callsite(fused<#g>["a.c":9:3] at "a.c":2:3))
    } loc(fused<#f>["a.c":1:1])
    ```
    """
    told = set()
    for site in facts.sites:
        is_plain = not site.placed or site.placed.inlined_at or site.operation.location.kind != "callsite"
        if not is_plain and site.function not in told and (line := _lost_line(facts, site)):
            told.add(site.function)
            message = f"export puts this on the line of its call, not on {line}: the callee's location has no scope"
            yield facts.problem(site.operation, message, within=site.function)


def _lost_line(facts: Facts, site: Site) -> str | None:
    callee: Attribute = site.operation.location.get("callee")
    return source_line(callee) if facts.placer.place(callee, site.subprogram) else None


def prefilter(scan: "ColumnScan") -> None:
    sites = scan.sites
    scan.keep_operations(sites.where(scan.store.are(sites.locations, "callsite") & sites.is_placed & ~sites.is_inlined))
