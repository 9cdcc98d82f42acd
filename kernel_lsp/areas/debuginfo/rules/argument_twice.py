from collections.abc import Hashable, Iterator
from typing import TYPE_CHECKING

from kernel_lsp.areas.debuginfo.facts import Facts, title
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.mlir.model import Attribute
from kernel_lsp.model.finding import Severity

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.prefilter.scan import ColumnScan


@rule("debuginfo-argument-twice", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """Two variables of a function claim the same argument.

    `arg` counts from 1, and each number has one variable. Inlined code does not count. Export fails, and names no line.

    ## Example

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, name = "f", subprogramFlags = Definition>
    #int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32>
    #n = #llvm.di_local_variable<scope = #f, name = "n", arg = 1, type = #int>
    #m = #llvm.di_local_variable<scope = #f, name = "m", arg = 1, type = #int>
    llvm.func @f(%n: i32) {
      llvm.intr.dbg.value #n = %n : i32
      llvm.intr.dbg.value #m = %n : i32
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
    #m = #llvm.di_local_variable<scope = #f, name = "m", type = #int>
    llvm.func @f(%n: i32) {
      llvm.intr.dbg.value #n = %n : i32
      llvm.intr.dbg.value #m = %n : i32
      llvm.return
    } loc(fused<#f>["a.c":1:1])
    ```
    """
    claims: dict[int, Attribute] = {}
    function = None
    for site in facts.intrinsics:
        variable = site.described
        if site.function is not function:
            claims, function = {}, site.function
        if site.subprogram and site.placed and not site.placed.inlined_at and variable and variable.get("arg"):
            first = claims.setdefault(variable.get("arg"), variable)
            if first is not variable and _node(facts, first) != _node(facts, variable):
                message = (
                    f"{title(variable)} and {title(first)} are both argument {variable.get('arg')} of "
                    f"{title(site.function)}: export fails"
                )
                yield facts.problem(variable, message, field="arg", within=site.function, see=first)


def _node(facts: Facts, variable: Attribute) -> Hashable:
    """Variables that differ only in how a recursive scope or type is unrolled become one."""
    parts = {name: facts.resolved(part) if type(part) is Attribute else part for name, part in variable.fields.items()}
    return tuple(
        (name, part.get("id") or part.get("recId") or part) if type(part) is Attribute else (name, part)
        for name, part in parts.items()
    )


def prefilter(scan: "ColumnScan") -> None:
    sites = scan.intrinsics
    numbers = scan.store.get(sites.described, "arg", 0)
    claims = (numbers > 0) & ~sites.is_inlined
    places = (sites.functions << 20 | numbers % 2**20)[claims]
    scan.keep_operations(sites.where(claims)[scan.disagree(places, sites.described[claims])])
