"""Runs the sifters, and adds to what they keep all that the rules need to judge it as they would in the whole file."""

from collections.abc import Iterable

import numpy as np

from kernel_lsp.areas.debuginfo.sieve import Sifter
from kernel_lsp.areas.debuginfo.sieve.placements import ODD
from kernel_lsp.areas.debuginfo.sieve.sieve import Sieve
from kernel_lsp.frontends.mlir.bytecode_document import Excerpt
from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode
from kernel_lsp.frontends.mlir.columns import Flags, Irregular, Numbers
from kernel_lsp.frontends.mlir.layouts import KIND_OF_CODE
from kernel_lsp.frontends.mlir.model import Attribute, reachable
from kernel_lsp.frontends.mlir.operation_attributes import CALLS, OF_INTEREST, property_numbers
from kernel_lsp.frontends.mlir.schema import LOCAL_SCOPES, SCHEMA
from kernel_lsp.frontends.mlir.sheet_reader import LOCATION_KINDS
from kernel_lsp.frontends.mlir.sheets import ABSENT, Sheets
from kernel_lsp.frontends.mlir.wire import Malformed

_WITH_FAULTS = ("di_common_block", "di_generic_subrange", "di_module", "di_string_type")
"""Of the kinds that are always stored as text, those in which a rule may find a fault."""
_NOBODY = 1 << 62
_MOST_ROUNDS = 20


def excerpt_of(bytecode: Bytecode, sheets: Sheets, sifters: Iterable[Sifter]) -> Excerpt | None:
    """None if the rules have to see the whole file."""
    table = bytecode.attributes
    if sheets.are(sheets.texts, *KIND_OF_CODE).any() or any(map(_reaches_far, reachable([*table.from_text]))):
        return None
    try:
        sieve = Sieve(bytecode, sheets)
        for sift in (_keep_unusual, *sifters):
            sift(sieve)
    except (Irregular, Malformed):
        return None
    sieve.kept[ABSENT] = False
    if sieve.kept.any():
        _keep_first_users(sieve)
    owners = sieve.owners[sieve.kept_operations]
    sieve.keep_operations(owners[owners >= 0])
    return Excerpt(sieve.kept_operations, table.of_llvm[_needed(sieve)[table.of_llvm]])


def _reaches_far(inner: Attribute) -> bool:
    """Inside a text entry, it would bear on the rest of the file in ways that no sheet shows."""
    return inner.kind in ("fused", *LOCAL_SCOPES.members) or "recId" in inner.fields or inner.is_reference


def _keep_unusual(sieve: Sieve) -> None:
    """No sifter has to think of these."""
    sheets, operations = sieve.sheets, sieve.operations
    sieve.keep(sheets.texts[sheets.are(sheets.texts, *_WITH_FAULTS)])
    sieve.keep_operations(np.flatnonzero(~sheets.are(operations.locations, *LOCATION_KINDS)))
    sieve.keep_operations(sieve.sites.where(sieve.sites.is_odd))
    for locations in sieve.loop_locations:
        sieve.keep_operations(sieve.loops.where(sieve.placements.outer[locations] == ODD))
    property_numbers(sieve.bytecode, np.flatnonzero(operations.named(CALLS)))  # A damaged call is for the reader.
    # Up to version 4, a dictionary holds what later became properties.
    rows, values = sheets["dictionary"].items("values")
    is_telling = sheets.flags(sheets["dictionary"].where(rows[sheets.are(values, *SCHEMA)]))
    having = np.flatnonzero(operations.dictionaries != ABSENT)
    given = operations.dictionaries[having]
    unusual = having[is_telling[given] | ~sheets.are(given, "dictionary") | operations.named(OF_INTEREST)[having]]
    sieve.keep_operations(unusual)
    sieve.keep_operations(sieve.intrinsics.where(np.isin(sieve.intrinsics.functions, sieve.owners[unusual])))


def _keep_first_users(sieve: Sieve) -> None:
    """A fault counts only in what is exported, and its message names the first user: see `Facts.roots`."""
    sheets, count, kept = sieve.sheets, len(sieve.kept_operations), np.flatnonzero(sieve.kept)
    sites, intrinsics, loops = sieve.sites, sieve.intrinsics, sieve.loops
    is_exported = intrinsics.is_placed & sheets.are(intrinsics.described, "di_local_variable", "di_label")
    expressions = np.where(sheets.are(intrinsics["locationExpr"], "di_expression"), intrinsics["locationExpr"], ABSENT)
    uses = [
        (sites.positions, sites.locations),
        *((loops.positions, locations) for locations in sieve.loop_locations),
        *((intrinsics.where(is_exported), each[is_exported]) for each in (intrinsics.described, expressions)),
    ]
    leads_there = sheets.graph.above(kept)
    users, used = map(np.concatenate, zip(*uses, strict=True))
    # Those that are kept anyway may use less than it seems, and must not hide a later user.
    rows = np.flatnonzero(leads_there.take(used) & ~sieve.kept_operations.take(users))
    users, used = users.take(rows), used.take(rows)
    ranks = np.append(sieve.functions, (sieve.owners[users] + 1) * count + users)
    firsts = sheets.graph.least_above(np.append(sieve.subprograms[sieve.functions], used), ranks, _NOBODY)[kept]
    sieve.keep_operations(firsts[firsts != _NOBODY] % count)
    for name, positions, indexes in sieve.properties:
        if name == "dbg_exprs":
            sieve.keep_operations(positions[leads_there[indexes]])


def _needed(sieve: Sieve) -> Flags:
    """All that the kept attributes and operations lead to, and what their self-references stand for."""
    operations, is_kept = sieve.operations, sieve.kept_operations
    roots: Numbers = np.concatenate(
        [
            np.flatnonzero(sieve.kept),
            operations.locations[is_kept],
            operations.dictionaries[is_kept],
            *(indexes[is_kept[positions]] for _, positions, indexes in sieve.properties),
        ]
    )
    is_needed, references = np.zeros_like(sieve.kept), sieve.nodes.references
    for _ in range(_MOST_ROUNDS):
        if not len(roots):
            return is_needed
        is_needed |= sieve.sheets.graph.below(roots)
        owners = sieve.nodes.resolved(references[is_needed[references]])
        roots = owners[~is_needed[owners]]
    return np.ones_like(is_needed)
