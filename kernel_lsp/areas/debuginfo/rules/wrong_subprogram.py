from collections.abc import Iterator
from typing import TYPE_CHECKING

from kernel_lsp.areas.debuginfo.facts import Facts, Site, node_of, title
from kernel_lsp.areas.debuginfo.scopes import Placed
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.mlir.model import Attribute
from kernel_lsp.model.finding import Severity

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.prefilter.scan import ColumnScan


@rule("debuginfo-wrong-subprogram", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """An operation, a loop, a variable or a label belongs to another subprogram than the place where it stands.

    An operation's scope is that of its `fused<…>` location, or else its function's. Inlined code needs a `callsite(… at
    …)` whose outermost caller is in the function. A variable or label must be of the subprogram that its operation is
    located in. Export fails, and names no line.

    ## Example

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, name = "f", subprogramFlags = Definition>
    #g = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, name = "g", subprogramFlags = Definition>
    llvm.func @f(%n: i32) {
      %square = llvm.mul %n, %n : i32 loc(fused<#g>["a.c":9:3])
      llvm.return
    } loc(fused<#f>["a.c":1:1])
    ```

    ## Instead

    ```mlir
    #file = #llvm.di_file<"a.c" in ".">
    #unit = #llvm.di_compile_unit<id = distinct[0]<>, sourceLanguage = DW_LANG_C11, file = #file,
                                  isOptimized = true, emissionKind = Full>
    #f = #llvm.di_subprogram<id = distinct[1]<>, compileUnit = #unit, name = "f", subprogramFlags = Definition>
    #g = #llvm.di_subprogram<id = distinct[2]<>, compileUnit = #unit, name = "g", subprogramFlags = Definition>
    llvm.func @f(%n: i32) {
      %square = llvm.mul %n, %n : i32 loc(callsite(fused<#g>["a.c":9:3] at "a.c":2:3))
      llvm.return
    } loc(fused<#f>["a.c":1:1])
    ```
    """
    for site, placed in facts.elsewhere:
        if other := _foreign(facts, site, placed):
            # LLVM's verifier does not look at where a debug record is located.
            is_record = site.described is not None
            message = (
                f"{title(site.operation)} is located in {title(other)}, but stands in {title(site.function)}: "
                f"{'it describes nothing here' if is_record else 'export fails'}. "
                "Use this function's scope, or a `callsite` if the code was inlined"
            )
            severity = Severity.WARNING if is_record else None
            yield facts.problem(site.operation, message, within=site.function, see=other, severity=severity)
    for site, loop in facts.loops:
        # With no scope of its own, a loop's location is left out.
        located = (facts.placer.place(location, None) for location in facts.loop_locations(loop))
        if other := next(filter(None, (_foreign(facts, site, each) for each in located if each)), None):
            message = (
                f"this loop's start or end is located in {title(other)}, not in {title(site.function)}: export fails"
            )
            yield facts.problem(site.operation, message, within=site.function, see=loop)
    for site in facts.intrinsics:
        if site.placed and (described := site.described) and described.get("scope") is not site.placed.scope:
            own, here = facts.subprogram_of(described.get("scope")), facts.subprogram_of(site.placed.scope)
            if _differ(own, here):
                message = (
                    f"{title(described)} belongs to {title(own)}, but this is located in {title(here)}: "
                    "export fails. Give both one subprogram"
                )
                yield facts.problem(site.operation, message, within=site.function, see=described)


def _foreign(facts: Facts, site: Site, placed: Placed) -> Attribute | None:
    while placed.inlined_at:
        placed = placed.inlined_at
    outermost = facts.subprogram_of(placed.scope)
    return outermost if _differ(outermost, site.subprogram) else None


def _differ(one: Attribute | None, other: Attribute | None) -> bool:
    """A missing or unresolved subprogram is another rule's."""
    if one is other or one is None or other is None or one.is_reference or other.is_reference:
        return False
    return node_of(one) != node_of(other)


def prefilter(scan: "ColumnScan") -> None:
    store, differ = scan.store, scan.nodes.differ
    sites, loops, intrinsics = scan.sites, scan.loops, scan.intrinsics
    scan.keep_operations(sites.where(differ(sites.outer_scopes, sites.subprograms)))
    for locations in scan.loop_locations:
        scopes = scan.placements.own_outer_scopes(locations)
        scan.keep_operations(loops.where(differ(scopes, loops.subprograms)))
    scan.keep_operations(intrinsics.where(differ(store.get(intrinsics.described, "scope"), intrinsics.scopes)))
