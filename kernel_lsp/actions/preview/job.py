"""The preview itself. It runs in a worker, and compiles the user's code without ever running it."""

from collections.abc import Iterator

from kernel_lsp.actions.preview import compare, listing, specialize
from kernel_lsp.actions.preview.build import Build
from kernel_lsp.actions.preview.result import Offer, Preview, Refusal, Request
from kernel_lsp.actions.preview.statistics import Statistics, source_loops
from kernel_lsp.actions.preview.subject import Subject, find, listed
from kernel_lsp.actions.preview.values import Values, choose
from kernel_lsp.areas.jit.run import trace_of
from kernel_lsp.frontends.llvm_ir import native, optimizer
from kernel_lsp.frontends.llvm_ir.module import Module
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.text import SourceText, encode
from kernel_lsp.project.snapshot import Snapshot


def offer(snapshot: Snapshot, function: str) -> Offer | Refusal:
    build = Build(snapshot)
    if build.errors:
        return Refusal(tuple(build.errors))
    subject = find(build, function)
    values = choose(build, subject, Request(function))
    return Offer(subject.names[3], values.choices, values.missing)


def preview(snapshot: Snapshot, request: Request) -> Preview | Refusal:
    build = Build(snapshot)
    if build.errors:
        return Refusal(tuple(build.errors))
    unit, subject = build.unit, find(build, request.function)
    values = choose(build, subject, request)
    original = specialize.original(subject)
    symbol, loops = subject.function.name, source_loops(original)
    before, after = (Statistics(each, symbol, unit.is_own, loops) for each in optimized_pair(original, symbol, values))
    listings = None
    if request.listing == "assembly":
        listings = listing.assembly(before), listing.assembly(after)
    elif request.listing:
        listings = listing.ir(before, unit.files.text), listing.ir(after, unit.files.text)
    return Preview(
        subject.title,
        subject.function.name,
        unit.path,
        subject.module.triple,
        optimizer.processor_of(before.module.text),
        values.choices,
        tuple(_notes(build, subject, values, before, after)),
        before.counts,
        after.counts,
        compare.changes(before, after, unit.is_own),
        compare.line_counts(before, after),
        listings,
    )


def optimized_pair(original: Module, symbol: str, values: Values) -> tuple[Module, Module]:
    """Without the values, and with them."""

    def optimized(text: str) -> Module:
        try:
            return Module(SourceText(original.source.path, encode(optimizer.optimized(text))))
        except native.UnknownTarget:
            raise UserError(f"there is no optimizer for the target `{original.triple}`") from None
        except native.InvalidModule as error:
            raise UserError(f"LLVM rejects the function as it was prepared for the preview: {error}") from None

    before = optimized(original.text)
    if not values.choices:
        return before, before
    return before, optimized(specialize.specialized(original, symbol, values))


def _notes(build: Build, subject: Subject, values: Values, before: Statistics, after: Statistics) -> Iterator[str]:
    if values.missing:
        yield f"No value is known for {listed(list(values.missing))}, which Proteus would fix too."
    elif not values.choices:
        yield "No parameter is annotated or given a value, so both sides are the same."
    if problem := trace_of(build.unit)[1]:
        yield f"The trace {problem}."
    if subject.target is None:
        yield "The function is not annotated yet."
    if _is_undefined(after) and not _is_undefined(before):
        yield "With these values every run has undefined behaviour, such as a division by zero, so the code is gone."
    elif "poison" in _results(after) and "poison" not in _results(before):
        yield "With these values the result is undefined, as after a division by zero."
    if "dbg" not in subject.function.signature.metadata:
        yield "The function has no debug info, so no change is tied to a line."
    if build.unit.snapshot.command.optimization == "0":
        yield "The compile command has -O0, where clang marks functions as not to be optimized; this assumes -O3."


def _is_undefined(statistics: Statistics) -> bool:
    return statistics.functions[0].instructions[0].opcode == "unreachable"


def _results(statistics: Statistics) -> set[str]:
    return {
        value.text for each in statistics.functions[0].instructions if each.opcode == "ret" for value in each.operands
    }
