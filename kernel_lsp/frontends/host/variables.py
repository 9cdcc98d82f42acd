"""What a variable of a C or C++ host surely holds at a place, from the syntax tree alone.

A *place* is a variable with a *path* of fields and indexes. A *write* gives a place a value, or lends it to code that
may. A write *reaches* a use if it is the only one, or if it is the last and no way to the use goes round it.
"""

import re
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from kernel_lsp.frontends.c.conditions import conditionals_of
from kernel_lsp.frontends.c.lexer import WORD, uncommented
from kernel_lsp.frontends.host import cxx_syntax as syntax
from kernel_lsp.frontends.host import host_types
from kernel_lsp.frontends.host.cxx import literal_value
from kernel_lsp.frontends.host.cxx_syntax import (
    FUNCTIONS,
    Node,
    addressed,
    ancestors,
    bare,
    callee_of,
    function_of,
    holds,
    is_null,
    text_of,
)
from kernel_lsp.frontends.host.declarations import Macro, enumerators_in, macros_in
from kernel_lsp.frontends.host.values import combined
from kernel_lsp.model.text import SourceText, decode, encode

_DEEPEST = 40
_DECLARATIONS = ("declaration", "parameter_declaration", "optional_parameter_declaration", "field_declaration")
_LOOPS = ("for_statement", "for_range_loop", "while_statement", "do_statement")
_ONLY_READS = re.compile(
    r"cl(SetKernelArg|Create|EnqueueNDRangeKernel).*|setArg|enqueueNDRangeKernel|EnqueueArgs|NDRange|dim3|Kernel|Local"
    r"|f?printf|c_str|hipLaunchKernelGGL"
)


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


