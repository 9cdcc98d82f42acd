from collections.abc import Iterator
from typing import TYPE_CHECKING

from kernel_lsp.areas.debuginfo.facts import Facts, title
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.mlir.enumerations import FLAGS, TAGS
from kernel_lsp.frontends.mlir.model import Attribute, Integer
from kernel_lsp.frontends.mlir.schema import TYPES
from kernel_lsp.model.finding import Severity

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.prefilter.scan import ColumnScan

_Mistakes = Iterator[tuple[str, str]]
_ARRAY, _POINTER_TO_MEMBER = TAGS.numbers["DW_TAG_array_type"], TAGS.numbers["DW_TAG_ptr_to_member_type"]
_POINTERS = TAGS.of("pointer reference rvalue_reference", "DW_TAG_", "_type")
_OF_ARRAYS = ("dataLocation", "associated", "allocated", "rank")
_REFERENCES = FLAGS.numbers["LValueReference"] | FLAGS.numbers["RValueReference"]


@rule("debuginfo-field", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """An attribute has a field that LLVM does not allow there, or lacks one that it needs.

    For example: an array with no `baseType`, a subrange with both a `count` and an `upperBound`, an address space on
    what is no pointer, a subprogram with a `line` and no `file`. Export fails, and names no line.

    ## Example

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32>
    #type = #llvm.di_composite_type<tag = DW_TAG_array_type, sizeInBits = 128>
    #unit = #llvm.di_compile_unit<id = distinct[9]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #size = #llvm.di_global_variable<scope = #unit, name = "size", file = #file, line = 1, type = #type>
    llvm.mlir.global @size() {dbg_exprs = [#llvm.di_global_variable_expression<var = #size, expr = <>>]} : i32
    ```

    ## Instead

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #int = #llvm.di_basic_type<tag = DW_TAG_base_type, name = "int", sizeInBits = 32>
    #type = #llvm.di_composite_type<tag = DW_TAG_array_type, baseType = #int, sizeInBits = 128>
    #unit = #llvm.di_compile_unit<id = distinct[9]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #size = #llvm.di_global_variable<scope = #unit, name = "size", file = #file, line = 1, type = #type>
    llvm.mlir.global @size() {dbg_exprs = [#llvm.di_global_variable_expression<var = #size, expr = <>>]} : i32
    ```
    """
    for kind, mistakes in _CHECKS.items():
        for each in facts.used(kind):
            for field, mistake in mistakes(each):
                if each in facts.exported:
                    yield facts.problem(each, f"{mistake}: export fails", field=field)


def _subprogram(each: Attribute) -> _Mistakes:
    if each.get("line") and not each.get("file"):
        yield "line", f"{title(each)} has a `line` and no `file`"


def _local_variable(each: Attribute) -> _Mistakes:
    if each.get("type") and each.get("type").kind == "di_subroutine_type":
        yield "type", f"{title(each)} has a function's type, and not that of a pointer to one"


def _global_variable(each: Attribute) -> _Mistakes:
    if each.get("isDefined") and each.get("type").kind == "di_null_type":
        yield "type", f"{title(each)} is defined, and has no type"


def _lexical_block(each: Attribute) -> _Mistakes:
    if each.get("column") and not each.get("line"):
        yield "column", "a block has a `column` and no `line`"


def _module(each: Attribute) -> _Mistakes:
    if not each.get("name"):
        yield "name", "a module needs a `name`"


def _derived_type(each: Attribute) -> _Mistakes:
    if "dwarfAddressSpace" in each.fields and each.get("tag") not in _POINTERS:
        yield "dwarfAddressSpace", "only a pointer or a reference has a `dwarfAddressSpace`"
    extra = each.get("extraData")
    if each.get("tag") == _POINTER_TO_MEMBER and type(extra) is Attribute and extra.kind not in TYPES.members:
        yield "extraData", "the `extraData` of a pointer to a member must be the class"


def _composite_type(each: Attribute) -> _Mistakes:
    is_array, flags, elements = each.get("tag") == _ARRAY, each.get("flags", 0), each.get("elements", ())
    if is_array and (not each.get("baseType") or each.get("baseType").kind == "di_null_type"):
        yield "tag", "an array needs a `baseType`"
    for name in _OF_ARRAYS:
        if name in each.fields and not is_array:
            yield name, f"only an array may have `{name}`"
    if flags & _REFERENCES == _REFERENCES or flags & FLAGS.numbers["ReservedBit4"]:
        yield "flags", "these flags contradict each other, or are reserved"
    if flags & FLAGS.numbers["Vector"] and [element.kind for element in elements] != ["di_subrange"]:
        yield "flags", "a vector needs one subrange as its `elements`"
    if any(element.kind == "di_null_type" for element in elements):
        yield "elements", "`elements` must not hold a `di_null_type`"


def _subrange(each: Attribute) -> _Mistakes:
    count = each.get("count")
    if count is not None and "upperBound" in each.fields:
        yield "upperBound", "a subrange has a `count` or an `upperBound`, not both"
    elif each.kind == "di_generic_subrange" and count is None and "upperBound" not in each.fields:
        yield "count", "a generic subrange needs a `count` or an `upperBound`"
    elif isinstance(count, Integer) and count.value < -1:
        yield "count", f"a subrange cannot have the `count` {count.value}"


_CHECKS = {
    "di_subprogram": _subprogram,
    "di_local_variable": _local_variable,
    "di_global_variable": _global_variable,
    "di_lexical_block": _lexical_block,
    "di_module": _module,
    "di_derived_type": _derived_type,
    "di_composite_type": _composite_type,
    "di_subrange": _subrange,
    "di_generic_subrange": _subrange,
}


def prefilter(scan: "ColumnScan") -> None:
    store = scan.store
    each = store["di_subprogram"]
    scan.keep(each.where(each.has("line") & ~each.has("file")))
    each = store["di_local_variable"]
    scan.keep(each.where(store.are(each["type"], "di_subroutine_type")))
    each = store["di_global_variable"]
    scan.keep(each.where(each.has("isDefined") & store.are(each["type"], "di_null_type")))
    each = store["di_lexical_block"]
    scan.keep(each.where(each.has("column") & ~each.has("line")))
    each = store["di_derived_type"]
    scan.keep(each.where(each.has("dwarfAddressSpace") & ~each.is_among("tag", _POINTERS)))
    is_of_a_class = store.are(each["extraData"], "absent", *TYPES.members)
    scan.keep(each.where((each["tag"] == _POINTER_TO_MEMBER) & ~is_of_a_class))
    each = store["di_subrange"]
    scan.keep(each.where(scan.judged(each.indexes, "di_subrange", lambda subrange: any(_subrange(subrange)))))
    _prefilter_composite_types(scan)


def _prefilter_composite_types(scan: "ColumnScan") -> None:
    store, each = scan.store, scan.store["di_composite_type"]
    is_array, flags, (rows, elements) = each["tag"] == _ARRAY, each.number("flags"), each.items("elements")
    scan.keep(each.where(is_array & store.are(each["baseType"], "absent", "di_null_type")))
    for name in _OF_ARRAYS:
        scan.keep(each.where(each.has(name) & ~is_array))
    scan.keep(each.where((flags & _REFERENCES == _REFERENCES) | (flags & FLAGS.numbers["ReservedBit4"] > 0)))
    is_vector = flags & FLAGS.numbers["Vector"] > 0
    scan.keep(each.where(is_vector & (each.lengths("elements") != 1)))
    is_wrong = store.are(elements, "di_null_type") | is_vector[rows] & ~store.are(elements, "di_subrange")
    scan.keep(each.where(rows[is_wrong]))
