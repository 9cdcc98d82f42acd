from collections.abc import Iterator
from typing import TYPE_CHECKING

from kernel_lsp.areas.debuginfo.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.mlir.enumerations import FLAGS, TAGS
from kernel_lsp.model.finding import Severity

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.prefilter.scan import ColumnScan

_VARIABLE = TAGS.numbers["DW_TAG_variable"]
_ALLOWED = {
    "di_string_type": TAGS.of("string", "DW_TAG_", "_type"),
    "di_basic_type": TAGS.of("base unspecified string", "DW_TAG_", "_type"),
    "di_composite_type": TAGS.of("array class enumeration structure union", "DW_TAG_", "_type")
    | TAGS.of("variant variant_part namelist", "DW_TAG_"),
    "di_derived_type": TAGS.of("member typedef inheritance friend template_alias", "DW_TAG_")
    | TAGS.of(
        "pointer reference rvalue_reference ptr_to_member const volatile restrict atomic immutable LLVM_ptrauth set",
        "DW_TAG_",
        "_type",
    ),
    "di_imported_entity": TAGS.of("imported_module imported_declaration", "DW_TAG_"),
}


@rule("debuginfo-tag", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A type or an imported entity has a tag of another kind.

    Each attribute allows only some of DWARF's tags. Export fails, and names no line.

    ## Example

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #type = #llvm.di_derived_type<tag = DW_TAG_structure_type, name = "box">
    #unit = #llvm.di_compile_unit<id = distinct[9]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #size = #llvm.di_global_variable<scope = #unit, name = "size", file = #file, line = 1, type = #type>
    llvm.mlir.global @size() {dbg_exprs = [#llvm.di_global_variable_expression<var = #size, expr = <>>]} : i32
    ```

    ## Instead

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #type = #llvm.di_composite_type<tag = DW_TAG_structure_type, name = "box">
    #unit = #llvm.di_compile_unit<id = distinct[9]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #size = #llvm.di_global_variable<scope = #unit, name = "size", file = #file, line = 1, type = #type>
    llvm.mlir.global @size() {dbg_exprs = [#llvm.di_global_variable_expression<var = #size, expr = <>>]} : i32
    ```
    """
    for each in facts.used(*_ALLOWED):
        tag = each.get("tag", 0)
        if tag in _ALLOWED[each.kind] or each.is_reference or each not in facts.exported:
            continue
        if each.kind == "di_derived_type" and tag == _VARIABLE and each.get("flags", 0) & FLAGS.numbers["StaticMember"]:
            continue
        home = next((f". That tag is for a `{kind}`" for kind, tags in _ALLOWED.items() if tag in tags), "")
        what = f"cannot have the tag `{TAGS.spell(tag) or tag}`" if tag else "needs a tag"
        yield facts.problem(each, f"a `{each.kind}` {what}: export fails{home}", field="tag")


def prefilter(scan: "ColumnScan") -> None:
    for kind, tags in _ALLOWED.items():
        each = scan.store[kind]
        is_right = each.is_among("tag", tags) | scan.nodes.is_reference[each.indexes]
        if kind == "di_derived_type":
            is_right |= (each["tag"] == _VARIABLE) & (each.number("flags") & FLAGS.numbers["StaticMember"] > 0)
        scan.keep(each.where(~is_right))
