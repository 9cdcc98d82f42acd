"""What a variable of a C or C++ host surely holds at a place, from the syntax tree alone.

A *place* is a variable with a *path* of fields and indexes. A *write* gives a place a value, or lends it to code that
may. A write *reaches* a use if it is the only one, or if it is the last and no way to the use goes round it.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cache
from typing import NamedTuple

from kernel_lsp.frontends.c.conditions import conditionals_of
from kernel_lsp.frontends.c.lexer import DIRECTIVE, WORD, code_of, uncommented
from kernel_lsp.frontends.host import cxx_syntax as syntax
from kernel_lsp.frontends.host import host_types
from kernel_lsp.frontends.host.cxx import callee_of, literal_value
from kernel_lsp.frontends.host.cxx_syntax import Node, ancestors, text_of
from kernel_lsp.frontends.host.values import combined
from kernel_lsp.model.text import decode, encode

_DEEPEST = 40
_DECLARATIONS = ("declaration", "parameter_declaration", "optional_parameter_declaration", "field_declaration")
_LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")
_FUNCTIONS = ("function_definition", "lambda_expression")
_DEFINITION = re.compile(rb"\s*(\w+)(\([^)]*\))?(.*)", re.DOTALL)
_ONLY_READS = re.compile(
    r"cl(SetKernelArg|Create|EnqueueNDRangeKernel).*|setArg|NDRange|dim3|Kernel|Local|f?printf|c_str",
)
_NULLS = ("0", "NULL", "nullptr")


class Variable(NamedTuple):
    name: str
    scope: Node
    declaration: Node | None = None
    declarator: Node | None = None

    def has(self, word: str) -> bool:
        return self.declaration is not None and word in map(text_of, self.declaration.children)


class Place(NamedTuple):
    variable: Variable
    path: tuple[str | int | None, ...]
    """An index that is not constant is None."""
    node: Node


class Write(NamedTuple):
    place: Place
    node: Node
    value: Node | None = None
    is_loan: bool = False


class Macro(NamedTuple):
    body: bytes
    words: frozenset[bytes]
    is_constant: bool
    """It has no parameters, and does not give way to a flag."""


def function_of(node: Node) -> Node | None:
    return next((each for each in (node, *ancestors(node)) if each.type in _FUNCTIONS), None)


def holds(outer: Node, inner: Node) -> bool:
    return outer.start_byte <= inner.start_byte and inner.end_byte <= outer.end_byte


def bare(node: Node) -> Node:
    """Without parentheses and casts."""
    while True:
        if node.type == "cast_expression" or (node.type == "parenthesized_expression" and node.named_children):
            node = node.named_children[-1]
        elif node.type == "call_expression" and callee_of(node).endswith("_cast") and arguments_of(node):
            node = arguments_of(node)[0]
        else:
            return node


def arguments_of(node: Node) -> list[Node]:
    """Of a call, or of the list itself. The grammar takes `Type name(a, b)` for a function, and `a` for a type."""
    given = (node.child_by_field_name("arguments") or node).named_children
    return [each.named_children[0] if each.type == "parameter_declaration" else each for each in given]


def is_null(node: Node) -> bool:
    return text_of(bare(node)) in _NULLS


def addressed(node: Node) -> Node | None:
    """The `x` of `&x`."""
    node = bare(node)
    return bare(node.named_children[-1]) if node.type == "pointer_expression" and text_of(node)[0] == "&" else None


class Host:
    def __init__(self, data: bytes, headers: Iterable[bytes], *, is_c: bool) -> None:
        self.data, self.root, self._is_c = data, syntax.parse(data), is_c
        self.macros: dict[str, list[Macro]] = defaultdict(list)
        for text in (data, *headers):
            for name, macro in _macros(text):
                self.macros[name].append(macro)
        self._offsets: dict[bytes, list[int]] = defaultdict(list)
        for word in WORD.finditer(uncommented(data)):
            self._offsets[word[0]].append(word.start())
        self.named, self._variables, self.writes = cache(self._named), cache(self._declared), cache(self._writes)
        self.variable, self._mentions = cache(self._variable), cache(self._mentions_by_variable)
        self._function_of = cache(function_of)
        self._open: set[object] = set()

    def _named(self, name: str) -> list[Node]:
        nodes = (self.root.descendant_for_byte_range(at, at + 1) for at in self._offsets.get(encode(name), ()))
        return [each for each in nodes if each and each.type.endswith("identifier")]

    def _declared(self, name: str) -> list[Variable]:
        found = []
        for declarator in self.named(name):
            while (parent := declarator.parent) and parent.type.endswith("declarator"):
                if parent.named_children[0] != declarator and parent.child_by_field_name("declarator") != declarator:
                    break
                declarator = parent
            if not parent or declarator not in parent.children_by_field_name("declarator"):
                continue
            scope = parent if parent.type == "for_range_loop" else parent.parent
            if scope and scope.type == "parameter_list":
                owner = next((each for each in ancestors(scope) if not each.type.endswith("declarator")), scope)
                scope = owner if owner.type in (*_FUNCTIONS, "catch_clause") else scope
            if scope and parent.type in (*_DECLARATIONS, "for_range_loop"):
                found.append(
                    Variable(name, self.root if scope.type == "declaration_list" else scope, parent, declarator)
                )
        return found

    def _variable(self, name: Node) -> Variable:
        """It has no declaration if the file shows none, or several."""
        declared, at = self._variables(text_of(name)), name.start_byte
        last = bisect_right(declared, at, key=lambda each: each.declaration.start_byte if each.declaration else 0)
        seen = (declared[index] for index in reversed(range(last)) if declared[index].scope.end_byte > at)
        nearest, other = next(seen, None), next(seen, None)
        if nearest and not (other and other.scope == nearest.scope):
            return nearest
        return Variable(text_of(name), nearest.scope if nearest else self.root)

    def _mentions_by_variable(self, name: str) -> dict[Variable, list[Node]]:
        found: dict[Variable, list[Node]] = defaultdict(list)
        for node in (each for each in self.named(name) if each.type != "field_identifier"):
            found[self.variable(node)].append(node)
        return found

    def place(self, node: Node) -> Place | None:
        if node.type in ("identifier", "type_identifier"):
            return Place(self.variable(node), (), node)
        if node.type not in ("field_expression", "subscript_expression") or len(node.named_children) != 2:
            return None
        whole, part = node.named_children
        if (outer := self.place(whole)) is None:
            return None
        step = text_of(part) if node.type == "field_expression" else self.integer((part.named_children or [part])[0])
        return Place(outer.variable, (*outer.path, step), node)

    def uses(self, variable: Variable) -> Iterator[Place]:
        """Each as far as its path goes. A method's name is no part of that."""
        for node in self._mentions(variable.name)[variable]:
            while (parent := node.parent) and parent.type in ("field_expression", "subscript_expression"):
                if parent.named_children[0] != node or (parent.parent and parent.parent.type == "call_expression"):
                    break
                node = parent
            if place := self.place(node):
                yield place

    def macros_using(self, variable: Variable) -> Iterator[Node]:
        names = (name for name, each in self.macros.items() if any(encode(variable.name) in it.words for it in each))
        return (node for name in names for node in self.named(name) if holds(variable.scope, node))

    def _writes(self, variable: Variable) -> list[Write]:
        found = [write for place in self.uses(variable) if (write := self._write(place))]
        lent = (Write(Place(variable, (), each), each, is_loan=True) for each in self.macros_using(variable))
        # What `const char *` points to cannot change, but where it points can.
        is_constant = variable.has("const") or variable.has("constexpr")
        return [each for each in (*found, *lent) if not (each.is_loan and is_constant)]

    def _write(self, place: Place) -> Write | None:
        node, variable = place.node, place.variable
        if (declarator := variable.declarator) and holds(declarator, node) and variable.declaration:
            value = declarator.child_by_field_name("value") or declarator.child_by_field_name("parameters")
            if value and holds(value, node):
                return None
            return Write(place, declarator, value) if value or variable.declaration.type != "declaration" else None
        if (parent := node.parent) is None:
            return None
        sign, is_first = text_of(parent.child_by_field_name("operator")), parent.named_children[0] == node
        if parent.type == "assignment_expression" and is_first:
            return Write(place, parent, parent.named_children[-1] if sign == "=" else None)
        if (parent.type in ("update_expression", "init_declarator") and is_first) or (sign == ">>" and not is_first):
            return Write(place, parent)
        call, is_addressed = self.call_given(place), addressed(parent) is not None
        if call and _ONLY_READS.fullmatch(callee_of(call)):
            return None
        is_whole_array = not place.path and not text_of(declarator).partition("=")[0].strip().isidentifier()
        if is_addressed or (call and (is_whole_array or not self._is_c or callee_of(call) in self.macros)):
            return Write(place, parent, is_loan=not is_addressed)
        return None

    def call_given(self, place: Place) -> Node | None:
        """The call that gets the place or its address, or whose object it is."""
        around = ("argument_list", "field_expression", "pointer_expression", "cast_expression")
        outer = next(
            (each for each in ancestors(place.node) if each.type not in (*around, "parenthesized_expression")), None
        )
        return outer if outer and outer.type == "call_expression" else None

    def reaching(self, place: Place, use: Node, *, is_handle: bool = False) -> Write | None:
        """A handle is passed by value, and holds nothing while it is null."""
        if None in place.path:
            return None
        writes = [
            each
            for each in self.writes(place.variable)
            if all(a is None or a == b for a, b in zip(each.place.path, place.path, strict=False))
            and not (is_handle and (each.is_loan or len(each.place.path) > len(place.path)))
            and not (is_handle and each.value and is_null(each.value))
        ]
        if len(writes) == 1 and place.variable.declaration:
            return writes[0] if None not in writes[0].place.path else None
        earlier = [each for each in writes if each.node.end_byte <= use.start_byte]
        last = max(earlier, key=lambda each: each.node.end_byte, default=None)
        if last is None or None in last.place.path or not self._always_precedes(last.node, use):
            return None
        loops = [each for each in ancestors(use) if each.type in _LOOPS and not _repeats(each, last.node)]
        function = function_of(use)
        is_unsure = any(
            self._function_of(each.node) != function or any(_repeats(loop, each.node) for loop in loops)
            for each in writes
        )
        return None if is_unsure else last

    def _always_precedes(self, write: Node, use: Node) -> bool:
        conditionals = conditionals_of(self.data)
        needed, given = conditionals.at(write.start_byte), conditionals.at(use.start_byte)
        for outer in ancestors(write):
            if outer.type == "conditional_expression" or text_of(outer.child_by_field_name("operator")) in ("&&", "||"):
                return False
            if outer.type.endswith(("statement", "declaration")):
                block = outer.parent
                is_in_a_block = block is not None and block.type in ("compound_statement", "case_statement")
                return bool(block and is_in_a_block and holds(block, use)) and given[: len(needed)] == needed
        return False

    def integer(self, node: Node) -> int | None:
        value = self.value(node)
        return value if isinstance(value, int) else None

    def string(self, node: Node) -> str | None:
        value = self.value(node)
        return value if isinstance(value, str) else None

    def value(self, node: Node | None) -> int | str | None:
        if node is None or node in self._open or len(self._open) > _DEEPEST:
            return None
        self._open.add(node)
        try:
            return self._evaluate(bare(node))
        finally:
            self._open.discard(node)

    def _evaluate(self, node: Node) -> int | str | None:
        children, sign = node.named_children, text_of(node.child_by_field_name("operator"))
        match node.type:
            case "number_literal" | "string_literal":
                return value if isinstance(value := literal_value(node), int | str) else None
            case "argument_list" | "initializer_list" if len(children) == 1:
                return self.value(children[0])
            case "call_expression" if callee_of(node) == "c_str":
                return self.value(children[0].child_by_field_name("argument"))
            case "sizeof_expression":
                return self._size_of(bare(children[0]))
            case "binary_expression" if len(children) == 2:
                left, right = map(self.integer, children)
                if left is None or right is None or (sign in ("/", "%") and min(left, right) < 0):
                    return None
                return value if isinstance(value := combined("//" if sign == "/" else sign, left, right), int) else None
            case "update_expression":
                before = self.integer(children[0])
                is_prefix = text_of(node).startswith(sign)
                return None if before is None else before + is_prefix * (1 if sign == "++" else -1)
            case "identifier" | "type_identifier" if text_of(node) in self.macros:
                macro, *others = self.macros[text_of(node)]
                is_closed = (
                    macro.is_constant and not others and all(decode(each) in self.macros for each in macro.words)
                )
                return self.value(syntax.parse_expression(macro.body)) if is_closed else None
        place = self.place(node)
        return self.held(place, node) if place else None

    def held(self, place: Place, use: Node) -> int | str | None:
        variable, write = place.variable, self.reaching(place, use)
        if write is None:
            return None
        is_shared = function_of(write.node) is None and not any(map(variable.has, ("const", "constexpr", "static")))
        if write.node.type == "update_expression" and write.node != use.parent:
            before = self.integer(write.place.node)
            return None if before is None else before + (1 if "++" in text_of(write.node) else -1)
        if write.place.path == place.path:
            value = self.value(write.value)
        else:
            items = write.value.named_children if write.value and write.value.type == "initializer_list" else []
            index = place.path[-1] if place.path and write.place.path == place.path[:-1] else None
            value = self.value(items[index]) if isinstance(index, int) and 0 <= index < len(items) else None
        # Another file may change a global number, and a real variable does not divide as an integer does.
        is_unsure = isinstance(value, int) and (is_shared or self.type_of(place.node).is_float)
        return None if is_unsure else value

    def type_of(self, node: Node) -> host_types.HostType:
        variable = self.variable(node) if node.type == "identifier" else None
        if not (variable and variable.declaration and (declarator := variable.declarator)):
            return host_types.HostType()
        while declarator.type in ("init_declarator", "reference_declarator"):
            declarator = declarator.named_children[0]
        spelling = text_of(variable.declaration.child_by_field_name("type"))
        is_plain = declarator.type == "identifier" and spelling not in self.macros
        return host_types.named(spelling if is_plain else "")

    def _size_of(self, node: Node) -> int | None:
        """The grammar takes a type's name in `sizeof(cl_int)` for a variable."""
        return None if text_of(node) in self.macros else host_types.named(text_of(node)).size or self.type_of(node).size


def _repeats(loop: Node, node: Node) -> bool:
    start = loop.child_by_field_name("initializer")
    return holds(loop, node) and not (start and holds(start, node))


def _macros(data: bytes) -> Iterator[tuple[str, Macro]]:
    for directive in DIRECTIVE.finditer(uncommented(data)):
        if directive[1] == b"define" and (found := _DEFINITION.match(directive[2])):
            name, parameters, body = decode(found[1]), found[2] or b"", found[3].strip()
            words = frozenset(re.findall(rb"\b[A-Za-z_]\w*", code_of(body))) - frozenset(WORD.findall(parameters))
            is_a_default = any(
                re.search(rf"\b{name}\b", each) for each in conditionals_of(data).tests_at(directive.start())
            )
            # Text that is pasted without its parentheses need not keep its value.
            is_one_term = re.fullmatch(rb'\w+|\(.*\)|"[^"]*"', body, re.DOTALL)
            yield name, Macro(body, words, bool(is_one_term) and not parameters and not is_a_default)
