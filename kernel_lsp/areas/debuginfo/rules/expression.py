from collections.abc import Iterator
from typing import TYPE_CHECKING

from kernel_lsp.areas.debuginfo import expressions
from kernel_lsp.areas.debuginfo.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.mlir.model import Attribute
from kernel_lsp.model.finding import Severity

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.prefilter.scan import ColumnScan


@rule("debuginfo-expression", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A location expression is malformed.

    LLVM allows only some of DWARF's operations, each with its number of arguments. A fragment comes last, only a
    fragment may follow `DW_OP_stack_value`, and an entry value is for machine code only. Export fails, and names no
    line.

    ## Example

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, name = "f", subprogramFlags = Definition>
    #int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32>
    #n = #llvm.di_local_variable<scope = #f, name = "n", arg = 1, type = #int>
    llvm.func @f(%n: i32) {
      llvm.intr.dbg.value #n #llvm.di_expression<[DW_OP_stack_value, DW_OP_plus_uconst(1)]> = %n : i32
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
      llvm.intr.dbg.value #n #llvm.di_expression<[DW_OP_plus_uconst(1), DW_OP_stack_value]> = %n : i32
      llvm.return
    } loc(fused<#f>["a.c":1:1])
    ```
    """
    for each in facts.used("di_expression"):
        if (mistake := expressions.mistake(each)) and each in facts.exported:
            yield facts.problem(each, f"{mistake}: export fails")
    for site in facts.intrinsics:
        expression = site.attribute("locationExpr", "di_expression")
        if site.placed and expression and expression.fields and _has_entry_value(expression):
            message = "an entry value is only for machine code, or a `swiftasync` argument: export fails"
            yield facts.problem(site.operation, message, within=site.function)


def _has_entry_value(expression: Attribute) -> bool:
    codes = [code for code, _ in expressions.operations(expression)]
    return expressions.ENTRY_VALUE in codes[:2] and not expressions.mistake(expression)


def prefilter(scan: "ColumnScan") -> None:
    each, sites = scan.store["di_expression"], scan.intrinsics
    scan.keep(each.where(scan.judged(each.indexes, "di_expression", expressions.mistake)))
    scan.keep_operations(sites.where(scan.judged(sites["locationExpr"], "di_expression", _has_entry_value)))
