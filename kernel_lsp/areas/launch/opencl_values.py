"""What the operands of OpenCL's calls say: an argument's type and value, and the sizes of a launch."""

import re
from typing import NamedTuple

from kernel_lsp.areas.launch.facts import Extents
from kernel_lsp.frontends.host import host_types
from kernel_lsp.frontends.host.cxx_syntax import Node, addressed, arguments_of, bare, callee_of, is_null, text_of
from kernel_lsp.frontends.host.functions import Frames, Site, as_given
from kernel_lsp.frontends.host.host_types import HostType, Kind


class Sizes(NamedTuple):
    block: Extents | None = None
    """Empty if the host leaves it to the runtime."""
    total: Extents | None = None
    has_offset: bool = False


def operands_of(call: Site, frames: Frames) -> list[Site]:
    """Those after the kernel, each as the outermost caller has written it."""
    name, given = callee_of(call.node), arguments_of(call.node)
    skipped = 2 if name.startswith("clEnqueue") else int(name.startswith(("clSet", "enqueue")))
    return [as_given(Site(call.host, each), frames) for each in given[skipped:]]


def integer(site: Site) -> int | None:
    return site.host.integer(site.node)


def passed(call: Site, frames: Frames, wanted: Kind | None) -> tuple[HostType, int | None]:
    """The type that a call sets an argument with, and its value if that is a constant integer."""
    if len(operands := operands_of(call, frames)) == 3:
        return _by_address(operands[1], operands[2], frames, wanted)
    # A helper's parameter may convert what it is given.
    is_direct = callee_of(call.node) == "setArg" and operands[1].node == arguments_of(call.node)[1]
    if not is_direct:
        return HostType(), None
    if stated := text_of(call.node.named_children[0]).rpartition("setArg")[2].strip("<> "):
        return host_types.named("" if stated in call.host.macros else stated), integer(operands[1])
    return by_value(operands[1])


def _by_address(size: Site, pointer: Site, frames: Frames, wanted: Kind | None) -> tuple[HostType, int | None]:
    count, target = integer(size), addressed(pointer.node)
    if size.is_in_a_macro and size.node.type == "sizeof_expression":
        host, measured = as_given(size._replace(node=bare(size.node.named_children[0])), frames)
        count = host.size_of(measured)
    if is_null(pointer.node):
        return HostType(None if wanted is Kind.GLOBAL else Kind.LOCAL, count), None
    if target is None:
        return HostType(None, count), None
    host, target = as_given(Site(pointer.host, target), frames) if pointer.is_in_a_macro else (pointer.host, target)
    kind, _, is_float = host.type_of(target)
    return HostType(kind or (Kind.SCALAR if wanted is Kind.LOCAL else None), count, is_float), host.integer(target)


def by_value(value: Site) -> tuple[HostType, int | None]:
    host, node = value
    made = _initializer(value, "LocalSpaceArg").node
    if made.type == "call_expression" and callee_of(made) in ("Local", "__local") and arguments_of(made):
        return HostType(Kind.LOCAL, host.integer(arguments_of(made)[0])), None
    spelling = _stated_type(node)
    return host_types.named(spelling) if spelling and spelling not in host.macros else host.type_of(node), host.integer(
        node
    )


def _stated_type(node: Node) -> str:
    """Of a cast or a literal."""
    text = text_of(node).lower()
    match node.type:
        case "cast_expression":
            return text_of(node.child_by_field_name("type"))
        case "call_expression":
            return text_of(node.named_children[0]).removeprefix("static_cast").strip("<> ")
        case "number_literal" if re.fullmatch(r"-?\d{1,9}u?", text):
            return "int"
        case "number_literal" if re.fullmatch(r"-?\d*\.\d*f?", text):
            return "float" if text.endswith("f") else "double"
    return ""


def sizes_of(call: Site, frames: Frames) -> Sizes:
    name, operands = callee_of(call.node), operands_of(call, frames)
    if name == "clEnqueueNDRangeKernel" and len(operands) > 3:
        rank = integer(operands[0])
        block = () if is_null(operands[3].node) else _array(operands[3], rank)
        return Sizes(block, _array(operands[2], rank), not is_null(operands[1].node))
    if name == "enqueueNDRangeKernel" and len(operands) > 1:
        block = _range(operands[2]) if len(operands) > 2 else ()
        return Sizes(block, _range(operands[1]), _range(operands[0]) != ())
    return _of_a_functor(operands[0], frames) if operands and not name.endswith("Task") else Sizes()


def _of_a_functor(first: Site, frames: Frames) -> Sizes:
    """`EnqueueArgs` takes a queue, events, an offset, a global size and a local one. Only the global size is needed."""
    host, node = _initializer(first, "EnqueueArgs")
    if not (node.type.endswith("_list") or (node.type == "call_expression" and callee_of(node) == "EnqueueArgs")):
        return Sizes()
    given = [as_given(Site(host, each), frames) for each in arguments_of(node)]
    while given and _is_a_queue_or_event(given[0]):
        del given[0]
    ranges = list(map(_range, given))
    if ranges[-2:-1] == [None] and not _type_of(given[-2]).endswith("NDRange"):
        return Sizes()  # It may be a queue, and the last size the global one.
    if len(ranges) == 1:
        return Sizes((), ranges[0])
    return Sizes(ranges[-1], ranges[-2], ranges[:-2] not in ([], [()])) if ranges else Sizes()


def _is_a_queue_or_event(site: Site) -> bool:
    return any(word in (_type_of(site) or text_of(site.node)).lower() for word in ("queue", "event"))


def _type_of(site: Site) -> str:
    place = site.host.place(site.node)
    declaration = place.variable.declaration if place and not place.path else None
    spelling = text_of(declaration.child_by_field_name("type")) if declaration else ""
    return "" if spelling == "auto" else spelling


def _initializer(site: Site, type_name: str) -> Site:
    """For a variable of that class, what it surely was last given."""
    place = site.host.place(site.node)
    write = site.host.reaching(place, site.node) if place and not place.path else None
    if write is None or write.value is None or write.place.path:
        return site
    is_fitting = _type_of(site).endswith(type_name) or not (_type_of(site) or write.value.type.endswith("_list"))
    return site._replace(node=write.value) if is_fitting else site


def _array(pointer: Site, rank: int | None) -> Extents | None:
    host, target = pointer.host, addressed(pointer.node)
    if rank not in (1, 2, 3) or (target and rank != 1) or not (place := host.place(target or bare(pointer.node))):
        return None
    paths = [place.path] if target else [(*place.path, axis) for axis in range(rank or 0)]
    values = (host.held(place._replace(path=path), pointer.node) for path in paths)
    return tuple(each if isinstance(each, int) else None for each in values)


def _range(site: Site) -> Extents | None:
    host, node = _initializer(site, "NDRange")
    if text_of(node).endswith("NullRange"):
        return ()
    if node.type.endswith("_list") or (node.type == "call_expression" and callee_of(node) == "NDRange"):
        given = arguments_of(node)
        is_a_copy = len(given) == 1 and text_of(given[0]).endswith("NullRange")
        return () if is_a_copy else tuple(map(host.integer, given))
    return None if (count := host.integer(node)) is None else (count,)
