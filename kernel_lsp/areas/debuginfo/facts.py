"""What export to LLVM IR does with a file's debug info."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

from kernel_lsp.areas.debuginfo.scopes import Placed, Placer, attached_subprogram, scopes_in, source_line
from kernel_lsp.areas.rule import Problem
from kernel_lsp.frontends.mlir.enumerations import DEFINITION
from kernel_lsp.frontends.mlir.model import SOMEWHERE, Attribute, Document, Function, Operation
from kernel_lsp.frontends.mlir.schema import LOCAL_SCOPES
from kernel_lsp.model.finding import BinaryPlace, Related, Severity
from kernel_lsp.model.span import Span

BRANCHES = frozenset({"llvm.br", "llvm.cond_br"})
# These become constants, which have no location.
NO_INSTRUCTION = frozenset(f"llvm.mlir.{name}" for name in ("constant", "undef", "poison", "zero", "addressof", "none"))
BLOCKS = LOCAL_SCOPES.members - {"di_subprogram"}
RECURSIVE = ("di_subprogram", "di_composite_type", "di_compile_unit")

Subject = Attribute | Operation | Function


@dataclass(slots=True, eq=False)
class Site:
    """An operation in a function, as exported."""

    function: Function
    subprogram: Attribute | None
    operation: Operation
    placed: Placed | None
    described: Attribute | None
    """The variable or label of a debug intrinsic."""

    def attribute(self, name: str, kind: str) -> Attribute | None:
        value = self.operation.attributes.get(name)
        return value if type(value) is Attribute and value.kind == kind else None

    @property
    def loop(self) -> Attribute | None:
        return self.attribute("loop_annotation", "loop_annotation") if self.operation.name in BRANCHES else None


class Facts:
    def __init__(self, document: Document, span_of: Callable[[Subject, str | None], Span]) -> None:
        self.document, self.span_of = document, span_of
        self.is_binary = False
        self.is_excerpt = False
        """The document is what the prefilters kept."""
        self.release: int | None = None
        self.from_text: set[Attribute] = set()
        self.placer = Placer()
        self.subprograms = {function: attached_subprogram(function.location) for function in document.functions}
        self.sites = [
            Site(
                function,
                subprogram,
                operation,
                self.placer.place(operation.location, subprogram),
                _described(operation) if operation.attributes else None,
            )
            for function, subprogram in self.subprograms.items()
            for operation in function.operations
            if operation.name not in NO_INSTRUCTION
        ]
        self.intrinsics = [site for site in self.sites if site.operation.name.startswith("llvm.intr.dbg.")]
        self.elsewhere = [
            (site, placed)
            for site in self.sites
            if (placed := site.placed) and (placed.scope is not site.subprogram or placed.inlined_at)
        ]
        """The sites that are not located right in their function's subprogram."""
        self.loops = [(site, loop) for site in self.sites if site.operation.name in BRANCHES and (loop := site.loop)]
        self._by_kind: defaultdict[str, list[Attribute]] = defaultdict(list)
        for attribute in document.used:
            self._by_kind[attribute.kind].append(attribute)
        self._subprogram_of: dict[Attribute, Attribute | None] = {}

    @cached_property
    def lacks_locations(self) -> bool:
        """It was printed without them, as flang's `-save-temps` does."""
        located: tuple[Function | Operation, ...] = (*self.document.functions, *(site.operation for site in self.sites))
        return bool(self.intrinsics) and all(each.location is SOMEWHERE for each in located)

    def used(self, *kinds: str) -> list[Attribute]:
        return list(chain.from_iterable(self._by_kind[kind] for kind in kinds))

    def roots(self) -> Iterator[tuple[Attribute, Function | Operation]]:
        """What export translates, in its order, and for whom."""
        yield from ((subprogram, function) for function, subprogram in self.subprograms.items() if subprogram)
        for operation in self.document.others:
            yield from ((expression, operation) for expression in self.expressions_of(operation))
        seen: set[Attribute] = set()
        walked: set[Attribute] = set()
        for site in self.sites:
            location, loop = site.operation.location, site.loop if site.operation.attributes else None
            for each in (location, *self.loop_locations(loop)) if loop else (location,):
                for scope in scopes_in(each, walked) if each not in walked else ():
                    if scope not in seen:
                        seen.add(scope)
                        yield scope, site.function
            if site.placed and site.described:
                yield site.described, site.function
                if (expression := site.attribute("locationExpr", "di_expression")) and expression not in seen:
                    seen.add(expression)
                    yield expression, site.function

    def expressions_of(self, operation: Operation) -> list[Attribute]:
        """The debug info of a global."""
        if operation.name != "llvm.mlir.global":
            return []
        given = operation.attributes.get("dbg_expr" if self.release == 19 else "dbg_exprs")
        items = given.get("items", (given,)) if type(given) is Attribute else ()
        return [item for item in items if type(item) is Attribute and item.kind == "di_global_variable_expression"]

    @staticmethod
    def loop_locations(loop: Attribute) -> list[Attribute]:
        return [location for name in ("startLoc", "endLoc") if (location := loop.get(name))]

    @cached_property
    def exported(self) -> dict[Attribute, Function | Operation]:
        """With the first user of each. It is only worked out once a rule has found a possible fault."""
        users: dict[Attribute, Function | Operation] = {}
        shallow: dict[Attribute, Function | Operation] = {}
        for root, user in self.roots():
            waiting = [root]
            if root.kind == "di_global_variable_expression" and not _is_in_a_unit(root.get("var")):
                shallow |= dict.fromkeys([root, *root.children()], user)
                continue
            while waiting:
                if (attribute := waiting.pop()) not in users:
                    users[attribute] = user
                    waiting += attribute.children()
        return shallow | users

    @cached_property
    def _owners(self) -> dict[Attribute, Attribute]:
        whole = (each for each in self.used("di_subprogram", "di_composite_type") if not each.is_reference)
        return {each.get("recId"): each for each in whole if each.get("recId")}

    def resolved(self, attribute: Attribute) -> Attribute:
        """What a self-reference stands for."""
        return self._owners.get(attribute.get("recId"), attribute) if attribute.is_reference else attribute

    def subprogram_of(self, scope: Attribute) -> Attribute | None:
        if scope not in self._subprogram_of:
            outer = scope
            while outer.kind in BLOCKS:
                outer = outer.get("scope")
            self._subprogram_of[scope] = self.resolved(outer) if outer.kind == "di_subprogram" else None
        return self._subprogram_of[scope]

    def problem(
        self,
        subject: Subject,
        message: str,
        *,
        field: str | None = None,
        within: Function | None = None,
        see: Subject | None = None,
        severity: Severity | None = None,
    ) -> Problem:
        """A binary file has no lines, so there the message says where."""
        if self.is_binary:
            return Problem(self.span_of(subject, field), message + self._where(subject, within), severity=severity)
        related = (Related(self.span_of(see, None), title(see)),) if see else ()
        return Problem(self.span_of(subject, field), message, related=related, severity=severity)

    def _where(self, subject: Subject, within: Function | None) -> str:
        user = within or (self.exported.get(subject) if isinstance(subject, Attribute) else subject)
        if isinstance(subject, Attribute) and subject.get("file") and subject.get("line"):
            line: str | None = f"{subject.get('file').get('name')}:{subject.get('line')}"
        else:
            located = user if isinstance(subject, Attribute) else subject
            line = source_line(located.location) if located else None
        if isinstance(subject, Attribute):
            what = f"#llvm.{subject.kind}"
        else:
            what = subject.name if isinstance(subject, Operation) else "llvm.func"
        function = f"@{user.name}" if isinstance(user, Function) and user.name else ""
        return BinaryPlace(function, what, line or "").words


