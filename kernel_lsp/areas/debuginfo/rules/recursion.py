from collections.abc import Iterator
from typing import TYPE_CHECKING

from kernel_lsp.areas.debuginfo.facts import RECURSIVE, Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.mlir.model import Attribute
from kernel_lsp.model.finding import Severity

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.prefilter.scan import ColumnScan


@rule("debuginfo-recursion", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A self-reference has nothing around it to refer to.

    `isRecSelf = true` stands for the enclosing type or subprogram with the same `recId`. Export fails without one, and
    names no line.

    ## Example

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #self = #llvm.di_composite_type<recId = distinct[0]<>, isRecSelf = true>
    #next = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #self>
    #type = #llvm.di_composite_type<tag = DW_TAG_structure_type, name = "list", elements = #next>
    #unit = #llvm.di_compile_unit<id = distinct[9]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #size = #llvm.di_global_variable<scope = #unit, name = "size", file = #file, line = 1, type = #type>
    llvm.mlir.global @size() {dbg_exprs = [#llvm.di_global_variable_expression<var = #size, expr = <>>]} : i32
    ```

    ## Instead

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #self = #llvm.di_composite_type<recId = distinct[0]<>, isRecSelf = true>
    #next = #llvm.di_derived_type<tag = DW_TAG_pointer_type, baseType = #self>
    #type = #llvm.di_composite_type<recId = distinct[0]<>, tag = DW_TAG_structure_type, name = "list", elements = #next>
    #unit = #llvm.di_compile_unit<id = distinct[9]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #size = #llvm.di_global_variable<scope = #unit, name = "size", file = #file, line = 1, type = #type>
    llvm.mlir.global @size() {dbg_exprs = [#llvm.di_global_variable_expression<var = #size, expr = <>>]} : i32
    ```
    """
    recursive = facts.used(*RECURSIVE)
    if facts.is_excerpt or not any(each.is_reference for each in recursive):
        return
    done: set[Attribute] = set()
    for root, _ in facts.roots():
        for dangling in _dangling(root, done) if root not in done else ():
            message = "this self-reference stands in no type or subprogram with its `recId`: export fails"
            yield facts.problem(dangling, message, field="recId")


def _dangling(root: Attribute, done: set[Attribute]) -> Iterator[Attribute]:
    """Export translates each attribute once, so only its first use counts."""
    enclosing: dict[Attribute, Attribute] = {}
    waiting = [(root, False)]
    while waiting:
        attribute, is_leaving = waiting.pop()
        name = attribute.get("recId")
        if is_leaving:
            del enclosing[name]
        elif attribute.is_reference:
            if name not in enclosing or enclosing[name].kind != attribute.kind:
                yield attribute
        elif attribute not in done and name not in enclosing:
            done.add(attribute)
            if name:
                enclosing[name] = attribute
                waiting.append((attribute, True))
            waiting += [(child, False) for child in reversed(attribute.children()) if child not in done]


def prefilter(scan: "ColumnScan") -> None:
    """What dangles depends on the order in which the whole file is exported, unless all that is used is closed."""
    store, is_open = scan.store, scan.nodes.find_open()
    held = store["fused"]["metadata"], store["array"].items("items").items, store["dictionary"].items("values").items
    if any(is_open[indexes].any() for indexes in (*held, *(indexes for _, _, indexes in scan.properties))):
        scan.give_up()
