"""Ties the functions, lists and calls in a module to the source that they came from."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from kernel_lsp.areas.jit.constants import Constant, type_of
from kernel_lsp.areas.jit.layout import Layout, layout_from_ir, layout_from_source
from kernel_lsp.areas.jit.program import Entry, Program, is_lambda_call, is_stub, is_wrapper_call
from kernel_lsp.areas.jit.sites import JIT, Attribute, CallKind, CallSite, Declaration, Item
from kernel_lsp.areas.jit.targets import Form, Request, Target, requests_of
from kernel_lsp.areas.jit.tracing import Failure, Trace, trace_call
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.frontends.llvm_ir.demangle import demangle, qualified_name
from kernel_lsp.frontends.llvm_ir.model import Instruction, Location, Value
from kernel_lsp.frontends.llvm_ir.module import Function, text_field
from kernel_lsp.model.paths import normalized
from kernel_lsp.model.span import Span


class Matcher:
    def __init__(self, program: Program, declarations: list[Declaration], whole_file: Span) -> None:
        self.program = program
        self._module = program.module
        self._whole_file = whole_file
        self._by_line: dict[tuple[str, int], list[Declaration]] = defaultdict(list)
        self._redeclarations: dict[str, list[Declaration]] = defaultdict(list)
        for declaration in declarations:
            self._by_line[declaration.location[:2]].append(declaration)
            self._redeclarations[declaration.identity].append(declaration)

    def declaration_of(self, function: Function) -> Declaration | None:
        metadata = function.signature.metadata
        entries = self.program.entries.get(function.name, ())
        location = self._module.location(metadata) or next((entry.location for entry in entries), None)
        candidates = self._by_line.get((normalized(location.path), location.line), []) if location else []
        subprogram = self._module.node(metadata.get("dbg"))
        name = text_field(subprogram, "name") if subprogram else qualified_name(function.name)
        candidates = [candidate for candidate in candidates if _has_name(candidate, name)]
        if len(candidates) > 1 or (candidates and candidates[0].is_lambda):
            # Several on one line: the function is the innermost one around all of its code.
            places = [self._module.location(instruction.metadata) for instruction in function.instructions]
            known = [place for place in places if place and location and place.path == location.path and place.line]
            around = [each for each in candidates if all(each.location <= place <= each.end for place in known[-1:])]
            candidates = sorted(around, key=lambda candidate: candidate.location, reverse=True) or candidates
        return candidates[0] if candidates else None

    def targets(self, *, types_intact: bool = True) -> Iterator[Target]:
        calls: dict[str, list[tuple[CallKind, Instruction]]] = defaultdict(list)
        for kind in CallKind:
            for caller, call in self._module.calls_to(self.program.symbols_of(kind)):
                calls[caller.name].append((kind, call))
        listed = (name for name, entries in self.program.entries.items() if any(entry.name == JIT for entry in entries))
        for name in dict.fromkeys((*listed, *calls)):
            function = self._module.functions.get(self._aliased(name))
            # A stub's own annotation is ignored, but without its kernel it is just a function with no body.
            if function and not (is_stub(function.name) and function.is_definition) and not is_wrapper_call(name):
                yield self._target(function, name, calls.get(name, []), types_intact)

    def bare_kernels(self, *, types_intact: bool) -> Iterator[Target]:
        """Every kernel, as if it had `annotate("jit")` and nothing else."""
        for kernel in self.program.kernels:
            yield self._target(kernel, kernel.name, [], types_intact)._replace(requests=())

    def _aliased(self, name: str) -> str:
        variable = self._module.variable(name)
        if variable and variable.is_alias and variable.initializer:
            return variable.initializer.global_name or name
        return self.program.behind_handle(name) or name

    def _target(
        self, function: Function, symbol: str, calls: list[tuple[CallKind, Instruction]], intact: bool
    ) -> Target:
        found = self.declaration_of(function)
        declaration = found or self._stand_in(function)
        layout = self.layout_of(function, found, intact)
        attributes = self.attributes_of(symbol, declaration)
        requests = list(self._call_requests(function, calls, declaration)) if layout.is_complete else []
        return Target(
            declaration,
            layout,
            requests_of(tuple(attribute for attribute in attributes if attribute.name == JIT), requests, layout),
            self.program.side,
            symbol,
            demangle(symbol),
            is_kernel=self._module.is_kernel(function) or is_stub(function.name),
            is_defined=function.is_definition,
        )

    def layout_of(self, function: Function, declaration: Declaration | None, types_intact: bool = True) -> Layout:
        # A declaration's arguments have no names, and a stub's are not the kernel's.
        is_telling = types_intact and function.is_definition
        if declaration and not is_telling:
            return layout_from_source(declaration)
        if not types_intact or is_stub(function.name):
            return Layout((), is_complete=False)
        return layout_from_ir(function.signature.parameters, declaration)

    def _stand_in(self, function: Function) -> Declaration:
        """For IR input, and for source that libclang read otherwise than the compiler."""
        entries = self.program.entries.get(function.name, ())
        location = self._module.location(function.signature.metadata) or next((e.location for e in entries), None)
        span = self.program.place(location, *function.name_range) or self._whole_file
        location = location or Location(function.name, 0)
        is_lambda = is_lambda_call(function.name)
        return Declaration(qualified_name(function.name), span, span, location, location, is_lambda=is_lambda)

    def attributes_of(self, symbol: str, declaration: Declaration | None) -> list[Attribute]:
        """The IR's values, with the source's spans where its attributes match."""
        entries = self.program.entries.get(symbol, [])
        shape = [(entry.name, len(entry.items)) for entry in entries]
        others = self._redeclarations[declaration.identity] if declaration and declaration.identity else []
        written = [each.attributes for each in (declaration, *others) if each]
        matching = [each for each in written if [attribute.name for attribute in each] == [name for name, _ in shape]]
        # Of redeclarations that differ only in their values, the last one counts.
        alike = [each for each in matching if [(attribute.name, len(attribute.items)) for attribute in each] == shape]
        chosen = (alike or matching or [()])[-1]
        return [self._attribute(entry, chosen[index] if chosen else None) for index, entry in enumerate(entries)]

    def _attribute(self, entry: Entry, written: Attribute | None) -> Attribute:
        def span_of(value: Value) -> Span:
            return self.program.place(entry.location, value.start, value.end) or self._whole_file

        if written and len(written.items) == len(entry.items):
            items = written.items
        else:
            items = tuple(Item(written.span if written else span_of(value), None) for value in entry.items)
        valued = []
        for item, value in zip(items, entry.items, strict=True):
            plain = value.integer if value.type.startswith("i") else self._module.string(value)
            valued.append(item._replace(value=plain, is_foreign=plain is None))
        return (written or Attribute(entry.name, span_of(entry.row)))._replace(items=tuple(valued))

    def _call_requests(
        self, function: Function, calls: list[tuple[CallKind, Instruction]], declaration: Declaration
    ) -> Iterator[Request]:
        seen: Counter[object] = Counter()
        for kind, call in sorted(calls, key=lambda pair: pair[1].start):
            location = self._module.location(call.metadata)
            # The calls of one macro share a location.
            sites = [site for site in declaration.calls if (site.kind, site.location) == (kind, location)]
            ordinal = min(seen[kind, location], len(sites) - 1)
            seen[kind, location] += 1
            span = self.program.span_of(call) or declaration.span
            site = sites[ordinal] if sites else CallSite(kind, span, location or declaration.location)
            unoptimized = optimized = trace_call(function, call, kind)
            if unoptimized.failure:
                twin = self.program.when_optimized(function, call)
                optimized = trace_call(*twin, kind) if twin else Trace()
            constants = unoptimized.constants or optimized.constants
            yield Request(Form.CALL, site.span, constants, call=site, unoptimized=unoptimized, optimized=optimized)


def _has_name(declaration: Declaration, name: str) -> bool:
    if declaration.is_lambda:
        return "operator()" in name
    own = declaration.name.rpartition("::")[2]
    return own.startswith("operator") or own == name.partition("<")[0].rpartition("::")[2].removeprefix(
        "__device_stub__"
    )


def target_from_source(declaration: Declaration) -> Target:
    """What can be told of a declaration without its code."""
    layout = layout_from_source(declaration)
    calls = [_call_from_source(site, layout) for site in declaration.calls]
    side = Side.DEVICE if declaration.is_kernel or declaration.is_device_only else Side.HOST
    requests = requests_of(declaration.jit_attributes, calls, layout)
    return Target(declaration, layout, requests, side, is_kernel=declaration.is_kernel)


def _call_from_source(site: CallSite, layout: Layout) -> Request:
    trace = Trace()
    indexes = [] if site.parameter is None else layout.indexes_of(site.parameter)
    if site.follows_branch:
        trace = Trace(failure=Failure.NOT_AT_ENTRY)
    elif site.is_computed:
        trace = Trace(failure=Failure.NO_PARAMETER)
    elif site.kind is CallKind.ARG and indexes and (ir_type := layout.slots[indexes[0] - 1].type):
        kind = type_of(ir_type)
        trace = Trace((Constant(indexes[0] - 1, kind),)) if kind else Trace((), Failure.TYPE, ir_type)
    return Request(Form.CALL, site.span, trace.constants, call=site, unoptimized=trace, optimized=trace)
