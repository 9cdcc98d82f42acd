"""The specializations of one file, as `inspect`, manifests and editors show them."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, ClassVar

from kernel_lsp.areas.jit import explain
from kernel_lsp.areas.jit.layout import Role
from kernel_lsp.areas.jit.sites import Declaration
from kernel_lsp.areas.jit.targets import Closure, Request, Target
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.frontends.proteus_trace import Run
from kernel_lsp.model.features import Hover, InlayHint, Lens, Symbol, SymbolKind
from kernel_lsp.model.report import Certainty, Table
from kernel_lsp.model.span import Span
from kernel_lsp.project.proteus import Plugin

_MOST_INSTANCES_SHOWN = 5
_DOUBTS = {
    Certainty.RECOVERED: "*Recovered from a file that does not compile as it stands.*",
    Certainty.GUESSED: "*Guessed: this holds with a macro or a header that nothing in the project gives.*",
}
_BUILD_NOTES = {
    Plugin.ABSENT: "*This file's compile command does not load Proteus's pass, so none of this happens in that build.*",
    Plugin.ANNOTATES_ALL: "*The build has `-force-proteus-jit-annotate-all`, which overrides the annotations.*",
}


@dataclass(frozen=True)
class JitTable(Table):
    OWNERS: ClassVar = {"targets": attrgetter("declaration.span"), "closures": attrgetter("declaration.span")}

    path: str
    targets: tuple[Target, ...]
    closures: tuple[Closure, ...] = ()
    certainty: Certainty = Certainty.EXACT
    triple: str = ""
    cxx_library: str = ""
    is_early: bool = False
    plugin: Plugin = Plugin.UNKNOWN
    runs: Mapping[str, Run] = field(default_factory=dict)

    @property
    def specializations(self) -> list[Target]:
        compiled = (target for target in self.targets if target.is_compiled_at_run_time)
        return sorted(compiled, key=lambda target: (target.declaration.span.sort_key, target.side, target.symbol))

    def inspect(self) -> dict[str, Any]:
        return {"specializations": [self._inspect(target) for target in self.specializations]}

    def _inspect(self, target: Target) -> dict[str, Any]:
        declaration = target.declaration
        row = {**_entry(target), "name": declaration.name, "signature": target.signature, "line": declaration.span.line}
        row |= {"side": target.side.value, "kernel": target.is_kernel, "certainty": self.certainty.value}
        if declaration.span.path != self.path:
            row["header"] = declaration.span.path
        if target.stub:
            row["stub"] = target.stub
        if (run := self.runs.get(target.symbol or "")) and run.ranks:
            row["trace"] = {"specializations": run.specializations, "launches": run.launches, "ranks": run.ranks}
        if declaration.is_lambda:
            calls = (
                call for closure in self.closures if closure.declaration == declaration for call in closure.captures
            )
            types = {call.name: int(call.type or 0) for call in calls}
            row["captures"] = [{"name": name, "type": kind} for name, kind in types.items()]
        return row

    def describe(self) -> Iterator[str]:
        note = "" if self.certainty is Certainty.EXACT else f", {self.certainty}"
        for target in self.specializations:
            declaration, layout = target.declaration, target.layout
            where = f"line {declaration.span.line}, {explain.where_it_runs(target)}{note}"
            yield f"{declaration.name} ({where}): {target.symbol}"
            for constant in target.constants:
                slot = layout.slot(constant.arg + 1)
                what = layout.describe(slot) if slot else "no such argument"
                yield f"  index {constant.arg + 1}: {what} as {explain.constant_in_words(constant, layout)}"
        for closure in self.closures:
            for call in closure.captures:
                yield f"capture `{call.name}` (line {call.span.line}) as {call.type.name if call.type else 'nothing'}"

    def manifest(self) -> dict[str, Any]:
        recorded = sorted(self.specializations, key=lambda target: target.symbol or "")
        kernels = [_entry(target) for target in recorded if target.is_kernel]
        host = [_entry(target) for target in recorded if target.side is Side.HOST]
        if self.certainty is not Certainty.EXACT or not (kernels or host):
            return {}
        return {"manifest": kernels, "host": host, "target": self.triple, "cxx-library": self.cxx_library or None}

    def hover(self, at: Span) -> Hover | None:
        found = next(
            filter(None, (look(at) for look in (self._on_request, self._on_parameter, self._on_function))), None
        )
        if found is None:
            return None
        span, texts = found
        shown = list(dict.fromkeys(texts))
        if len(shown) > _MOST_INSTANCES_SHOWN:
            shown[_MOST_INSTANCES_SHOWN:] = [f"And {len(shown) - _MOST_INSTANCES_SHOWN} more instantiations."]
        if self.certainty is not Certainty.EXACT:
            shown.append(_DOUBTS[self.certainty])
        if self.plugin in _BUILD_NOTES:
            shown.append(_BUILD_NOTES[self.plugin])
        return Hover(span, "\n\n---\n\n".join(shown))

    def _run(self, target: Target) -> Run | None:
        return self.runs.get(target.symbol or "")

    def _runners_of(self, closure: Closure) -> list[tuple[Target, Run | None]]:
        symbols = {runner.symbol for runner in closure.runners}
        return [(target, self._run(target)) for target in self.targets if target.symbol in symbols]

    def _requests_at(self, at: Span) -> list[tuple[Target, Request]]:
        return [(target, request) for target in self.targets for request in target.requests if request.span.touches(at)]

    def _on_request(self, at: Span) -> tuple[Span, list[str]] | None:
        found = self._requests_at(at)
        slots = (
            explain.slot_hover(target, index, self._run(target))
            for target, each in found
            for index in explain.request_indexes(each)
        )
        texts = [text for text in slots if text]
        return (found[0][1].span, texts) if texts else None

    def _on_parameter(self, at: Span) -> tuple[Span, list[str]] | None:
        found = [
            (parameter.span, text)
            for target in self.targets
            for number, parameter in enumerate(target.layout.parameters)
            if parameter.span.touches(at)
            for index in target.layout.indexes_of(number)
            if (text := explain.slot_hover(target, index, self._run(target)))
        ]
        return (found[0][0], [text for _, text in found]) if found else None

    def _on_function(self, at: Span) -> tuple[Span, list[str]] | None:
        found = [
            (span, explain.function_hover(target, self.is_early, self._run(target)))
            for target in self.targets
            if (span := _handle_at(target.declaration, at))
        ]
        found += [
            (span, explain.closure_hover(closure, self._runners_of(closure)))
            for closure in self.closures
            if (span := _handle_at(closure.declaration, at))
        ]
        return (found[0][0], [text for _, text in found]) if found else None

    def definitions(self, at: Span) -> Iterable[Span]:
        spans = []
        for target, request in self._requests_at(at):
            slot = target.selected_by(request)
            if slot and slot.parameter is not None:
                spans.append(target.layout.parameters[slot.parameter].span)
            elif slot:
                spans.append(target.declaration.span)
        spans += [
            each.span for closure in self.closures if closure.declaration.span.touches(at) for each in closure.runners
        ]
        return dict.fromkeys(spans)

    def references(self, at: Span) -> Iterator[Span]:
        """The indexes and calls that select the parameter at the cursor, or the one that an index there selects."""
        wanted = list(self.definitions(at)) or [at]
        for target in self.targets:
            for request in target.requests:
                slot = target.selected_by(request)
                if slot and slot.parameter is not None:
                    parameter = target.layout.parameters[slot.parameter].span
                    if any(parameter.touches(span) for span in wanted):
                        yield request.span

    def inlay_hints(self, within: Span) -> Iterator[InlayHint]:
        names: dict[Span, dict[str, None]] = defaultdict(dict)
        for target in self.targets:
            for request in target.requests:
                slot = target.selected_by(request)
                if slot is None or request.item is None or not request.span.touches(within):
                    continue
                label = request.item.label
                if not (label and target.layout.answers_to(slot, label.name)):
                    piece = f" {slot.piece + 1}/{slot.pieces}" if slot.pieces > 1 else ""
                    name = "return slot" if slot.role is Role.RETURN else target.layout.label_of(slot)
                    names[request.span][name + piece] = None
        for span, labels in names.items():
            yield InlayHint(span.end, ": " + " | ".join(labels))

    def lenses(self, path: str) -> Iterator[Lens]:
        for declaration, targets in self._by_declaration(path).items():
            yield Lens(declaration.span, f"Proteus: {_summary(targets)}")
            yield from (Lens(declaration.span, run.counts) for run in map(self._run, targets) if run)
        for closure in self._library_closures(path):
            yield Lens(closure.declaration.span, f"Proteus: {explain.closure_summary(closure)}")
            yield from (Lens(closure.declaration.span, run.counts) for _, run in self._runners_of(closure) if run)

    def _library_closures(self, path: str) -> list[Closure]:
        """The lambdas that are compiled as a part of a kernel, and have no lens of their own."""
        listed = self._by_declaration(path)
        compiled = (each for each in self.closures if any(kernel.is_annotated for kernel in each.kernels))
        return [each for each in compiled if each.declaration.span.path == path and each.declaration not in listed]

    def symbols(self, path: str) -> Iterator[Symbol]:
        for declaration, targets in self._by_declaration(path).items():
            extent = declaration.extent if declaration.extent.contains(declaration.span) else declaration.span
            detail = f"{explain.where_it_runs(targets[0])}, {_summary(targets)}"
            yield Symbol(declaration.name, SymbolKind.FUNCTION, extent, declaration.span, detail)
        yield from self.library_lambdas(path)

    def library_lambdas(self, path: str) -> Iterator[Symbol]:
        for closure in self._library_closures(path):
            each = closure.declaration
            extent = each.extent if each.extent.contains(each.span) else each.span
            yield Symbol(each.name, SymbolKind.FUNCTION, extent, each.span, explain.closure_summary(closure))

    def _by_declaration(self, path: str) -> dict[Declaration, list[Target]]:
        grouped = defaultdict(list)
        for target in self.specializations:
            if target.declaration.span.path == path:
                grouped[target.declaration].append(target)
        return grouped


def _entry(target: Target) -> dict[str, Any]:
    return {"symbol": target.symbol, "rc": [constant.as_json() for constant in target.constants]}


def _handle_at(declaration: Declaration, at: Span) -> Span | None:
    """The part of a declaration under the cursor that stands for all of it."""
    attributes = (attribute.span for attribute in declaration.jit_attributes)
    captures = (capture.span for capture in declaration.captures)
    return next((span for span in (*captures, *attributes, declaration.span) if span.touches(at)), None)


def _summary(targets: list[Target]) -> str:
    slots = ((target.layout, target.layout.slot(each.arg + 1)) for target in targets for each in target.constants)
    names = [layout.label_of(slot) for layout, slot in slots if slot]
    names += [capture.name for capture in targets[0].declaration.captures]
    what = "specializes " + ", ".join(dict.fromkeys(names)) if names else "compiled at run time"
    return what + (f" ({len(targets)} instances)" if len(targets) > 1 else "")
