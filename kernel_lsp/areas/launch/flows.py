"""Follows a kernel object from its creation to each call that sets an argument of it, or launches it.

It goes through variables, members, arrays, parameters, results and macros, in any file of the project. Each way is a
*trail*. Where another write, arm or `return` could have given the object instead, that is a *rival* of the trail. A
call is *closed* if known kernels reach it by each rival too, and only then can it be judged. The object *escapes* if it
gets to code that is not understood, which may set any argument.
"""

import re
from collections.abc import Iterable
from functools import cache
from typing import NamedTuple

from kernel_lsp.areas.launch.cells import APPENDS, Cell, Cells, Mention, Write, is_a_table, name_in, writes_before
from kernel_lsp.areas.launch.host_code import HostCode
from kernel_lsp.frontends.host.cxx_syntax import Node, arguments_of, callee_of, function_of, holds, is_null, text_of
from kernel_lsp.frontends.host.functions import Frame, Frames, Function, Site, returns_of

SETTERS = ("clSetKernelArg", "clSetKernelArgSVMPointer", "setArg")
LAUNCHERS = ("clEnqueueNDRangeKernel", "clEnqueueTask", "enqueueNDRangeKernel", "enqueueTask")
_MOST_STEPS = 4_000
_DEEPEST = 4
_ONLY_ASKS = re.compile(
    r"cl(?:Release|Retain|Get)Kernel\w*|get(?:WorkGroup|SubGroup|Arg)?Info|assert|f?printf|size|clear"
)
_GIVES_IT_BACK = re.compile(r"move|get|getKernel|Kernel|\w+_cast")
_PASS_IT_ON = ("parenthesized_expression", "compound_literal_expression", "cast_expression", "pointer_expression")
_DROP_IT = (
    *("unary_expression", "binary_expression", "condition_clause", "expression_statement", "sizeof_expression"),
    *("lambda_capture_specifier", "delete_expression", "if_statement"),
)


class Trail(NamedTuple):
    frames: Frames = ()
    taken: frozenset[Node] = frozenset()
    rivals: frozenset[Node | None] = frozenset()
    """None stands for one that is out of sight."""
    is_doubted: bool = False
    """It has rivals other than its neighbours in a table, which are all there to be used."""

    def among(self, taken: Node, rivals: Iterable[Node | None]) -> "Trail":
        others = set(rivals) - {taken}
        is_listed = all(each and each.parent and is_a_table(each.parent) for each in others)
        is_doubted = self.is_doubted or not is_listed
        return Trail(self.frames, self.taken | {taken}, self.rivals | others, is_doubted) if others else self


class Arrival(NamedTuple):
    call: Site
    trail: Trail


class Flow(NamedTuple):
    arrivals: list[Arrival]
    escapes: bool


def is_closed(trails: list[Trail]) -> bool:
    return {each for trail in trails for each in trail.rivals} <= {each for trail in trails for each in trail.taken}


