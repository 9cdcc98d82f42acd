"""Reads a bytecode file for the rules: a small one whole, and of a large one what the prefilters keep."""

from collections import Counter

import numpy as np

from kernel_lsp.areas.area import Analysis
from kernel_lsp.areas.debuginfo.facts import Facts
from kernel_lsp.areas.debuginfo.prefilter.excerpt import excerpt_of
from kernel_lsp.areas.debuginfo.prefilter.nodes import is_reference
from kernel_lsp.areas.debuginfo.table import DebugInfoTable, Subprograms, summary_of
from kernel_lsp.areas.garbage_collection import take_as_old, without_collection
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.mlir.bytecode_document import read_document
from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode
from kernel_lsp.frontends.mlir.column_store import ColumnStore
from kernel_lsp.frontends.mlir.container import Container
from kernel_lsp.frontends.mlir.layouts import KIND_OF_CODE
from kernel_lsp.frontends.mlir.model import Attribute, reachable
from kernel_lsp.frontends.mlir.schema import SCHEMA
from kernel_lsp.frontends.mlir.stored_kernels import stored_kernels
from kernel_lsp.model.coverage import Coverage
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import printable
from kernel_lsp.project.disk import MEGABYTE


@without_collection()
def analyze_bytecode(unit: Unit) -> Analysis[Facts]:
    container = Container(unit.snapshot.data)
    bytecode = Bytecode(container)
    store = bytecode.store
    excerpt = excerpt_of(bytecode, store) if store else None
    document = read_document(bytecode, excerpt)
    facts = Facts(document, lambda subject, _field: Span.at_offset(unit.path, subject.at))
    facts.is_binary, facts.release, facts.from_text = True, container.release, document.from_text
    facts.is_excerpt = excerpt is not None
    summary = (_counts(bytecode, store), _subprograms(bytecode, store)) if store and excerpt else summary_of(facts)
    if len(container.data) > MEGABYTE:
        unit.state.leftover = facts, bytecode
        take_as_old()
    table = DebugInfoTable(printable(container.producer), container.version, bytecode.layout_name, *summary)
    kernels = tuple(Coverage(name, Span.at_offset(unit.path, at)) for name, at in stored_kernels(bytecode))
    return Analysis(facts, table, kernels=kernels)


def _counts(bytecode: Bytecode, store: ColumnStore) -> dict[str, int]:
    counts = Counter({kind: len(store[kind].indexes) for kind in KIND_OF_CODE if kind not in store.in_text})
    # What stands inside a text entry may be equal to a native one.
    both = np.concatenate([store.texts, *(store[kind].indexes for kind in store.in_text.intersection(KIND_OF_CODE))])
    objects = reachable([each for each in bytecode.decoded(both) if type(each) is Attribute])
    counts.update(each.kind for each in objects if each.kind in store.in_text and each.kind in SCHEMA)
    return dict(sorted((+counts).items()))


def _subprograms(bytecode: Bytecode, store: ColumnStore) -> Subprograms:
    each, strings = store["di_subprogram"], [*bytecode.container.strings, None]
    is_whole = ~is_reference(each)
    names, files = store.get(each["name"][is_whole], "text"), store.get(each["file"][is_whole], "name")
    return Subprograms(
        tuple(map(strings.__getitem__, names.tolist())),
        tuple(map(strings.__getitem__, files.tolist())),
        tuple(each.number("line")[is_whole].tolist()),
    )