def _described(operation: Operation) -> Attribute | None:
    value = operation.attributes.get("varInfo") or operation.attributes.get("label")
    return value if type(value) is Attribute and value.kind in ("di_local_variable", "di_label") else None


def _is_in_a_unit(variable: Attribute) -> bool:
    """Only then does a compile unit list the global, and LLVM's verifier look at its type."""
    scope = variable.get("scope")
    if scope and scope.kind in ("di_module", "di_common_block"):
        scope = scope.get("scope")
    return bool(scope and (scope.kind == "di_compile_unit" or scope.get("compileUnit")))


def node_of(subprogram: Attribute | None) -> Hashable:
    """Export makes one node of all subprograms with one `id`."""
    return subprogram and (subprogram.get("id") or subprogram)


def is_definition(subprogram: Attribute) -> bool:
    return bool(subprogram.get("subprogramFlags", 0) & DEFINITION)


def title(subject: Subject | None) -> str:
    if isinstance(subject, Function):
        return f"`@{subject.name}`" if subject.name else "a function"
    if isinstance(subject, Operation):
        return f"`{subject.name}`"
    if subject is None:
        return "no subprogram"
    words = subject.kind.removeprefix("di_").removeprefix("local_").replace("_", " ")
    return f"{words} `{subject.get('name')}`" if subject.get("name") else f"the {words}"