class Flows:
    def __init__(self, code: HostCode) -> None:
        self._code, self.cells = code, Cells(code)
        self._readers = cache(self._readers_of_writes)
        self._cells: dict[int, Cell] = {}

    def of(self, creation: Site, trail: Trail) -> Flow:
        self._arrivals: list[Arrival] = []
        self._waiting, self._escapes, seen = [(creation, trail)], False, set[object]()
        for site, way in self._waiting:
            if len(seen) > _MOST_STEPS:
                return Flow([], escapes=True)
            if (site, way.frames) not in seen:
                seen.add((site, way.frames))
                if not self._step(site, way):
                    self._escapes = True
        return Flow(self._arrivals, self._escapes)

    def _go(self, site: Site, trail: Trail) -> bool:
        self._waiting.append((site, trail))
        return True

    def _step(self, site: Site, trail: Trail) -> bool:
        """From an expression to what takes its value. False if that is not understood."""
        host, node = site
        if (parent := node.parent) is None:
            return False
        outer, is_last = Site(host, parent), parent.named_children[-1] == node
        match parent.type:
            case kind if kind in _PASS_IT_ON or (kind == "comma_expression" and is_last):
                return self._go(outer, trail)
            case kind if kind in (*_DROP_IT, "comma_expression"):
                # A macro's last statement may be its value.
                is_a_value = site.is_in_a_macro and kind == "expression_statement" and trail.frames
                return self._go(trail.frames[-1].call, trail._replace(frames=trail.frames[:-1])) if is_a_value else True
            case "conditional_expression":
                arms = [each for each in parent.named_children[1:] if not is_null(each)]
                return node not in arms or self._go(outer, trail.among(node, arms))
            case "assignment_expression" if is_last:
                if parent.parent and parent.parent.type in ("assignment_expression", "init_declarator"):
                    self._go(outer, trail)
                return self._store(Site(host, parent.named_children[0]), parent, trail)
            case "init_declarator" | "function_declarator" | "field_initializer":
                return self._store(Site(host, parent.named_children[0]), parent, trail)
            case "initializer_list" if is_a_table(parent) and parent.parent:
                return self._store(Site(host, parent.parent), node, trail)
            case "return_statement":
                return self._return(outer, trail)
            case "call_expression":  # A functor is launched so, and a `cl::Kernel` gives its `cl_kernel`.
                return self._arrive(outer, trail) if arguments_of(parent) else self._go(outer, trail)
            case "field_expression" if (call := parent.parent) and call.type == "call_expression" and not is_last:
                return self._call(Site(host, call), None, trail)
            case "argument_list" if (call := parent.parent) and call.type == "call_expression":
                return self._call(Site(host, call), node, trail)
            case "argument_list" | "initializer_list" if parent.named_child_count == 1 and parent.parent:
                return parent.parent.type == "field_initializer" and self._go(outer, trail)
        return False

    def _arrive(self, call: Site, trail: Trail) -> bool:
        self._arrivals.append(Arrival(call, trail))
        return not call.node.has_error

    def _call(self, call: Site, argument: Node | None, trail: Trail) -> bool:
        """With no `argument`, the kernel is the object of a method."""
        name, given = callee_of(call.node), arguments_of(call.node)
        if name in (*SETTERS, *LAUNCHERS) and (argument is None) == (name == "setArg"):
            return self._arrive(call, trail)
        if _ONLY_ASKS.fullmatch(name):
            return True
        is_checked = argument is not None and name.isupper() and callee_of(argument) == "clCreateKernel"
        if (_GIVES_IT_BACK.fullmatch(name) or is_checked) and len(given) == (argument is not None):
            return self._go(call, trail)
        if name in APPENDS and argument and (target := call.node.named_children[0].child_by_field_name("argument")):
            return self._store(Site(call.host, target), call.node, trail)
        return argument is not None and self._enter(call, given.index(argument), trail)

    def _enter(self, call: Site, position: int, trail: Trail) -> bool:
        functions = self._code.definitions(call)
        if len(trail.frames) >= _DEEPEST or not functions:
            return False
        trail = trail.among(call.node, [None]) if len(functions) > 1 else trail
        is_understood = True
        for function in functions:
            name = function.parameter_name(position)
            cell = self.cells.at(Site(function.host, name)) if name and _takes_a_kernel(function, position) else None
            if cell and cell.writes:
                self._spread(cell, cell.writes[0], trail._replace(frames=(*trail.frames, Frame(call, function))))
            is_understood &= cell is not None
        return is_understood

    def _store(self, target: Site, node: Node, trail: Trail) -> bool:
        cell = self.cells.at(target)
        name = name_in(target.node)
        writes = (
            [it for it in cell.writes if it.node == node and name and holds(it.target.site.node, name)] if cell else []
        )
        if cell is None or not writes:
            return False
        if cell.local is None:
            # What other callers have stored there cannot be told from this.
            return self._spread(
                cell, writes[0], trail.among(node, [None])._replace(frames=()) if trail.frames else trail
            )
        self._spread(cell, writes[0], trail)
        function, variable = Function(target.host, cell.local.scope), cell.local
        if (position := function.position_of(variable.declaration)) is not None:
            return not function.is_by_reference(position) or self._hand_back(function, position, cell, node, trail)
        # A store through a local pointer or reference changes a variable that is not followed.
        is_declared = variable.declarator is not None and holds(variable.declarator, node)
        is_indirect = text_of(target.node)[:1] == "*" or text_of(variable.declarator)[:1] == "&"
        return is_declared or not (
            is_indirect or (text_of(variable.declarator)[:1] == "*" and writes[0].target.indexes)
        )

    def _hand_back(self, function: Function, position: int, cell: Cell, write: Node, trail: Trail) -> bool:
        if any(each.target.indexes for each in cell.writes):
            return False
        ways = self._ways_out(function, trail.among(write, (each.node for each in cell.writes[1:])))
        given = ((call, arguments_of(call.node)[position : position + 1], way) for call, way in ways)
        stored = [bool(it) and self._store(Site(call.host, it[0]), call.node, way) for call, it, way in given]
        return bool(stored) and all(stored)

    def _return(self, statement: Site, trail: Trail) -> bool:
        if (node := function_of(statement.node)) is None or statement.is_in_a_macro:
            return False
        function = Function(statement.host, node)
        rivals = (each for each in returns_of(function) if each.named_children and not is_null(each.named_children[0]))
        ways = self._ways_out(function, trail.among(statement.node, rivals))
        self._waiting += ways
        return bool(ways)

    def _ways_out(self, function: Function, trail: Trail) -> list[tuple[Site, Trail]]:
        if trail.frames:
            call, entered = trail.frames[-1]
            return [(call, trail._replace(frames=trail.frames[:-1]))] if entered == function else []
        return [(each, trail) for each in self._code.callers(function) or ()]

    def _spread(self, cell: Cell, write: Write, trail: Trail) -> bool:
        self._cells[id(cell)] = cell
        self._escapes |= not cell.is_whole
        for read, rivals in self._readers(id(cell)).get(write.node, ()):
            if len(read.indexes) == len(write.target.indexes):
                self._go(read.site, trail.among(write.node, rivals))
            else:
                method = read.site.node.parent and read.site.node.parent.parent
                self._escapes |= not (method and callee_of(method) in ("size", "resize", "reserve", "clear"))
        return True

    def _readers_of_writes(self, cell_id: int) -> dict[Node, list[tuple[Mention, list[Node | None]]]]:
        """For each write, the reads that may get its kernel, each with its rivals."""
        cell = self._cells[cell_id]
        readers: dict[Node, list[tuple[Mention, list[Node | None]]]] = {}
        for read in cell.reads:
            writes, is_all = writes_before(cell, read)
            rivals: list[Node | None] = [*(each.node for each in writes), *[None] * (not is_all)]
            for write in writes:
                readers.setdefault(write.node, []).append((read, rivals))
        return readers


def _takes_a_kernel(function: Function, position: int) -> bool:
    """A library's function may have the name of one in the project."""
    spelling, around = text_of(function.parameters[position].child_by_field_name("type")), function.node.parent
    return "kernel" in spelling.lower() or spelling == "auto" or bool(around and around.type == "template_declaration")
