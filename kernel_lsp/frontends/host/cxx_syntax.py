"""The syntax tree of a C or C++ host file, and the declaration that a name refers to."""

import re
from collections.abc import Iterator
from functools import cache

import tree_sitter
import tree_sitter_cpp
from tree_sitter import Node as Node

from kernel_lsp.frontends.c.lexer import DIRECTIVE, blank, closing, uncommented
from kernel_lsp.model.text import decode

FUNCTIONS = ("function_definition", "lambda_expression")
_NULLS = ("0", "NULL", "nullptr")
_MACRO_AFTER_A_LITERAL = re.compile(rb'(?<!\\)"\s+[A-Z_][A-Z_\d]*\(')
# The grammar fails on `CHECK((k = f(&e), e))` and on `CHECK(e, cl::Kernel k(…))`, so one layer is taken off each.
_IN_A_CHECK = re.compile(rb"\((?:(?<=[A-Z]\()(?P<pair>\()(?=[\w.>\[\] *-]+=[^=])|\w+,\s*(?=cl::\w+\s+\w+\s*[(=]))")
_EXPORTED = re.compile(rb"(?:class|struct)\s+([A-Z][A-Z_\d]+)\s+(?!final\b)\w+\s*(?:final\s*)?[:{]")
_LITERAL_NEXT = re.compile(rb'\s+"')
_DECLARATIONS = ("declaration", "field_declaration", "parameter_declaration", "optional_parameter_declaration")
_HOLDS_DECLARATIONS = (
    *("parameter_list", "function_declarator", "pointer_declarator", "reference_declarator", "enum_specifier"),
    *("enumerator_list", "namespace_definition", "declaration_list", "linkage_specification"),
)


@cache
def _parser() -> tree_sitter.Parser:
    return tree_sitter.Parser(tree_sitter.Language(tree_sitter_cpp.language()))


def parse(data: bytes) -> Node:
    """Each byte keeps its offset. All branches of a conditional are read, since one may stand inside an expression."""
    text = bytearray(
        DIRECTIVE.sub(lambda found: found[0] if found[1] == b"define" else blank(found[0]), uncommented(data))
    )
    text = text.replace(b"\\\r\n", b" \\\n")
    # The grammar has no place for `"a" STRINGIFY(b) "c"`, so it is read as a sum.
    for found in _MACRO_AFTER_A_LITERAL.finditer(bare := bytes(text)):
        text[found.start() + 1] = ord("+")
        if (end := closing(bare, found.end())) and _LITERAL_NEXT.match(bare, end + 1):
            text[end + 1] = ord("+")
    for found in _EXPORTED.finditer(bare):
        text[slice(*found.span(1))] = blank(found[1])
    for found in _IN_A_CHECK.finditer(bare):
        start = found.start() if found["pair"] else bare.rfind(b"\n", 0, found.start()) + 1
        is_whole = found["pair"] or re.fullmatch(rb"\s*[A-Z_]+\s*", bare[start : found.start()])
        if is_whole and (end := closing(bare, found.end())):
            first = found.end() - 1 if found["pair"] else start
            text[first : found.end()], text[end] = blank(bare[first : found.end()]), ord(" ")
    return _parser().parse(bytes(text)).root_node


def parse_expression(text: bytes) -> Node | None:
    root = parse(b"auto _ = %b;" % text)
    declarator = None if root.has_error else root.children[0].child_by_field_name("declarator")
    return declarator and declarator.child_by_field_name("value")


def text_of(node: Node | None) -> str:
    return decode(node.text or b"") if node else ""


def ancestors(node: Node) -> Iterator[Node]:
    while parent := node.parent:
        yield (node := parent)


def callee_of(call: Node) -> str:
    """Without its scope, its object and its template arguments."""
    name = text_of(call.child_by_field_name("function")).partition("<")[0]
    return name.replace("->", ".").replace("::", ".").rpartition(".")[2]


def function_of(node: Node) -> Node | None:
    return next((each for each in (node, *ancestors(node)) if each.type in FUNCTIONS), None)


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


def nodes_at(scope: Node, word: bytes) -> Iterator[Node]:
    """The innermost node at each place where `word` stands."""
    text, at = scope.text or b"", -1
    while (at := text.find(word, at + 1)) >= 0:
        start = scope.start_byte + at
        if node := scope.descendant_for_byte_range(start, start + len(word)):
            yield node


def declarations_of(scope: Node, name: str) -> list[tuple[Node, Node]]:
    """Each declaration of `name` that the code in `scope` sees, with its declarator."""
    return list(_declared_in(scope, name))


def _declared_in(scope: Node, name: str) -> Iterator[tuple[Node, Node]]:
    for child in scope.named_children:
        if child.type in _HOLDS_DECLARATIONS:
            yield from _declared_in(child, name)
        elif child.type == "enumerator" and text_of(child.child_by_field_name("name")) == name:
            yield child, child
        elif child.type in _DECLARATIONS and name in text_of(child):
            declarators = child.children_by_field_name("declarator")
            yield from ((child, each) for each in declarators if _declared_name(each) == name)


def _declared_name(declarator: Node) -> str:
    while declarator.named_children and declarator.type != "function_declarator":
        declarator = declarator.child_by_field_name("declarator") or declarator.named_children[-1]
    return text_of(declarator)


def is_changed(scope: Node, name: str) -> bool:
    """Whether it is assigned, counted, read into, or has its address taken."""
    for node in nodes_at(scope, name.encode()):
        if (parent := node.parent) is None or text_of(node) != name:
            continue
        sign, is_first = text_of(parent.child_by_field_name("operator")), parent.named_children[0] == node
        if parent.type == "update_expression" or (parent.type == "assignment_expression" and is_first):
            return True
        if (parent.type, sign) == ("pointer_expression", "&") or (sign == ">>" and not is_first):
            return True
    return False
