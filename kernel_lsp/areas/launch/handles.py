"""The OpenCL kernel objects that a C or C++ file creates or uses, and what each of their launches fixes."""

from collections import defaultdict
from collections.abc import Callable, Container, Iterator
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from typing import NamedTuple

from kernel_lsp.areas.launch.creations import Creation, Creations
from kernel_lsp.areas.launch.declared import common
from kernel_lsp.areas.launch.facts import (
    Kernel,
    Parameter,
)
from kernel_lsp.areas.launch.flows import LAUNCHERS, SETTERS, Arrival, Flows, is_closed
from kernel_lsp.areas.launch.host_code import HostCode
from kernel_lsp.areas.launch.opencl_values import by_value, integer, operands_of, passed, sizes_of
from kernel_lsp.areas.launch.ties import Ties
from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.frontends.host.cxx_syntax import arguments_of, bare, callee_of
from kernel_lsp.frontends.host.functions import Frames, Function, Site, call_of, may_be_skipped
from kernel_lsp.frontends.host.host_types import HostType, Kind
from kernel_lsp.frontends.host.variables import Host
from kernel_lsp.model.launch import Launch, groups_of, whole
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText, encode

_CALLS = (*SETTERS, *LAUNCHERS)
_MOST_OTHER_HOSTS = 8


class Setting(NamedTuple):
    arrival: Arrival
    position: int | None
    number: int | None = None
    """A constant integer, or the bytes of local memory."""


@dataclass(eq=False)
class Handle:
    """A kernel object, with all calls that may get it."""

    kernel: Kernel
    creation: Creation
    escapes: bool
    settings: list[Setting] = field(default_factory=list)
    launches: list[Arrival] = field(default_factory=list)

    @cached_property
    def positions(self) -> frozenset[int] | None:
        """None unless all are known. An index past the end is the one fault, and is reported where it stands."""
        positions = {each.position for each in self.settings}
        is_known = not self.escapes and positions <= set(range(len(self.kernel.parameters or ())))
        return frozenset(each for each in positions if each is not None) if is_known else None

    @property
    def lacks_an_argument(self) -> bool:
        return self.positions is not None and not self.positions.issuperset(range(self.kernel.fewest))


class Handles:
    def __init__(
        self,
        source: SourceText,
        near: Neighbours,
        stop_if_cancelled: Callable[[], None],
        names: Container[str] | None = None,
    ) -> None:
        """With `names`, only the kernels that the file creates by those are followed."""
        self._names = names
        self._code, self._stop_if_cancelled = HostCode(source, near), stop_if_cancelled
        self.host, self.ties = self._code.host(source.path), Ties(self._code)
        self._flows, self._creations = Flows(self._code), Creations(self._code)
        self.all: list[Handle] = []
        self.untied: list[Creation] = []
        self.reached: dict[tuple[Site, Frames], list[tuple[Handle, Arrival]]] = defaultdict(list)
        self._read(self.host)
        for other in list(islice(self._other_hosts(), _MOST_OTHER_HOSTS)) if names is None else ():
            self._read(other)

    def _read(self, host: Host) -> None:
        for creation in self._creations.named_in(host):
            if self._names is not None and creation.name not in self._names:
                continue
            self._stop_if_cancelled()
            if (kernel := self.ties.kernel(creation)) is None:
                self.untied.append(creation)
                continue
            flow = self._flows.of(creation.site, creation.trail)
            # One that is called like a function has been turned into a functor.
            arrivals = [it for it in flow.arrivals if creation.types is not None or callee_of(it.call.node) in _CALLS]
            self.all.append(handle := Handle(kernel, creation, flow.escapes or arrivals != flow.arrivals))
            for arrival in arrivals:
                self.reached[arrival.call, arrival.trail.frames].append((handle, arrival))
                if callee_of(arrival.call.node) in SETTERS:
                    handle.settings.append(_setting(kernel, arrival))
                else:
                    handle.launches.append(arrival)

    def _other_hosts(self) -> Iterator[Host]:
        """Those that may create the kernels which this file only uses."""
        closed = {call.node for call, frames in self.reached if self.kernel_at(call, frames)}
        calls = (call_of(each) for name in _CALLS for each in self.host.named(name))
        waiting = [_subject(Site(self.host, each)) for each in calls if each and each not in closed]
        hosts, seen = {self.host}, set[object]()
        for site in waiting:
            if site is None or site.is_in_a_macro or len(seen) > 400:
                continue
            if site.host not in hosts:
                hosts.add(site.host)
                yield site.host
            if site.node.type == "call_expression":
                waiting += (Site(*each) for each in self._code.definitions(site) if each not in seen)
            elif (cell := self._flows.cells.at(site)) and id(cell) not in seen:
                seen.add(id(cell))
                function = Function(site.host, cell.local.scope) if cell.local else None
                if cell.local and function and (at := function.position_of(cell.local.declaration)) is not None:
                    callers = self._code.callers(function) or ()
                    waiting += (
                        Site(host, bare(it)) for host, call in callers for it in arguments_of(call)[at : at + 1]
                    )
                for target, node in cell.writes:
                    is_assigned = node.type in ("assignment_expression", "init_declarator")
                    waiting.append(Site(target.site.host, bare(node.named_children[-1]) if is_assigned else node))

    def kernel_at(self, call: Site, frames: Frames) -> Kernel | None:
        """What holds for each kernel that a call may get."""
        reached = self.reached[call, frames]
        if (
            call.node.has_error
            or not is_closed([each.trail for _, each in reached])
            or may_be_skipped(call.node, frames)
        ):
            return None
        return common([handle.kernel for handle, _ in reached])

    def is_meant(self, handle: Handle, launch: Arrival) -> bool:
        """Whether a launch that may get other kernels instead speaks against this one."""
        reached = self.reached[launch.call, launch.trail.frames]
        if not launch.trail.is_doubted or any(not each.arrival.trail.rivals for each in handle.settings):
            return True
        return is_closed([each.trail for _, each in reached]) and all(each.lacks_an_argument for each, _ in reached)

    def launches_of(self, kernel: Span) -> Iterator[Launch]:
        """Those that surely are of the kernel whose name stands there."""
        for handle in (each for each in self.all if each.kernel.span[:2] == kernel[:2]):
            yield from (_launch(handle, each) for each in handle.launches if self._is_sure(each))

    def _is_sure(self, launch: Arrival) -> bool:
        found = self.kernel_at(launch.call, launch.trail.frames)
        return found is not None and not found.has_copies

    def shows_all_launches(self, name: str) -> bool:
        own = [each for each in self.all if each.kernel.name == name and each.creation.named_at.host is self.host]
        is_each_tied = len(own) == self.host.data.count(encode(f'"{name}"'))
        return is_each_tied and all(
            it.launches and not it.escapes and all(map(self._is_sure, it.launches)) for it in own
        )


