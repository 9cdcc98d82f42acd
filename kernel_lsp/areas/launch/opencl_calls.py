"""Holds the calls of a C or C++ file against the OpenCL kernels that they get, as facts for the rules."""

from collections import defaultdict
from functools import cached_property

from kernel_lsp.areas.launch.facts import Argument, Call, Dispatch, Facts, Kernel, LocalMemory, UnknownName, Vendor
from kernel_lsp.areas.launch.flows import SETTERS
from kernel_lsp.areas.launch.handles import Handle, Handles, launch_site, written
from kernel_lsp.areas.launch.opencl_values import integer, operands_of, passed, sizes_of
from kernel_lsp.areas.launch.table import KernelName, LaunchTable, NamedIndex
from kernel_lsp.frontends.host import host_types
from kernel_lsp.frontends.host.cxx_syntax import arguments_of, callee_of, is_null, text_of
from kernel_lsp.frontends.host.functions import Frames, Site, call_of
from kernel_lsp.frontends.host.host_types import Kind
from kernel_lsp.model.span import Span


class OpenclCalls:
    def __init__(self, handles: Handles, local_memory: int) -> None:
        self._handles, self._host, self._local_memory = handles, handles.host, local_memory
        self._names: list[KernelName] = []
        self._indexes: dict[Span, set[str]] = defaultdict(set)
        self.facts = Facts()
        tied = [(each.creation, each.kernel) for each in handles.all]
        for each in handles.untied:
            if each.named_at.host is self._host and (known := handles.ties.kernels_instead_of(each, tied)):
                self.facts.unknown_names.append(UnknownName(each.named_at.span, each.name, known))
        for call, frames in handles.reached:
            if kernel := handles.kernel_at(call, frames):
                (self._check_setting if callee_of(call.node) in SETTERS else self._check_sizes)(kernel, call, frames)
        for handle in handles.all:
            if handle.creation.named_at.host is self._host:
                self._names.append(KernelName(handle.creation.named_at.span, handle.kernel.span))
                self._check_functor(handle)
            self._check_whole(handle)

    @property
    def table(self) -> LaunchTable | None:
        indexes = tuple(NamedIndex(span, *names) for span, names in self._indexes.items() if len(names) == 1)
        return LaunchTable(tuple(self._names), indexes) if self._names or indexes else None

    def _check_functor(self, handle: Handle) -> None:
        host, kernel, creation, types = self._host, handle.kernel, handle.creation, handle.creation.types
        # Through `getKernel`, a host may set the arguments that the functor leaves out.
        may_get_more = handle.settings or (handle.escapes and b"getKernel" in host.data)
        if types is None or creation.site.host is not host or may_get_more or creation.trail.rivals:
            return
        if "..." not in "".join(map(text_of, types)):
            self.facts.calls.append(
                Call(kernel, creation.named_at.span, frozenset(range(len(types))), is_one_list=True)
            )
            for position, each in enumerate(types if len(types) == len(kernel.parameters or ()) else ()):
                given = host_types.named(text_of(each))
                self.facts.arguments.append(Argument(kernel, Site(host, each).span, position, *given))

    def _check_setting(self, kernel: Kernel, call: Site, frames: Frames) -> None:
        operands = operands_of(call, frames)
        if len(operands) < 2 or (position := integer(operands[0])) is None:
            return
        index = written(operands[0], frames)
        if index.host is not self._host:
            return
        wanted, span = kernel.parameter(position), index.span
        given, _ = passed(call, frames, wanted.kind if wanted else None)
        if wanted and index == operands[0]:
            self._indexes[span].add(wanted.name)
        if wanted and all(each.node.parent == index.node.parent for each in operands):
            span = operands[1].span.through(operands[-1].span)
        is_for_local = wanted is not None and wanted.kind is Kind.LOCAL and given.kind != Kind.LOCAL
        self.facts.arguments.append(Argument(kernel, span, position, *given, "Pass its size and `NULL`" * is_for_local))

    def _check_sizes(self, kernel: Kernel, call: Site, frames: Frames) -> None:
        site = launch_site(call, frames, self._handles.reached[call, frames][0][0])
        if site.host is self._host:
            block, total, _ = sizes_of(call, frames)
            grid = total if self._has_whole_groups else None
            self.facts.dispatches.append(Dispatch(kernel, site.span, Vendor.OPENCL, block, grid))

    @cached_property
    def _has_whole_groups(self) -> bool:
        """From OpenCL 2.0 on, a last group may be smaller."""
        builds = filter(None, map(call_of, self._host.named("clBuildProgram")))
        options = [arguments_of(each)[3:4] for each in builds]
        texts = [each and ("" if is_null(each[0]) else self._host.string(each[0])) for each in options]
        return bool(texts) and all(isinstance(each, str) and "-cl-std" not in each for each in texts)

    def _check_whole(self, handle: Handle) -> None:
        launches = (each for each in handle.launches if self._handles.is_meant(handle, each))
        sites, home = [launch_site(it.call, it.trail.frames, handle) for it in launches], handle.creation.named_at.host
        first = min(sites, key=lambda it: (it.host is not home, it.host.source.path, it.node.start_byte), default=None)
        if first is None or first.host is not self._host or handle.creation.types is not None:
            return
        kernel, least = handle.kernel, dict[int, int]()
        for _, position, number in handle.settings:
            if position is not None and (wanted := kernel.parameter(position)) and wanted.kind is Kind.LOCAL:
                least[position] = min(number or 0, least.get(position, number or 0))
        if (size := sum(least.values())) > self._local_memory:
            self.facts.local_memory.append(LocalMemory(kernel, first.span, size, self._local_memory))
        # One finding is enough for a launch that may get any of several kernels.
        if (
            handle.positions is not None
            and handle.lacks_an_argument
            and all(it.span != first.span for it in self.facts.calls)
        ):
            self.facts.calls.append(Call(kernel, first.span, handle.positions))
