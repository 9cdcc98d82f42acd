"""The `llvm.loop` metadata that a loop annotation becomes, and what each entry means."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kernel_lsp.frontends.mlir.model import Attribute, Integer
from kernel_lsp.model import markdown


class Entry(NamedTuple):
    name: str
    operand: str = ""
    """As LLVM prints it: `i32 4`, `i1 true`."""


_LOOP = "llvm.loop."
# Where a field's entry is not named after it.
_ENTRY_OF_FIELD = {
    ("annotation", "mustProgress"): "llvm.loop.mustprogress",
    ("annotation", "isVectorized"): "llvm.loop.isvectorized",
    ("licm", "disable"): "llvm.licm.disable",
    ("licm", "versioningDisable"): "llvm.loop.licm_versioning.disable",
}
_WITH_TRUTH_VALUE = ("predicateEnable", "scalableEnable", "runtimeDisable")

# Without an operand or with a true one, then with a false one.
_MEANINGS = {
    "disable_nonforced": "only what is asked for here is done to the loop",
    "mustprogress": "the loop may be assumed to end, or to have an effect",
    "isvectorized": "already vectorized, so the vectorizer passes it by|not vectorized yet",
    "vectorize.enable": "vectorize, even where the cost model advises against it|do not vectorize",
    "vectorize.predicate.enable": "mask the last iterations in place of a scalar remainder|keep a scalar remainder",
    "vectorize.scalable.enable": "use scalable vectors|use vectors of a fixed width",
    "vectorize.width": "vectors of {} lanes",
    "interleave.count": "interleave {} iterations",
    "unroll.enable": "unroll, fully if the trip count is known",
    "unroll.disable": "do not unroll",
    "unroll.count": "unroll {} times",
    "unroll.full": "unroll fully, if the trip count is known",
    "unroll.runtime.disable": "do not unroll if the trip count is only known at run time",
    "unroll_and_jam.enable": "unroll, and fuse the copies of the inner loop",
    "unroll_and_jam.disable": "do not unroll and jam",
    "unroll_and_jam.count": "unroll {} times, and fuse the copies of the inner loop",
    "llvm.licm.disable": "do not hoist invariant code",
    "licm_versioning.disable": "do not clone the loop to hoist invariant code",
    "distribute.enable": "split the loop, so that parts can be vectorized|do not split the loop",
    "pipeline.disable": "no software pipelining|software pipelining is allowed",
    "pipeline.initiationinterval": "pipeline with an initiation interval of {} cycles",
    "peeled.count": "{} iterations have been peeled off",
    "unswitch.partial.disable": "no partial unswitching",
    "parallel_accesses": "the accesses in these groups do not depend on other iterations",
    "align": "align the loop's code to {} bytes",
}


def entries(annotation: Attribute) -> Iterator[Entry]:
    """Of a `loop_annotation`, or of one of its parts."""
    what = annotation.kind.removeprefix("loop_")
    for field, value in annotation.fields.items():
        words = re.sub("[A-Z]", lambda capital: "_" + capital[0].lower(), field)
        if what != "annotation" and not field.startswith("followup"):
            words = words.replace("_", ".")
        name = _ENTRY_OF_FIELD.get((what, field)) or _LOOP + (words if what == "annotation" else f"{what}.{words}")
        if isinstance(value, Integer):
            yield Entry(name, f"i32 {value.value}")
        elif isinstance(value, bool):
            yield from _switch(what, field, name, value)
        elif field.startswith("followup") or field == "parallelAccesses":
            yield Entry(name, "…")
        elif value.kind.startswith("loop_"):
            yield from entries(value)


def _switch(what: str, field: str, name: str, is_on: bool) -> Iterator[Entry]:
    enable = name.replace("disable", "enable")
    if field == "isVectorized":
        yield Entry(name, f"i32 {int(is_on)}")
    elif field == "disable" and what in ("vectorize", "distribute"):
        yield Entry(enable, f"i1 {str(not is_on).lower()}")
    elif field in _WITH_TRUTH_VALUE or what == "pipeline":
        yield Entry(name, f"i1 {str(is_on).lower()}")
    elif is_on:
        yield Entry(name)
    elif field == "disable" and what.startswith("unroll"):
        yield Entry(enable)


def _meaning(entry: Entry) -> str:
    if ".followup_" in entry.name:
        return f"metadata for a loop that this leaves behind: {entry.name.partition('followup_')[2].replace('_', ' ')}"
    value = entry.operand.rpartition(" ")[2]
    if value == "1" and entry.name.endswith(("width", "interleave.count", "unroll.count")):
        return f"1 turns `{entry.name.split('.')[2]}` off"
    readings = _MEANINGS.get(entry.name.removeprefix(_LOOP), "").split("|")
    return readings[-1 if value in ("false", "0") else 0].format(value)


def explained(found: list[Entry]) -> str:
    if not found:
        return "It adds nothing to the loop's `llvm.loop` metadata."
    rows = [
        [_meaning(entry), markdown.code(f'!{{!"{entry.name}"{", " if entry.operand else ""}{entry.operand}}}')]
        for entry in found
    ]
    return markdown.table(["Meaning", "`llvm.loop` metadata"], rows)