def written(site: Site, frames: Frames) -> Site:
    """For a place in a macro, the name in its call."""
    calls = (Site(each.call.host, each.call.node.named_children[0]) for each in reversed(frames))
    return next((each for each in (site, *calls) if not each.is_in_a_macro), site)


def launch_site(call: Site, frames: Frames, handle: Handle) -> Site:
    """The outermost call that stands in the file which names the kernel, or else the innermost."""
    names = [Site(host, node.named_children[0]) for host, node in (*(each.call for each in frames), call)]
    return next((each for each in names if each.host is handle.creation.named_at.host), written(names[-1], frames))


def _subject(call: Site) -> Site | None:
    name = callee_of(call.node)
    method = call.node.named_children[0].child_by_field_name("argument")
    given = [method] if name == "setArg" else arguments_of(call.node)[name.startswith("clEnqueue") :]
    return Site(call.host, bare(given[0])) if given and given[0] else None


def _setting(kernel: Kernel, arrival: Arrival) -> Setting:
    operands = operands_of(arrival.call, arrival.trail.frames)
    position = integer(operands[0]) if len(operands) > 1 else None
    if position is None or (wanted := kernel.parameter(position)) is None:
        return Setting(arrival, position)
    return Setting(arrival, position, _number(wanted, *passed(arrival.call, arrival.trail.frames, wanted.kind)))


def _number(wanted: Parameter, given: HostType, value: int | None) -> int | None:
    if wanted.kind is Kind.LOCAL:
        return given.size if given.kind is Kind.LOCAL else None
    return value if wanted.is_float is False and not given.is_float and given.size in (None, wanted.size) else None


def _launch(handle: Handle, launch: Arrival) -> Launch:
    call, frames, kernel = launch.call, launch.trail.frames, handle.kernel
    sizes = sizes_of(call, frames)
    block = whole(sizes.block)
    grid = None if sizes.has_offset else groups_of(whole(sizes.total), block)
    numbers = dict(_numbers_at(handle, launch) if handle.creation.types is None else _of_a_functor(kernel, launch))
    local = {at: each for at, each in numbers.items() if (it := kernel.parameter(at)) and it.kind is Kind.LOCAL}
    arguments: dict[str | int, int] = {at: each for at, each in numbers.items() if at not in local}
    return Launch(kernel.name, block, grid, None, arguments, launch_site(call, frames, handle).span, local)


def _numbers_at(handle: Handle, launch: Arrival) -> Iterator[tuple[int, int]]:
    """For each position, the one number that it can have been set to."""
    host, use = _outermost(launch)
    for position in sorted(handle.positions or ()):
        settings = [each for each in handle.settings if each.position == position]
        calls = [_outermost(each.arrival) for each in settings]
        is_plain = all(each.host is host for each in calls) and not any(it.arrival.trail.frames for it in settings)
        last = host.last_before([each.node for each in calls], use) if is_plain else None
        numbers = {each.number for each, call in zip(settings, calls, strict=True) if not last or call.node in last}
        if len(numbers) == 1 and (number := numbers.pop()) is not None:
            yield position, number


def _outermost(arrival: Arrival) -> Site:
    return arrival.trail.frames[0].call if arrival.trail.frames else arrival.call


def _of_a_functor(kernel: Kernel, launch: Arrival) -> Iterator[tuple[int, int]]:
    given = arguments_of(launch.call.node)[1:]
    for position, (wanted, each) in enumerate(zip(kernel.parameters or (), given, strict=False)):
        if (number := _number(wanted, *by_value(Site(launch.call.host, each)))) is not None:
            yield position, number
