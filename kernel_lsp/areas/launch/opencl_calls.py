"""Reads what a C or C++ host does with its OpenCL kernels, through the C API or the C++ bindings."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property

from kernel_lsp.areas.launch.escapes import Escapes
from kernel_lsp.areas.launch.facts import (
    Argument,
    Call,
    Dispatch,
    Extents,
    Facts,
    Kernel,
    LocalMemory,
    UnknownName,
    Vendor,
)
from kernel_lsp.areas.launch.table import KernelName, LaunchTable, NamedIndex
from kernel_lsp.areas.launch.ties import Ties
from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.host import host_types
from kernel_lsp.frontends.host.cxx import callee_of
from kernel_lsp.frontends.host.cxx_syntax import Node, ancestors, text_of
from kernel_lsp.frontends.host.host_types import HostType, Kind
from kernel_lsp.frontends.host.variables import (
    Host,
    Place,
    addressed,
    arguments_of,
    bare,
    holds,
    is_null,
)
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText, encode

_FUNCTORS = ("make_kernel", "KernelFunctor")
_SETTERS = ("clSetKernelArg", "clSetKernelArgSVMPointer", "setArg")
_LAUNCHERS = ("clEnqueueNDRangeKernel", "clEnqueueTask", "enqueueNDRangeKernel", "enqueueTask")


@dataclass
class Handle:
    """A kernel object, from the expression that creates it."""

    kernel: Kernel
    creation: Node
    positions: set[int | None] = field(default_factory=set)
    local_bytes: dict[int, int] = field(default_factory=dict)
    launches: list[tuple[Place, Node]] = field(default_factory=list)


class OpenclCalls:
    def __init__(self, source: SourceText, near: Neighbours, local_memory: int) -> None:
        included = (near.resolve(each.name, source.path) for each in includes_of(source.data) if each.is_quoted)
        self._source, self._local_memory = source, local_memory
        self._host = Host(source.data, [near.data(each) for each in included if each], is_c=source.path.endswith(".c"))
        self._ties, self._escapes = Ties(source, self._host, near), Escapes(source.path, self._host, near)
        self._handles: dict[Node, Handle] = {}
        self._names: list[KernelName] = []
        self._indexes: list[NamedIndex] = []
        self.facts = Facts()
        for creation, types in self._creations():
            self._create(creation, types)
        for call in self._calls(_SETTERS):
            self._set(call)
        for call in self._calls(_LAUNCHERS):
            self._launch(call)
        for handle in self._handles.values():
            self._finish(handle)

    @property
    def table(self) -> LaunchTable | None:
        return LaunchTable(tuple(self._names), tuple(self._indexes)) if self._names else None

    def _span(self, node: Node) -> Span:
        return self._source.span_of_bytes(*node.byte_range)

    def _calls(self, names: tuple[str, ...]) -> Iterator[Node]:
        for node in (each for name in names for each in self._host.named(name)):
            call = next((each for each in ancestors(node) if each.type == "call_expression"), None)
            if call and holds(call.named_children[0], node) and not call.has_error:
                yield call

    def _creations(self) -> Iterator[tuple[Node, list[Node] | None]]:
        """Each call or list of arguments that makes a kernel, with a functor's types."""
        yield from ((each, None) for each in self._calls(("clCreateKernel",)))
        for node in (each for name in ("Kernel", *_FUNCTORS) for each in self._host.named(name)):
            listed = node.next_named_sibling
            types = listed.named_children if listed and listed.type == "template_argument_list" else None
            while node.parent and node.parent.type.startswith(("qualified_", "template_type", "template_function")):
                node = node.parent
            if not (parent := node.parent) or not text_of(node).startswith("cl::"):
                continue
            if parent.type == "call_expression":
                yield parent, types
            for declarator in parent.children_by_field_name("declarator"):
                given = declarator.child_by_field_name("value") or declarator.child_by_field_name("parameters")
                if given and given.type.endswith("_list"):
                    yield given, types

    def _create(self, creation: Node, types: list[Node] | None) -> None:
        given = arguments_of(creation)
        if len(given) < 2 or not (name := self._host.string(given[1])) or not name.isidentifier():
            return
        span = self._span(given[1])
        if (kernel := self._ties.kernel(name, given[0])) is None:
            if known := self._ties.kernels_instead_of(name, given[0]):
                self.facts.unknown_names.append(UnknownName(span, name, known))
            return
        self._names.append(KernelName(span, kernel.span))
        self._handles[creation] = Handle(kernel, creation)
        if types is not None and b"getKernel" not in self._source.data and "..." not in "".join(map(text_of, types)):
            self.facts.calls.append(Call(kernel, span, frozenset(range(len(types))), is_one_list=True))
            for position, each in enumerate(types if len(types) == len(kernel.parameters or ()) else ()):
                self.facts.arguments.append(
                    Argument(kernel, self._span(each), position, *host_types.named(text_of(each)))
                )

    def _subject(self, call: Node) -> tuple[Node | None, list[Node]]:
        """The expression for the kernel, and the arguments after it."""
        name, given = callee_of(call), arguments_of(call)
        if name == "setArg":
            return call.named_children[0].child_by_field_name("argument"), given
        at = int(name.startswith("clEnqueue"))
        return (bare(given[at]) if len(given) > at else None), given[at + 1 :]

    def _handle(self, node: Node | None) -> tuple[Handle, Place] | None:
        place = self._host.place(node) if node else None
        write = self._host.reaching(place, place.node, is_handle=True) if place else None
        is_exact = place and write and write.place.path == place.path
        handle = self._handles.get(bare(write.value)) if is_exact and write and write.value else None
        return (handle, place) if handle and place else None

    def _set(self, call: Node) -> None:
        subject, given = self._subject(call)
        if len(given) < 2 or not (found := self._handle(subject)):
            return
        handle, position = found[0], self._host.integer(given[0])
        handle.positions.add(position)
        if position is None:
            return
        parameters = handle.kernel.parameters or ()
        wanted = parameters[position] if 0 <= position < len(parameters) else None
        if len(given) == 3:
            passed = self._by_address(given[1], given[2], wanted.kind if wanted else None)
        else:
            passed = self._by_value(given[1]) if callee_of(call) == "setArg" else HostType()
        if wanted:
            self._indexes.append(NamedIndex(self._span(given[0]), wanted.name))
        if passed.kind is Kind.LOCAL and passed.size:
            handle.local_bytes[position] = min(passed.size, handle.local_bytes.get(position, passed.size))
        span = self._span(given[1]).through(self._span(given[-1])) if wanted else self._span(given[0])
        advice = (
            "Pass its size and `NULL`" if wanted and wanted.kind is Kind.LOCAL and passed.kind != Kind.LOCAL else ""
        )
        self.facts.arguments.append(Argument(handle.kernel, span, position, *passed, advice))

    def _by_address(self, size: Node, pointer: Node, wanted: Kind | None) -> HostType:
        count, target = self._host.integer(size), addressed(pointer)
        if is_null(pointer):
            return HostType(None if wanted is Kind.GLOBAL else Kind.LOCAL, count)
        kind, _, is_float = self._host.type_of(target) if target else HostType()
        if target and wanted is Kind.LOCAL:
            kind = kind or Kind.SCALAR
        return HostType(kind, count, is_float)

    def _by_value(self, value: Node) -> HostType:
        if value.type == "call_expression" and callee_of(value) in ("Local", "__local") and arguments_of(value):
            return HostType(Kind.LOCAL, self._host.integer(arguments_of(value)[0]))
        if value.type == "cast_expression":
            return host_types.named(text_of(value.child_by_field_name("type")))
        return self._host.type_of(value)

    def _launch(self, call: Node) -> None:
        subject, given = self._subject(call)
        if not (found := self._handle(subject)):
            return
        handle, place = found
        handle.launches.append((place, call))
        block: Extents | None = None
        grid: Extents | None = None
        if callee_of(call) == "clEnqueueNDRangeKernel" and len(given) > 3:
            rank = self._host.integer(given[0])
            block = () if is_null(given[3]) else self._array(given[3], rank)
            grid = self._array(given[2], rank) if self._has_whole_groups else None
        elif callee_of(call) == "enqueueNDRangeKernel":
            block = self._range(given[2]) if len(given) > 2 else ()
        self.facts.dispatches.append(
            Dispatch(handle.kernel, self._span(call.named_children[0]), Vendor.OPENCL, block, grid)
        )

    def _array(self, pointer: Node, rank: int | None) -> Extents | None:
        target = addressed(pointer)
        if rank not in (1, 2, 3) or (target and rank != 1) or not (place := self._host.place(target or bare(pointer))):
            return None
        paths = [place.path] if target else [(*place.path, axis) for axis in range(rank or 0)]
        values = (self._host.held(place._replace(path=path), pointer) for path in paths)
        return tuple(each if isinstance(each, int) else None for each in values)

    def _range(self, node: Node) -> Extents | None:
        if text_of(node).endswith("NullRange"):
            return ()
        if (place := self._host.place(node)) and place.variable.declaration:
            write = self._host.reaching(place, node, is_handle=True)
            if not (
                write
                and write.value
                and text_of(place.variable.declaration.child_by_field_name("type")).endswith("NDRange")
            ):
                return None
            node = write.value
        is_range = node.type.endswith("_list") or (node.type == "call_expression" and callee_of(node) == "NDRange")
        return tuple(map(self._host.integer, arguments_of(node))) if is_range else None

    @cached_property
    def _has_whole_groups(self) -> bool:
        """From OpenCL 2.0 on, a last group may be smaller."""
        options = [arguments_of(each)[3:4] for each in self._calls(("clBuildProgram",))]
        texts = [each and ("" if is_null(each[0]) else self._host.string(each[0])) for each in options]
        return bool(texts) and all(isinstance(each, str) and "-cl-std" not in each for each in texts)

    def _finish(self, handle: Handle) -> None:
        if not handle.launches:
            return
        kernel, (_, call) = handle.kernel, min(handle.launches, key=lambda each: each[1].start_byte)
        span, positions = self._span(call.named_children[0]), frozenset(at for at in handle.positions if at is not None)
        if (size := sum(handle.local_bytes.values())) > self._local_memory:
            self.facts.local_memory.append(LocalMemory(kernel, span, size, self._local_memory))
        # An index past the end is the one fault, and is reported where it stands.
        if handle.positions <= set(range(len(kernel.parameters or ()))) and self._stays_in_sight(handle):
            self.facts.calls.append(Call(kernel, span, positions))

    def _stays_in_sight(self, handle: Handle) -> bool:
        def is_read(use: Place, call: Node) -> bool:
            return callee_of(call) in (*_SETTERS, *_LAUNCHERS) and self._handle(use.node) is not None

        # `a = b = clCreateKernel(…)` makes a second handle.
        holders = sum(each.type in ("assignment_expression", "init_declarator") for each in ancestors(handle.creation))
        return holders <= 1 and all(self._escapes.stays_in_sight(place, is_read) for place, _ in handle.launches[:1])

    def shows_all_launches(self, name: str) -> bool:
        handles = [each for each in self._handles.values() if each.kernel.name == name]
        is_each_tied = len(handles) == self._source.data.count(encode(f'"{name}"'))
        return is_each_tied and all(each.launches and self._stays_in_sight(each) for each in handles)
