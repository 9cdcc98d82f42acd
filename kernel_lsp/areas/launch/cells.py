"""The variables that hold kernel objects, with all that reads or writes them.

A *cell* is a local variable, or all variables of one name outside functions: a global, or a member of any object. So
an object that is copied or handed on takes none of its kernels out of sight. Pointers and references to a kernel object
count as the object.
"""

import re
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from kernel_lsp.areas.launch.host_code import HostCode
from kernel_lsp.frontends.c.lexer import code_of
from kernel_lsp.frontends.host.cxx_syntax import (
    Node,
    addressed,
    ancestors,
    arguments_of,
    bare,
    callee_of,
    function_of,
    is_null,
    text_of,
)
from kernel_lsp.frontends.host.functions import Function, Site
from kernel_lsp.frontends.host.variables import Host, Variable
from kernel_lsp.model.text import encode

Indexes = tuple[int | str | None, ...]
"""None for one that is not constant."""
APPENDS = ("push_back", "emplace_back")
_NAMES = ("identifier", "field_identifier", "type_identifier")
_CLASSES = ("class_specifier", "struct_specifier")
_EMPTY = re.compile(r"(?:cl::Kernel)?[({](?:0|NULL|nullptr)?[)}]|(?:malloc|calloc)\(.*|new[\w:]+\[.*")
_LISTED = rb"%b(?:\s+\w+(?:\s*\[\w*\])?\s*=?|\))?\s*\{(?!\s*(?:0|NULL|nullptr)?\s*\})[^;]*\}\s*[;,)]"
_OF_THE_API = re.compile(r"cl[A-Z]\w+|enqueue\w+")


class Mention(NamedTuple):
    """A cell's name, with its object and its indexes."""

    site: Site
    indexes: Indexes
    is_doubted: bool = False
    """It may be of another class's member by that name."""

    def overlaps(self, other: "Mention") -> bool:
        return all(None in (a, b) or a == b for a, b in zip(self.indexes, other.indexes, strict=False))


class Write(NamedTuple):
    target: Mention
    node: Node
    """An assignment, a declarator, an element of its list, or a call that sets the cell."""


class Cell(NamedTuple):
    reads: tuple[Mention, ...]
    writes: tuple[Write, ...]
    local: Variable | None
    is_whole: bool
    """Nothing else can name it."""


