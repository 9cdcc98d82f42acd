"""Where a C or C++ host makes a kernel object by a name that its text shows, itself or through a helper."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from kernel_lsp.areas.launch.flows import Trail
from kernel_lsp.areas.launch.host_code import HostCode
from kernel_lsp.frontends.host.cxx_syntax import Node, ancestors, arguments_of, bare, callee_of, holds, text_of
from kernel_lsp.frontends.host.functions import Frame, Frames, Site, as_given, call_of, position_as_parameter
from kernel_lsp.frontends.host.variables import Host

_FUNCTORS = ("make_kernel", "KernelFunctor")
_DEEPEST = 3
_NAME = re.compile(rb'"[A-Za-z_]\w*"\s*[,)]')
_MAY_CREATE = re.compile(r"(?i)kern|krnl|program|build|load|create|compile|setup|init")
_NEVER_CREATES = re.compile(r"cl[A-Z]\w+|Kernel|make_kernel|KernelFunctor|(?i:.*(?:err|check|log|print).*)")
_USES_THE_NAMESPACE = re.compile(rb"using\s+(?:namespace\s+cl|cl::Kernel)\s*;")


class Creation(NamedTuple):
    site: Site
    """A call, or the arguments of a variable's constructor."""
    program: Site
    name: str
    named_at: Site
    trail: Trail
    types: list[Node] | None
    """Of a functor."""


class Creations:
    def __init__(self, code: HostCode) -> None:
        self._code = code
        self._direct: dict[Host, list[tuple[Node, list[Node] | None]]] = {}

    def named_in(self, host: Host) -> Iterator[Creation]:
        for node, types in self._made_in(host):
            yield from _named(Site(host, node), types, ())
        for call in _calls_with_a_name(host):
            yield from (each for each in self._through(Site(host, call), ()) if each.named_at.host is host)

    def _through(self, call: Site, frames: Frames) -> Iterator[Creation]:
        name = callee_of(call.node)
        is_likely = _MAY_CREATE.search(name) or name in call.host.macros
        is_sought = is_likely and len(frames) < _DEEPEST and not _NEVER_CREATES.fullmatch(name)
        functions = self._code.definitions(call) if is_sought else []
        if len(functions) != 1:
            return
        (function,), inner = functions, (*frames, Frame(call, functions[0]))
        host = function.host
        for node, types in self._made_in(host):
            if holds(function.node, node) and position_as_parameter(Site(host, _string_of(arguments_of(node)[1]))):
                yield from _named(Site(host, node), types, inner)
        names = filter(None, map(function.parameter_name, range(len(function.parameters))))
        for each in names:
            if host.string(each) is None and (given := as_given(Site(host, each), inner)).host.string(given.node):
                calls = map(host.call_given, host.uses(host.variable(each)))
                for onward in dict.fromkeys(filter(None, calls)):
                    yield from self._through(Site(host, onward), inner)

    def _made_in(self, host: Host) -> list[tuple[Node, list[Node] | None]]:
        if host not in self._direct:
            calls = ((each, None) for each in map(call_of, host.named("clCreateKernel")) if each)
            found = (*calls, *_constructed(host), *self._members(host))
            self._direct[host] = [each for each in found if len(arguments_of(each[0])) > 1 and not each[0].has_error]
        return self._direct[host]

    def _members(self, host: Host) -> Iterator[tuple[Node, None]]:
        """Those that a constructor initializes, as in `: blur(program, "blur")`."""
        for listed in _lists_with_a_name(host):
            if listed.parent and listed.parent.type == "field_initializer":
                declared = self._code.declarations(host, text_of(listed.parent.named_children[0])).values()
                found = filter(None, (each.declaration for variables in declared for each in variables))
                types = {text_of(each.child_by_field_name("type")) for each in found}
                if types == {"cl::Kernel"}:
                    yield listed, None


def _constructed(host: Host) -> Iterator[tuple[Node, list[Node] | None]]:
    is_bare_allowed = bool(_USES_THE_NAMESPACE.search(host.data))
    for node in (each for name in ("Kernel", *_FUNCTORS) for each in host.named(name)):
        listed = node.next_named_sibling
        types = listed.named_children if listed and listed.type == "template_argument_list" else None
        while node.parent and node.parent.type.startswith(("qualified_", "template_type", "template_function")):
            node = node.parent
        if not (parent := node.parent) or not (text_of(node).lstrip(":").startswith("cl::") or is_bare_allowed):
            continue
        if parent.type in ("call_expression", "new_expression"):
            yield parent, types
        elif parent.type == "compound_literal_expression":
            yield parent.named_children[-1], types
        elif parent.type == "type_descriptor":
            call = next((each for each in ancestors(parent) if each.type == "call_expression"), None)
            if call and callee_of(call) in ("make_unique", "make_shared") and holds(call.named_children[0], node):
                yield call, types
        for declarator in parent.children_by_field_name("declarator") if parent.type == "declaration" else ():
            given = declarator.child_by_field_name("value") or declarator.child_by_field_name("parameters")
            if given and given.type.endswith("_list") and "[" not in text_of(declarator.named_children[0]):
                yield given, types


def _lists_with_a_name(host: Host) -> Iterator[Node]:
    for found in _NAME.finditer(host.data):
        content = host.root.descendant_for_byte_range(found.start(), found.start() + 1)
        literal = content.parent if content else None
        while literal and literal.parent and literal.parent.type == "cast_expression":
            literal = literal.parent
        if literal and (listed := literal.parent) and listed.type == "argument_list":
            yield listed


def _calls_with_a_name(host: Host) -> list[Node]:
    calls = (each.parent for each in _lists_with_a_name(host))
    return list(dict.fromkeys(each for each in calls if each and each.type == "call_expression"))


def _string_of(node: Node) -> Node:
    node = bare(node)
    is_converted = node.type == "call_expression" and callee_of(node) in ("c_str", "data")
    return (node.named_children[0].child_by_field_name("argument") if is_converted else None) or node


def _named(site: Site, types: list[Node] | None, frames: Frames) -> Iterator[Creation]:
    program, given = arguments_of(site.node)[:2]
    host, node = as_given(Site(site.host, _string_of(given)), frames)
    choices = _choices(host, _string_of(node))
    for each in choices:
        if (name := host.string(each)) and name.isidentifier():
            trail = Trail(frames).among(each, choices)
            yield Creation(site, Site(site.host, program), name, Site(host, each), trail, types)


def _choices(host: Host, node: Node) -> list[Node]:
    """The expressions that a name is one of: the arms of `?:`, or a table's elements."""
    if node.type == "conditional_expression":
        return [each for arm in node.named_children[1:] for each in _choices(host, bare(arm))]
    place = host.place(node)
    writes = host.writes(place.variable) if place and place.path == (None,) else []
    if len(writes) == 1 and (table := writes[0].value) and table.type == "initializer_list":
        return table.named_children
    return [node]
