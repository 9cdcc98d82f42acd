"""What the names of a Python file stand for, where its text alone decides that."""

import ast
import re
import warnings
from collections import defaultdict
from collections.abc import Iterator
from functools import cached_property

_CHANGES = ("append", "extend", "insert", "update", "pop", "remove", "setdefault")
_KEEPS_THE_RESULT = re.compile(r"cache|memo|staticmethod")
_SCOPES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.Lambda, ast.ClassDef, ast.Module)
_LOOPS = (ast.For, ast.AsyncFor, ast.While)


def parse(data: bytes) -> ast.Module:
    """Empty for a file that this Python cannot read, which is for Python's own tools to report."""
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(data)
    except (SyntaxError, ValueError, RecursionError, MemoryError):
        return ast.Module([], [])


def position(node: ast.AST) -> tuple[int, int]:
    return getattr(node, "lineno", 0), getattr(node, "col_offset", 0)


class Names:
    def __init__(self, root: ast.Module) -> None:
        self.root = root
        self.parents = {child: node for node in ast.walk(root) for child in ast.iter_child_nodes(node)}

    def ancestors(self, node: ast.AST) -> Iterator[ast.AST]:
        while node in self.parents:
            yield (node := self.parents[node])

    def scope_of(self, node: ast.AST) -> ast.AST:
        return next(each for each in self.ancestors(node) if isinstance(each, _SCOPES))

    @cached_property
    def _bindings(self) -> dict[tuple[ast.AST, str], list[ast.AST]]:
        """Where each name is set, by scope. An attribute of `self` counts as its class's."""
        bindings: dict[tuple[ast.AST, str], list[ast.AST]] = defaultdict(list)
        declared: list[tuple[ast.AST, str, bool]] = []
        for node in self.parents:
            match node:
                case (
                    ast.arg(arg=name)
                    | ast.Name(id=name, ctx=ast.Store() | ast.Del())
                    | ast.FunctionDef(name=name)
                    | ast.ClassDef(name=name)
                ):
                    bindings[self.scope_of(node), name].append(node)
                case ast.alias(name=name, asname=alias):
                    bindings[self.scope_of(node), alias or name.partition(".")[0]].append(node)
                case ast.Attribute(value=ast.Name(id="self"), attr=name, ctx=ast.Store()) if owner := self._class_of(
                    node
                ):
                    bindings[owner, name].append(node)
                case ast.Global(names=names) | ast.Nonlocal(names=names):
                    declared += ((self.scope_of(node), name, isinstance(node, ast.Global)) for name in names)
        for scope, name, is_global in declared:
            outer = (each for each in self.ancestors(scope) if not is_global and (each, name) in bindings)
            moved = bindings.pop((scope, name), [])
            bindings[next(outer, self.root), name] += moved
        return {key: sorted(found, key=position) for key, found in bindings.items()}

    def _class_of(self, node: ast.AST) -> ast.AST | None:
        return next((each for each in self.ancestors(node) if isinstance(each, ast.ClassDef)), None)

    @cached_property
    def _families(self) -> dict[ast.AST, list[ast.AST]]:
        """Each class with its bases and its subclasses, as far as the file has them."""
        classes = [each for each in self.parents if isinstance(each, ast.ClassDef)]
        above: dict[ast.AST, list[ast.AST]] = {}
        for each in sorted(classes, key=position):
            bases = (it for base in each.bases if isinstance(base, ast.Name) for it in self.candidates(base))
            above[each] = [each, *(it for base in bases for it in above.get(base, ()))]
        return {each: list(dict.fromkeys([*above[each], *(it for it in above if each in above[it])])) for each in above}

    def candidates(self, node: ast.AST) -> list[ast.AST]:
        """All places that set a name, or an attribute of `self`."""
        return self._candidates(node)[0]

    def _candidates(self, node: ast.AST) -> tuple[list[ast.AST], bool]:
        """With whether they are all in the scope of the use."""
        if isinstance(node, ast.Attribute) and isinstance(node.value, ast.Name) and node.value.id == "self":
            family = self._families[owner] if (owner := self._class_of(node)) else []
            return [it for each in family for it in self._bindings.get((each, node.attr), ())], False
        if not isinstance(node, ast.Name):
            return [], False
        own = self.scope_of(node)
        for scope in self.ancestors(node):
            is_visible = scope is own or not isinstance(scope, ast.ClassDef)
            if is_visible and (found := self._bindings.get((scope, node.id))):
                return found, scope is own and all(self.scope_of(each) is own for each in found)
        return [], False

    def binding(self, node: ast.AST) -> ast.AST | None:
        """The one place that has set a name when this use of it runs."""
        candidates, is_local = self._candidates(node)
        if len(candidates) == 1 or not is_local:
            return candidates[0] if len(candidates) == 1 else None
        around = set(self.ancestors(node))
        earlier = [
            each
            for each in candidates
            if position(each) < position(node) and self.statement(each) is not self.statement(node)
        ]
        if not earlier or not self.always_precedes(earlier[-1], node):
            return None
        loops = [each for each in around.difference(self.ancestors(earlier[-1])) if isinstance(each, _LOOPS)]
        is_set_in_a_loop = any(loop in self.ancestors(each) for each in candidates for loop in loops)
        return None if is_set_in_a_loop else earlier[-1]

    def statement(self, node: ast.AST) -> ast.AST:
        return next(each for each in (node, *self.ancestors(node)) if isinstance(each, ast.stmt | ast.Module))

    def always_precedes(self, first: ast.AST, second: ast.AST) -> bool:
        """Whether the first one's statement stands in a block that the second is in, and before it."""
        statement, around = self.statement(first), {second, *self.ancestors(second)}
        blocks = (
            value for _, value in ast.iter_fields(self.parents.get(statement, statement)) if isinstance(value, list)
        )
        is_shared = any(statement in block and not around.isdisjoint(block) for block in blocks)
        return is_shared and position(statement) < position(second)

    def definition(self, node: ast.AST) -> ast.expr | None:
        """The expression that a name was assigned, or that a function of the file returns."""
        if isinstance(node, ast.Call):
            function = self.function_of(node)
            results = returns_of(function) if function else []
            return results[0].value if len(results) == 1 else None
        target = self.binding(node)
        return self.value_of(target) if target else None

    def value_of(self, target: ast.AST) -> ast.expr | None:
        """What a place that sets a name gives it."""
        match parent := self.parents[target], self.parents.get(parent):
            case ast.Assign(value=value) | ast.AnnAssign(value=value) | ast.NamedExpr(value=value), _:
                return value
            case ast.Tuple(elts=targets), ast.Assign(value=ast.Tuple(elts=values)) if len(targets) == len(values):
                is_plain = not any(isinstance(each, ast.Starred) for each in (*targets, *values))
                return dict[ast.AST, ast.expr](zip(targets, values, strict=True))[target] if is_plain else None
        return None

    def function_of(self, call: ast.Call) -> ast.FunctionDef | None:
        """The function or the method of this file that a call means, unless a decorator may change its result."""
        found = self.binding(call.func)
        if not isinstance(found, ast.FunctionDef):
            return None
        return found if all(_KEEPS_THE_RESULT.search(ast.unparse(each)) for each in found.decorator_list) else None

    @cached_property
    def changed(self) -> set[ast.expr]:
        """The lists and the dictionaries that do not stay as they are written."""
        subjects = []
        for node in self.parents:
            match node:
                case ast.Attribute(value=subject, attr=method) if method in _CHANGES:
                    subjects.append(subject)
                case ast.Subscript(value=subject, ctx=ast.Store() | ast.Del()):
                    subjects.append(subject)
        return set(map(self.resolved, subjects))

    def resolved(self, node: ast.expr) -> ast.expr:
        """Through any chain of names."""
        seen = {node}
        while (value := self.definition(node)) and value not in seen:
            seen.add(node := value)
        return node

    def imported(self, node: ast.expr) -> list[str]:
        """The full names that an expression such as `cl.Program` may stand for, by the file's imports."""
        if isinstance(node, ast.Attribute):
            return [f"{each}.{node.attr}" for each in self.imported(node.value)]
        if not isinstance(node, ast.Name):
            return []
        candidates, _ = self._candidates(node)
        names = []
        for alias in candidates or self._star_imports:
            match alias, self.parents[alias]:
                case ast.alias(name=name), ast.ImportFrom(module=module, level=0):
                    names.append(f"{module}.{node.id if name == '*' else name}")
                case ast.alias(name=name, asname=given), ast.Import():
                    names.append(name if given else node.id)
        return names

    @cached_property
    def _star_imports(self) -> list[ast.AST]:
        return self._bindings.get((self.root, "*"), [])


def returns_of(function: ast.FunctionDef) -> list[ast.Return]:
    waiting: list[ast.AST] = list(function.body)
    for node in waiting:
        waiting += () if isinstance(node, (*_SCOPES, ast.expr)) else ast.iter_child_nodes(node)
    return [each for each in waiting if isinstance(each, ast.Return)]


def argument(call: ast.Call, index: int | None, name: str) -> ast.expr | None:
    """By position or by keyword."""
    is_positional = index is not None and index < len(call.args)
    if is_positional and not any(isinstance(each, ast.Starred) for each in call.args[: (index or 0) + 1]):
        return call.args[index or 0]
    return next((each.value for each in call.keywords if each.arg == name), None)
