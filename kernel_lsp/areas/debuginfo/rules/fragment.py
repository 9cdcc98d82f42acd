from collections.abc import Iterator
from typing import TYPE_CHECKING

from kernel_lsp.areas.debuginfo import expressions
from kernel_lsp.areas.debuginfo.facts import Facts, title
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.mlir.enumerations import FLAGS
from kernel_lsp.frontends.mlir.model import Attribute
from kernel_lsp.model.finding import Severity

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.prefilter.scan import ColumnScan
    from kernel_lsp.frontends.mlir.columns import Flags, Numbers


@rule("debuginfo-fragment", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A fragment lies outside its variable, or is all of it.

    `DW_OP_LLVM_fragment(OFFSET, SIZE)` counts bits. The variable's size is its type's, through typedefs and qualifiers.
    Export fails, and names no line.

    ## Example

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, name = "f", subprogramFlags = Definition>
    #int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32>
    #n = #llvm.di_local_variable<scope = #f, name = "n", arg = 1, type = #int>
    llvm.func @f(%n: i32) {
      llvm.intr.dbg.value #n #llvm.di_expression<[DW_OP_LLVM_fragment(32, 16)]> = %n : i32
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
      llvm.intr.dbg.value #n #llvm.di_expression<[DW_OP_LLVM_fragment(16, 16)]> = %n : i32
      llvm.return
    } loc(fused<#f>["a.c":1:1])
    ```
    """
    for site in facts.intrinsics:
        expression = site.attribute("locationExpr", "di_expression")
        if site.placed and site.described and (mistake := _mistake(facts, site.described, expression)):
            yield facts.problem(site.operation, mistake, within=site.function, see=site.described)
    for each in facts.used("di_global_variable_expression"):
        if (mistake := _mistake(facts, each.get("var"), each.get("expr"))) and each in facts.exported:
            yield facts.problem(each, mistake, field="expr")


def _mistake(facts: Facts, variable: Attribute, expression: Attribute | None) -> str | None:
    # The members of an anonymous union are artificial variables, and LLVM lets them be.
    if expression is None or not expression.fields or variable.get("flags", 0) & FLAGS.numbers["Artificial"]:
        return None
    fragment, whole = _fragment(expression), _size(facts, variable.get("type"))
    if not (whole and fragment) or expressions.mistake(expression):
        return None
    offset, size = fragment
    if offset + size > whole:
        return f"bits {offset} to {offset + size} lie outside {title(variable)}, which has {whole}: export fails"
    return f"the fragment is all {whole} bits of {title(variable)}: export fails. Drop it" if size == whole else None


def _fragment(expression: Attribute) -> list[int] | None:
    """Its offset and size."""
    fragments = [arguments for code, arguments in expressions.operations(expression) if code == expressions.FRAGMENT]
    return fragments[0] if fragments and len(fragments[0]) == 2 else None


def _size(facts: Facts, described: Attribute | None) -> int:
    while described and described.kind == "di_derived_type" and not described.get("sizeInBits"):
        described = described.get("baseType")
    return int(facts.resolved(described).get("sizeInBits", 0)) if described else 0


def prefilter(scan: "ColumnScan") -> None:
    sites, each = scan.intrinsics, scan.store["di_global_variable_expression"]
    scan.keep_operations(sites.where(_may_not_fit(scan, sites.described, sites["locationExpr"])))
    scan.keep(each.where(_may_not_fit(scan, each["var"], each["expr"])))


def _may_not_fit(scan: "ColumnScan", variables: "Numbers", given: "Numbers") -> "Flags":
    store = scan.store
    needed = scan.measured(given, "di_expression", _bits_needed)
    if not needed.any():
        return needed > 0
    types = scan.nodes.first_sized(store.get(variables, "type"))
    sizes = store.get(types, "sizeInBits", 0)
    return (sizes > 0) & (sizes < needed) | (needed > 0) & store.are(types, "di_string_type")


def _bits_needed(expression: Attribute) -> int:
    """A variable of this size or more holds the fragment, and is not filled by it. 0 without a fragment."""
    fragment = _fragment(expression)
    return fragment[1] + max(fragment[0], 1) if fragment else 0
