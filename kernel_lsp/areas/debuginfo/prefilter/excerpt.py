"""Runs the prefilters, and adds all that the rules need to check what was kept as they would in the whole file."""

import numpy as np

from kernel_lsp.areas.debuginfo.prefilter.placements import ODD
from kernel_lsp.areas.debuginfo.prefilter.scan import ColumnScan
from kernel_lsp.areas.rule import rule_modules
from kernel_lsp.frontends.mlir.bytecode_document import Excerpt
from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode
from kernel_lsp.frontends.mlir.column_reader import LOCATION_KINDS
from kernel_lsp.frontends.mlir.column_store import ABSENT, ColumnStore
from kernel_lsp.frontends.mlir.columns import Flags, Irregular, Numbers
from kernel_lsp.frontends.mlir.layouts import KIND_OF_CODE
from kernel_lsp.frontends.mlir.model import Attribute, reachable
from kernel_lsp.frontends.mlir.operation_attributes import CALLS, OF_INTEREST, property_numbers
from kernel_lsp.frontends.mlir.schema import LOCAL_SCOPES, SCHEMA
from kernel_lsp.frontends.mlir.wire import Malformed

_WITH_FAULTS = ("di_common_block", "di_generic_subrange", "di_module", "di_string_type")
"""Of the kinds that are always stored as text, those in which a rule may find a fault."""
_NOBODY = 1 << 62
_MOST_ROUNDS = 20


def excerpt_of(bytecode: Bytecode, store: ColumnStore) -> Excerpt | None:
    """None if the rules have to see the whole file."""
    modules, table = rule_modules("debuginfo"), bytecode.attributes
    if not all(hasattr(module, "prefilter") for module in modules):
        return None
    if store.are(store.texts, *KIND_OF_CODE).any() or any(map(_has_effects_outside, reachable([*table.from_text]))):
        return None
    try:
        scan = ColumnScan(bytecode, store)
        _keep_unusual(scan)
        for module in modules:
            module.prefilter(scan)
    except (Irregular, Malformed):
        return None
    scan.kept[ABSENT] = False
    if scan.kept.any():
        _keep_first_users(scan)
    owners = scan.owners[scan.kept_operations]
    scan.keep_operations(owners[owners >= 0])
    return Excerpt(scan.kept_operations, table.of_llvm[_needed(scan)[table.of_llvm]])


def _has_effects_outside(inner: Attribute) -> bool:
    """From inside a text entry, it affects the rest of the file in ways that no column shows."""
    return inner.kind in ("fused", *LOCAL_SCOPES.members) or "recId" in inner.fields or inner.is_reference


def _keep_unusual(scan: ColumnScan) -> None:
    """Keeps what the columns describe badly, so that no prefilter has to handle it."""
    store, operations = scan.store, scan.operations
    scan.keep(store.texts[store.are(store.texts, *_WITH_FAULTS)])
    scan.keep_operations(np.flatnonzero(~store.are(operations.locations, *LOCATION_KINDS)))
    scan.keep_operations(scan.sites.where(scan.sites.is_odd))
    for locations in scan.loop_locations:
        scan.keep_operations(scan.loops.where(scan.placements.outer[locations] == ODD))
    property_numbers(scan.bytecode, np.flatnonzero(operations.named(CALLS)))  # A damaged call is for the reader.
    # Up to version 4, a dictionary holds what later became properties.
    rows, values = store["dictionary"].items("values")
    is_telling = store.flags(store["dictionary"].where(rows[store.are(values, *SCHEMA)]))
    having = np.flatnonzero(operations.dictionaries != ABSENT)
    given = operations.dictionaries[having]
    unusual = having[is_telling[given] | ~store.are(given, "dictionary") | operations.named(OF_INTEREST)[having]]
    scan.keep_operations(unusual)
    scan.keep_operations(scan.intrinsics.where(np.isin(scan.intrinsics.functions, scan.owners[unusual])))


def _keep_first_users(scan: ColumnScan) -> None:
    """A fault counts only in what is exported, and its message names the first user: see `Facts.roots`."""
    store, count, kept = scan.store, len(scan.kept_operations), np.flatnonzero(scan.kept)
    sites, intrinsics, loops = scan.sites, scan.intrinsics, scan.loops
    is_exported = intrinsics.is_placed & store.are(intrinsics.described, "di_local_variable", "di_label")
    expressions = np.where(store.are(intrinsics["locationExpr"], "di_expression"), intrinsics["locationExpr"], ABSENT)
    uses = [
        (sites.positions, sites.locations),
        *((loops.positions, locations) for locations in scan.loop_locations),
        *((intrinsics.where(is_exported), each[is_exported]) for each in (intrinsics.described, expressions)),
    ]
    leads_there = store.graph.above(kept)
    users, used = map(np.concatenate, zip(*uses, strict=True))
    # Those that are kept anyway may use less than it seems, and must not hide a later user.
    rows = np.flatnonzero(leads_there.take(used) & ~scan.kept_operations.take(users))
    users, used = users.take(rows), used.take(rows)
    ranks = np.append(scan.functions, (scan.owners[users] + 1) * count + users)
    firsts = store.graph.least_above(np.append(scan.subprograms[scan.functions], used), ranks, _NOBODY)[kept]
    scan.keep_operations(firsts[firsts != _NOBODY] % count)
    for name, positions, indexes in scan.properties:
        if name == "dbg_exprs":
            scan.keep_operations(positions[leads_there[indexes]])


def _needed(scan: ColumnScan) -> Flags:
    """All that the kept attributes and operations lead to, and what their self-references stand for."""
    operations, is_kept = scan.operations, scan.kept_operations
    roots: Numbers = np.concatenate(
        [
            np.flatnonzero(scan.kept),
            operations.locations[is_kept],
            operations.dictionaries[is_kept],
            *(indexes[is_kept[positions]] for _, positions, indexes in scan.properties),
        ]
    )
    is_needed, references = np.zeros_like(scan.kept), scan.nodes.references
    for _ in range(_MOST_ROUNDS):
        if not len(roots):
            return is_needed
        is_needed |= scan.store.graph.below(roots)
        owners = scan.nodes.resolved(references[is_needed[references]])
        roots = owners[~is_needed[owners]]
    return np.ones_like(is_needed)