class Cells:
    def __init__(self, code: HostCode) -> None:
        self._code = code
        self._local, self._shared = cache(self._local_cell), cache(self._shared_cell)
        self._asked: set[tuple[Function, int]] = set()

    def at(self, site: Site) -> Cell | None:
        """The one that an expression or a declarator names."""
        host, name = site.host, name_in(site.node)
        if name is None:
            return None
        is_plain = name.type != "field_identifier" and _whole(name) == name
        variable = host.variable(name) if is_plain else None
        if variable and function_of(variable.scope) and variable.scope.type != "field_declaration_list":
            return self._local(host, variable)
        return None if site.is_in_a_macro else self._shared(host, text_of(name), _class_around(name))

    def _local_cell(self, host: Host, variable: Variable) -> Cell:
        mentions = host.mentions(variable.name)
        # Where the grammar is lost, so are the scopes.
        strays = (it for each, nodes in mentions.items() if not each.declaration for it in nodes)
        is_lost = variable.scope.has_error and any(it.start_byte > variable.scope.start_byte for it in strays)
        names = [(each, _mention(host, each)) for each in mentions[variable] if _whole(each) == each]
        return self._cell(names, [(host, variable)], variable, is_whole=not is_lost)

    def _shared_cell(self, host: Host, name: str, owner: str) -> Cell:
        hosts, declarations, is_whole = self._code.sharing(host, name)
        owners = [_class_name(each.scope) for each in declarations]
        has_namesakes = len({each.scope if it else None for each, it in zip(declarations, owners, strict=True)}) > 1
        is_unsure = not is_whole or any(_is_made_from_a_list(each, hosts) for each in declarations)
        names = []
        for each, node in ((it, node) for it in hosts for node in it.named(name)):
            is_plain = node.type != "field_identifier" and _whole(node) == node
            scope = each.variable(node).scope
            is_local = scope.type == "parameter_list" or (function_of(scope) and scope.type != "field_declaration_list")
            around = _class_around(node)
            is_told = bool(owner and around) and owner in owners and around in owners
            if not (is_plain and is_local) and not (is_told and around != owner):
                is_doubted = is_unsure or (has_namesakes and not is_told)
                names.append((node, _mention(each, node)._replace(is_doubted=is_doubted)))
        return self._cell(names, [(each, Variable(name, each.root)) for each in hosts], None, is_whole=is_whole)

    def _cell(
        self,
        names: list[tuple[Node, Mention]],
        scopes: list[tuple[Host, Variable]],
        local: Variable | None,
        *,
        is_whole: bool,
    ) -> Cell:
        reads, writes = [], []
        for name, mention in names:
            declarator = declarator_of(name)
            written = list(_declared(mention, declarator) if declarator else self._assigned(mention))
            writes += written
            is_lent = any(
                each.node.type == "call_expression" and callee_of(each.node) not in APPENDS for each in written
            )
            reads += [mention] if is_lent or not (declarator or _is_a_target(mention.site.node)) else []
        for host, variable in scopes:
            assigns = re.compile(rb"\b%b\s*=(?!=)" % re.escape(encode(variable.name)))
            for node in host.macros_using(variable):
                is_whole = False
                if any(assigns.search(each.body) for each in host.macros[text_of(node)]):
                    writes.append(Write(Mention(Site(host, node), ()), node))
        return Cell(tuple(reads), tuple(writes), local, is_whole)

    def _assigned(self, mention: Mention) -> Iterator[Write]:
        host, node = mention.site
        outer = _outermost(node)
        if (parent := outer.parent) is None:
            return
        if parent.type in ("assignment_expression", "field_initializer") and parent.named_children[0] == outer:
            if not _is_empty(parent.named_children[-1]):
                yield Write(mention, parent)
        elif parent.type == "field_expression" and parent.parent and callee_of(parent.parent) in APPENDS:
            yield Write(mention._replace(indexes=(*mention.indexes, None)), parent.parent)
        elif parent.type == "argument_list" and (call := parent.parent) and call.type == "call_expression":
            name, position = callee_of(call), arguments_of(call).index(outer)
            functions = [] if _OF_THE_API.fullmatch(name) else self._code.definitions(Site(host, call))
            if (
                any(self._sets(each, position) for each in functions)
                if functions
                else addressed(outer) or name == "swap"
            ):
                yield Write(mention, call)

    def _sets(self, function: Function, position: int) -> bool:
        name = function.parameter_name(position)
        if name is None or not function.is_by_reference(position) or (function, position) in self._asked:
            return False
        self._asked.add((function, position))
        cell = self.at(Site(function.host, name))
        self._asked.discard((function, position))
        return cell is not None and len(cell.writes) > 1


def writes_before(cell: Cell, read: Mention) -> tuple[list[Write], bool]:
    """Those whose kernel it may get, and whether no other can come from out of sight."""
    host, node = read.site
    writes = [each for each in cell.writes if each.target.overlaps(read)]
    # Of a member, those are meant that name the same object.
    alike = writes if cell.local else [each for each in writes if each.target.site.node.text == node.text]
    is_exact = all(each.target.indexes == read.indexes and each.target.site.host is host for each in alike)
    is_ordered = is_exact and None not in read.indexes and not _is_aliased(node)
    if is_ordered and (last := host.last_before([each.node for each in alike], node)):
        return [each for each in alike if each.node in last], True
    return writes, not read.is_doubted


def name_in(node: Node) -> Node | None:
    """The variable or the member, in an expression or a declarator."""
    while node.type not in _NAMES:
        if node.type in ("field_expression", "qualified_identifier", "parenthesized_expression", "cast_expression"):
            node = node.named_children[-1]
        elif node.type in ("subscript_expression", "pointer_expression") or node.type.endswith("declarator"):
            node = node.child_by_field_name("declarator") or node.named_children[0]
        else:
            return None
    return node


def declarator_of(name: Node) -> Node | None:
    """The outermost, if this is where the name is declared."""
    node = name
    while (parent := node.parent) and parent.type.endswith("declarator") and name_in(parent) == name:
        node = parent
    return node if parent and node in parent.children_by_field_name("declarator") else None