class Host:
    def __init__(self, source: SourceText, headers: tuple[bytes, ...]) -> None:
        self.source, self.headers, self.data = source, headers, (data := source.data)
        self.root, self._is_c = syntax.parse(data), source.path.endswith(".c")
        self.macros: dict[str, list[Macro]] = defaultdict(list)
        for text in (data, *headers):
            for name, macro in macros_in(text):
                self.macros[name].append(macro)
        self._offsets: dict[bytes, list[int]] = defaultdict(list)
        for word in WORD.finditer(uncommented(data)):
            self._offsets[word[0]].append(word.start())
        self.named, self.declared, self.writes = cache(self._named), cache(self._declared), cache(self._writes)
        self.variable, self.mentions = cache(self._variable), cache(self._mentions_by_variable)
        self._function_of = cache(function_of)
        self._macros_with = cache(self._macros_with_word)
        self._block_of, self._conditionals = cache(_block_of), conditionals_of(data)
        self._writes_under = cache(self._writes_by_first_step)
        self._open: set[object] = set()
        self._values: dict[Node | None, int | str | None] = {}
        self._cuts, self._constant = 0, cache(self._enumerator)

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
                scope = owner if owner.type in (*FUNCTIONS, "catch_clause") else scope
            if scope and parent.type in (*_DECLARATIONS, "for_range_loop"):
                found.append(
                    Variable(name, self.root if scope.type == "declaration_list" else scope, parent, declarator)
                )
        return found

    def _variable(self, name: Node) -> Variable:
        """It has no declaration if the file shows none, or several."""
        declared, at = self.declared(text_of(name)), name.start_byte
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
        for node in self.mentions(variable.name)[variable]:
            while (parent := node.parent) and parent.type in ("field_expression", "subscript_expression"):
                if parent.named_children[0] != node or (parent.parent and parent.parent.type == "call_expression"):
                    break
                node = parent
            if place := self.place(node):
                yield place

    def macros_using(self, variable: Variable) -> Iterator[Node]:
        names = self._macros_with(variable.name)
        return (node for name in names for node in self.named(name) if holds(variable.scope, node))

    def _macros_with_word(self, word: str) -> list[str]:
        wanted = encode(word)
        return [name for name, each in self.macros.items() if any(wanted in it.words for it in each)]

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
        under = self._writes_under(place.variable)
        near = [*under.get(None, ()), *under.get(place.path[0], ())] if place.path else self.writes(place.variable)
        writes = [
            each
            for each in near
            if all(a is None or a == b for a, b in zip(each.place.path, place.path, strict=False))
            and not (is_handle and (each.is_loan or len(each.place.path) > len(place.path)))
            and not (is_handle and each.value and is_null(each.value))
        ]
        if len(writes) == 1 and place.variable.declaration:
            return writes[0] if None not in writes[0].place.path else None
        last = self.last_before([each.node for each in writes], use)
        found = [each for each in writes if [each.node] == last and None not in each.place.path]
        return found[0] if found else None

    def _writes_by_first_step(self, variable: Variable) -> dict[str | int | None, list[Write]]:
        """One object may have thousands of fields. None has the writes that may be to any."""
        found: dict[str | int | None, list[Write]] = defaultdict(list)
        for each in self.writes(variable):
            found[each.place.path[0] if each.place.path else None].append(each)
        return found

    def last_before(self, writes: list[Node], use: Node) -> list[Node] | None:
        """Those that may be the last to run before the use. None if a way to the use goes round all of them."""
        earlier = sorted((each for each in writes if each.end_byte <= use.start_byte), key=lambda each: each.end_byte)
        at = next((at for at in reversed(range(len(earlier))) if self._always_precedes(earlier[at], use)), None)
        if at is None:
            return None
        loops = [each for each in ancestors(use) if each.type in _LOOPS and not _repeats(each, earlier[at])]
        function = self._function_of(use)
        others = (
            each for each in writes if self._function_of(each) != function or any(_repeats(it, each) for it in loops)
        )
        return list(dict.fromkeys([*earlier[at:], *others]))

    def _always_precedes(self, write: Node, use: Node) -> bool:
        block = self._block_of(write)
        if block is None or not holds(block, use):
            return False
        needed, given = self._conditionals.at(write.start_byte), self._conditionals.at(use.start_byte)
        return given[: len(needed)] == needed

    def integer(self, node: Node) -> int | None:
        value = self.value(node)
        return value if isinstance(value, int) else None

    def string(self, node: Node) -> str | None:
        value = self.value(node)
        return value if isinstance(value, str) else None

    def value(self, node: Node | None) -> int | str | None:
        if node is None or node in self._values:
            return self._values.get(node)
        if node in self._open or len(self._open) > _DEEPEST:
            self._cuts += 1
            return None
        self._open.add(node)
        cuts, value = self._cuts, self._evaluate(bare(node))
        self._open.discard(node)
        if value is not None or cuts == self._cuts:  # Else it may be known from a lesser depth.
            self._values[node] = value
        return value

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
                return self.size_of(bare(children[0]))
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
            case "qualified_identifier":
                return self._constant(text_of(node).rpartition("::")[2])
            case "identifier" if not self.variable(node).declaration and self._constant(text_of(node)) is not None:
                return self._constant(text_of(node))
        place = self.place(node)
        return self.held(place, node) if place else None

    def _enumerator(self, name: str) -> int | None:
        texts = (each for each in (self.data, *self.headers) if b"enum" in each and encode(name) in each)
        values = {enumerators_in(each)[name] for each in texts if name in enumerators_in(each)}
        return values.pop() if len(values) == 1 else None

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

    def size_of(self, node: Node) -> int | None:
        """The grammar takes a type's name in `sizeof(cl_int)` for a variable."""
        return None if text_of(node) in self.macros else host_types.named(text_of(node)).size or self.type_of(node).size


def _block_of(write: Node) -> Node | None:
    """The block that cannot run past the write without making it."""
    for outer in ancestors(write):
        if outer.type == "conditional_expression" or text_of(outer.child_by_field_name("operator")) in ("&&", "||"):
            return None
        if outer.type.endswith(("statement", "declaration")):
            block = outer.parent
            return block if block and block.type in ("compound_statement", "case_statement") else None
    return None


def _repeats(loop: Node, node: Node) -> bool:
    start = loop.child_by_field_name("initializer")
    return holds(loop, node) and not (start and holds(start, node))
