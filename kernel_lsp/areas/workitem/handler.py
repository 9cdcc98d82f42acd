"""The choice that PoCL's `WorkitemHandlerChooser` makes, release by release."""

from collections.abc import Callable
from enum import Enum, StrEnum, auto
from math import prod
from typing import NamedTuple

from kernel_lsp.model.finding import Related
from kernel_lsp.project.pocl import METHODS, PoclVersion
from kernel_lsp.project.settings import Settings


class Handler(StrEnum):
    FULL_REPLICATION = "FULL_REPLICATION"
    LOOPS = "LOOPS"
    CBS = "CBS"


class Request(Enum):
    """What became of `pocl.method`."""

    GRANTED = auto()
    UNKNOWN = auto()
    OVERRIDDEN = auto()


class Choice(NamedTuple):
    version: PoclVersion
    method: str
    handler: Handler
    reason: str
    change: str
    """What would lead to another handler."""
    request: Request
    size: tuple[int, ...] | None
    forced_by: tuple[Related, ...] = ()


class Traits(NamedTuple):
    """What the chooser looks at in a kernel."""

    required_size: tuple[int, ...] | None
    has_barrier: bool
    loop_exits: Callable[[], tuple[Related, ...]]
    """The ways out of a barrier loop that has not exactly one. It takes an optimizer run to tell."""
    launched_size: Callable[[], tuple[int, ...] | None]
    """The one local size that the project's hosts give it. It takes a search to tell."""


_HANDLER_OF_METHOD = {
    **dict.fromkeys(("loops", "workitemloops", "loopvec"), Handler.LOOPS),
    **dict.fromkeys(("repl", "workitemrepl"), Handler.FULL_REPLICATION),
    "cbs": Handler.CBS,
}


def methods_of(version: PoclVersion) -> list[str]:
    is_gone = Handler.FULL_REPLICATION if version is PoclVersion.V7 else None
    return [method for method in METHODS if method == "auto" or _HANDLER_OF_METHOD[method] is not is_gone]


def choose(settings: Settings, traits: Traits) -> Choice:
    version, method = settings.pocl_version, settings.pocl_method
    is_open = version is not PoclVersion.V7 and not (traits.required_size or settings.pocl_local_size)
    given = settings.pocl_local_size or (traits.launched_size() if is_open else None) or settings.launch_local_size
    is_dynamic = given == "dynamic"
    size = traits.required_size or (given if isinstance(given, tuple) else None)
    asked = _HANDLER_OF_METHOD.get(method)
    is_known = method in methods_of(version) and not (is_dynamic and asked is Handler.FULL_REPLICATION)
    asked = asked if is_known else None
    forced_by: tuple[Related, ...] = ()
    if version is PoclVersion.V7:
        handler, reason, change, forced_by = _with_fallbacks(method, asked, traits)
    elif asked:
        handler, reason, change = asked, f"the method `{method}` asks for it", "Another `pocl.method` would change it."
        if asked is Handler.CBS and not traits.has_barrier:
            reason += "; with no barrier in the kernel, the pass of LOOPS does the work"
    else:
        handler, reason, change = _by_size(size, is_dynamic, bool(traits.required_size), settings)
    request = Request.UNKNOWN if not is_known else Request.GRANTED if asked in (None, handler) else Request.OVERRIDDEN
    return Choice(version, method, handler, reason, change, request, size, forced_by)


def _with_fallbacks(
    method: str, asked: Handler | None, traits: Traits
) -> tuple[Handler, str, str, tuple[Related, ...]]:
    if not traits.has_barrier:
        change = "A barrier and the method `cbs` together would give CBS."
        return Handler.LOOPS, "the kernel has no barrier, and CBS takes only kernels that have one", change, ()
    if asked is Handler.CBS:
        change = "The method `auto` would give LOOPS, unless a loop with a barrier has several ways out."
        return Handler.CBS, "the method `cbs` asks for it, and the kernel has a barrier", change, ()
    if exits := traits.loop_exits():
        reason = "an outermost loop holds a barrier and has not exactly one way out, which LOOPS cannot handle"
        change = "One way out would give LOOPS: fold each `break` and `return` into the loop's condition."
        return Handler.CBS, reason, change, exits
    reason = f"the method `{method}` asks for it" if asked else "it is the default at every local size"
    change = "The method `cbs`, or a second way out of an outermost loop with a barrier, would give CBS."
    return Handler.LOOPS, f"{reason}, and no loop with a barrier has a second way out", change, ()


def _by_size(
    size: tuple[int, ...] | None, is_dynamic: bool, is_required: bool, settings: Settings
) -> tuple[Handler, str, str]:
    threshold = settings.pocl_replication_threshold
    small = f"a group of up to {threshold} work-item{'s' * (threshold != 1)} gets FULL_REPLICATION"
    change = f"The method `repl` would give FULL_REPLICATION{f', and {small}' if threshold else ''}."
    if is_dynamic:
        reason = "the local size is dynamic, and only a static size can be replicated"
        return Handler.LOOPS, reason, "The method `cbs` would give CBS."
    if size is None:
        reason = f"a group of more than {threshold} work-items is past the replication threshold; {small}"
        return Handler.LOOPS, reason if threshold else "a threshold of 0 turns replication off", change
    stated = f"the {'required' if is_required else 'local'} size {' x '.join(map(str, size))} = {prod(size)}"
    if prod(size) <= threshold:
        change = "A larger group, or the method `loops`, would give LOOPS."
        return Handler.FULL_REPLICATION, f"{stated} is within the replication threshold of {threshold}", change
    return Handler.LOOPS, f"{stated} is past the replication threshold of {threshold}", change