def _declared(mention: Mention, declarator: Node) -> Iterator[Write]:
    declaration = declarator.parent
    value = declarator.child_by_field_name("value") or declarator.child_by_field_name("parameters")
    if declaration and declaration.type == "field_declaration":
        value = declaration.child_by_field_name("default_value")
    if declaration and declaration.type not in ("declaration", "field_declaration"):
        yield Write(mention, declarator)
    elif value and is_a_table(value):
        elements = (each for each in enumerate(value.named_children) if not _is_empty(each[1]))
        yield from (Write(mention._replace(indexes=(at,)), each) for at, each in elements)
    elif value and not _is_empty(value) and not (value.type.endswith("_list") and "vector" in text_of(declaration)):
        yield Write(mention, declarator)


def is_a_table(value: Node) -> bool:
    """The list that an array or a container starts with, as against the arguments of one object."""
    declarator = value.parent
    if value.type != "initializer_list" or not declarator or not declarator.parent:
        return False
    spelling = text_of(declarator.parent.child_by_field_name("type")) + text_of(declarator).partition("{")[0]
    return any(word in spelling for word in ("[", "vector", "array"))


def _is_empty(value: Node) -> bool:
    """It gives no kernel, or only the room for some."""
    return is_null(value) or bool(_EMPTY.fullmatch("".join(text_of(bare(value))[:200].split())))


def _is_made_from_a_list(member: Variable, hosts: list[Host]) -> bool:
    """Such an initializer sets a member, and does not name it."""
    specifier = member.scope.parent
    if member.scope.type != "field_declaration_list" or specifier is None or specifier.parent is None:
        return False
    alias = specifier.parent.child_by_field_name("declarator") if specifier.parent.type == "type_definition" else None
    names = filter(None, map(text_of, (specifier.child_by_field_name("name"), alias)))
    lists = [re.compile(_LISTED % re.escape(encode(each))) for each in names]
    return any(each.search(code_of(host.data)) for each in lists for host in hosts)


def _whole(name: Node) -> Node:
    """With the object or the scope that it is a member of."""
    while (parent := name.parent) and parent.type in ("field_expression", "qualified_identifier"):
        if parent.named_children[-1] != name:
            break
        name = parent
    return name


def _mention(host: Host, name: Node) -> Mention:
    node, indexes = _whole(name), []
    while (parent := node.parent) and parent.type == "subscript_expression" and parent.named_children[0] == node:
        listed = parent.named_children[-1]
        indexes.append(host.value((listed.named_children or [listed])[0]))
        node = parent
    return Mention(Site(host, node), tuple(indexes))


def _outermost(node: Node) -> Node:
    while node.parent and node.parent.type in ("pointer_expression", "parenthesized_expression", "cast_expression"):
        node = node.parent
    return node


def _is_a_target(node: Node) -> bool:
    outer = _outermost(node)
    if (parent := outer.parent) and parent.type == "field_expression" and parent.parent:
        return callee_of(parent.parent) in APPENDS
    return bool(
        parent and parent.type in ("assignment_expression", "field_initializer") and parent.named_children[0] == outer
    )


def _is_aliased(node: Node) -> bool:
    """A pointer or a reference that is kept sees later writes too."""
    outer = _outermost(node)
    holder = outer.parent
    if holder is None or holder.type == "argument_list":
        return False
    is_bound = holder.type == "init_declarator" and holder.named_children[0].type == "reference_declarator"
    return is_bound or addressed(bare(outer)) is not None


def _class_name(scope: Node) -> str:
    is_a_class = scope.parent is not None and scope.parent.type in _CLASSES
    return text_of(scope.parent.child_by_field_name("name")) or "struct" if is_a_class and scope.parent else ""


def _class_around(name: Node) -> str:
    """Whose member a name is, if it stands in a method with no object before it, or in the class itself."""
    if _whole(name) != name and text_of(_whole(name).named_children[0]) != "this":
        return ""
    for outer in ancestors(name):
        if outer.type == "field_declaration_list":
            return _class_name(outer)
        head = outer.child_by_field_name("declarator") if outer.type == "function_definition" else None
        if found := re.search(r"(\w+)(?:<[^()]*>)?::~?\w+\s*\(", text_of(head)):
            return found[1]
    return ""
