"""Whether code that was not read can set the arguments of a kernel object, or launch it."""

import re
from collections.abc import Callable, Iterator

from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.frontends.c.lexer import code_of
from kernel_lsp.frontends.host.cxx import callee_of
from kernel_lsp.frontends.host.cxx_syntax import Node, ancestors
from kernel_lsp.frontends.host.variables import Host, Place, arguments_of, bare, function_of, holds
from kernel_lsp.model.text import encode

_ONLY_ASKS = re.compile(r"cl(?:Release|Retain|Get)Kernel\w*|get(?:WorkGroup)?Info|assert")
_TESTS = ("unary_expression", "binary_expression", "condition_clause")


class Escapes:
    def __init__(self, path: str, host: Host, near: Neighbours) -> None:
        self._path, self._host, self._near = path, host, near
        self._harmless: dict[tuple[str, int], bool] = {}

    def stays_in_sight(self, handle: Place, is_read: Callable[[Place, Node], bool]) -> bool:
        """`is_read` tells whether a call that gets the handle has been accounted for."""
        variable = handle.variable
        if variable.declaration is None or variable.declaration.type != "declaration" or variable.has("extern"):
            return False
        if not (function_of(variable.scope) or variable.has("static")) and self._is_shared(variable.name):
            return False
        return all(
            call is not None and (is_read(use, call) or self._only_asks(use, call))
            for use, call in _handovers(self._host, handle)
        )

    def _is_shared(self, name: str) -> bool:
        declared = re.compile(rb"\bextern\b[^;{]*\b%b\b" % re.escape(encode(name)))
        near = self._near
        is_included = any(near.includers(self._path))
        return is_included or any(declared.search(near.data(path)) for path in near.all_mentioning(name))

    def _only_asks(self, use: Place, call: Node) -> bool:
        """Whether each function of the project by that name does nothing else with its parameter."""
        given = list(map(bare, arguments_of(call)))
        if use.node not in given or (name := callee_of(call)) in self._host.macros or not name.isidentifier():
            return False
        if (key := (name, given.index(use.node))) not in self._harmless:
            verdicts = [not any(_handovers(host, place)) for host, place in self._parameters(*key)]
            self._harmless[key] = bool(verdicts) and all(verdicts)
        return self._harmless[key]

    def _parameters(self, function: str, position: int) -> Iterator[tuple[Host, Place]]:
        definition = re.compile(rb"\b%b\s*\([^;{}()]*\)[\s\w]*\{" % re.escape(encode(function)))
        for data in map(self._near.data, self._near.all_mentioning(function)):
            if not definition.search(code_of(data)):
                continue
            host = Host(data, (), is_c=False)
            for name in host.named(function):
                head = next((each for each in ancestors(name) if each.type == "function_declarator"), None)
                listed = head.child_by_field_name("parameters") if head and function_of(head) else None
                for parameter in listed.named_children[position : position + 1] if listed else ():
                    while parameter.named_children:
                        parameter = parameter.named_children[-1]
                    if place := host.place(parameter):
                        yield host, place


def _handovers(host: Host, handle: Place) -> Iterator[tuple[Place, Node | None]]:
    """The uses that do more than create, test, ask about or release it, each with the call that it goes to."""
    variable = handle.variable
    if variable.scope.has_error or any(host.macros_using(variable)):
        yield handle, None
    written = {each.place.node for each in host.writes(variable) if each.value}
    for use in host.uses(variable):
        is_another = any(None not in (a, b) and a != b for a, b in zip(use.path, handle.path, strict=False))
        is_declared = variable.declarator is not None and holds(variable.declarator, use.node)
        is_tested = use.node.parent is not None and use.node.parent.type in _TESTS
        call = host.call_given(use)
        is_asked = call is not None and _ONLY_ASKS.fullmatch(callee_of(call))
        if not (is_another or is_declared or is_tested or is_asked or use.node in written):
            yield use, call
