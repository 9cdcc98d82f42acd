"""The functions of a C or C++ host, and the calls that lead into them. A macro with parameters counts as one."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from kernel_lsp.frontends.c.lexer import words_of
from kernel_lsp.frontends.host.cxx_syntax import Node, ancestors, arguments_of, bare, function_of, holds, text_of
from kernel_lsp.frontends.host.declarations import Macro
from kernel_lsp.frontends.host.variables import Host
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText

_CHOICES = ("if_statement", "switch_statement", "conditional_expression")
_OF_AN_ERROR_CHECK = re.compile(r"(?i)\w*(?:err|status)\w*|ret|res|result|rc|CL_\w+|NULL|nullptr")
_AROUND_A_NAME = ("qualified_identifier", "template_function", "template_method", "field_expression", "dependent_name")


class Site(NamedTuple):
    host: Host
    node: Node

    @property
    def span(self) -> Span:
        return self.host.source.span_of_bytes(*self.node.byte_range)

    @property
    def is_in_a_macro(self) -> bool:
        """Its text is made up, and has no place in any file."""
        return not self.host.source.path


class Function(NamedTuple):
    host: Host
    node: Node

    @property
    def head(self) -> Node | None:
        head = self.node.child_by_field_name("declarator")
        while head and not head.type.endswith("function_declarator"):
            head = head.named_children[-1] if head.named_children else None
        return head

    @property
    def full_name(self) -> str:
        """With its class, if it is defined outside that. Empty for a lambda."""
        return text_of(self.head.child_by_field_name("declarator")) if self.head else ""

    @property
    def name(self) -> str:
        return self.full_name.rpartition("::")[2]

    @property
    def parameters(self) -> list[Node]:
        """Their declarations."""
        listed = self.head.child_by_field_name("parameters") if self.head else None
        return listed.named_children if listed else []

    def parameter_name(self, position: int) -> Node | None:
        given = self.parameters[position : position + 1]
        node = given[0].child_by_field_name("declarator") if given and "variadic" not in given[0].type else None
        while node and node.named_children:
            node = node.child_by_field_name("declarator") or node.named_children[-1]
        return node if node and node.type == "identifier" else None

    def position_of(self, declaration: Node | None) -> int | None:
        return self.parameters.index(declaration) if declaration and declaration in self.parameters else None

    def is_by_reference(self, position: int) -> bool:
        """Whether an assignment in the function may change the caller's variable."""
        spelling = text_of(self.parameters[position]).partition("=")[0]
        return not self.host.source.path or (bool({*spelling} & {*"&*["}) and not spelling.startswith("const"))


class Frame(NamedTuple):
    call: Site
    function: Function


Frames = tuple[Frame, ...]
"""The calls that have led to a place, the outermost first."""


def call_of(name: Node) -> Node | None:
    """The call whose function has this name."""
    node = name
    while (parent := node.parent) and parent.type in _AROUND_A_NAME:
        if node not in (parent.child_by_field_name("name"), parent.child_by_field_name("field"), parent.children[-1]):
            return None
        node = parent
    return parent if parent and parent.type == "call_expression" and parent.named_children[0] == node else None


def defined_in(host: Host, name: str) -> list[Function]:
    names = [each for each in host.named(name) if not call_of(each)]
    functions = ((each, Function(host, function_of(each) or each)) for each in names)
    return [it for node, it in functions if it.head and holds(it.head.named_children[0], node) and it.name == name]


@lru_cache(maxsize=256)
def as_a_function(macro: Macro) -> Function | None:
    listed = b", ".join(b"auto %b" % each for each in macro.parameters or ())
    body = re.sub(rb"\\[ \t]*(?=[\r\n])", b"", macro.body)
    host = Host(SourceText("", b"void _(%b) { %b; }" % (listed, body)), ())
    is_read = macro.parameters and b"##" not in body and not host.root.has_error
    return Function(host, host.root.children[0]) if is_read else None


def position_as_parameter(site: Site) -> tuple[Function, int] | None:
    """Of a name that is a parameter, and is never changed."""
    variable = site.host.variable(site.node) if site.node.type in ("identifier", "type_identifier") else None
    if variable is None or (at := Function(site.host, variable.scope).position_of(variable.declaration)) is None:
        return None
    return (Function(site.host, variable.scope), at) if len(site.host.writes(variable)) == 1 else None


def as_given(site: Site, frames: Frames) -> Site:
    """For a parameter, the argument that the calls have handed down."""
    for call, function in (each for each in reversed(frames) if each.function.host is site.host):
        found = position_as_parameter(site._replace(node=bare(site.node)))
        if found and found[0] != function:
            continue
        if not found or found[1] >= len(given := arguments_of(call.node)):
            break
        site = Site(call.host, given[found[1]])
    return site


def may_be_skipped(node: Node, frames: Frames) -> bool:
    """Whether a function may run this for some of its callers only. A test for an error does not count."""
    inner = [*(each.call.node for each in frames[1:]), node]
    return any(
        not all(map(_OF_AN_ERROR_CHECK.fullmatch, words_of(condition.text or b"")))
        for frame, each in zip(frames, inner, strict=False)
        for condition in _conditions_before(frame.function, each)
    )


def _conditions_before(function: Function, node: Node) -> Iterator[Node]:
    """Those around it, and those around an earlier `return`."""
    for each in (node, *(it for it in returns_of(function) if it.start_byte < node.start_byte)):
        choices = (it for it in ancestors(each) if it.type in _CHOICES and holds(function.node, it))
        conditions = filter(None, (it.child_by_field_name("condition") for it in choices))
        yield from (it for it in conditions if not holds(it, node))


def returns_of(function: Function) -> list[Node]:
    root, start = function.node, function.node.start_byte
    words = re.finditer(rb"\breturn\b", root.text or b"")
    keywords = (root.descendant_for_byte_range(start + each.start(), start + each.end()) for each in words)
    statements = (each.parent for each in keywords if each and each.type == "return" and each.parent)
    return [each for each in statements if function_of(each) == root]
