"""What an edit can change, and the least text that shows it.

The *changed* declarations are those whose text differs. The *affected* ones are those whose results may differ: the
changed ones, the checked code that reaches them, and the kernels and annotated functions whose instances or callers
they decide. A *slice* is the file with the affected declarations, their users and all that these need. Of the rest only
directives and line ends are left, so each line keeps its number.

Where names cannot tell, as after a change to an operator, there is no slice.
"""

from collections.abc import Iterable, Iterator
from functools import partial
from typing import NamedTuple

from kernel_lsp.compilation.kernels import DEVICE_WORDS, kernel_words
from kernel_lsp.frontends.c.declarations import INCLUDING, Declaration, Index
from kernel_lsp.frontends.c.heads import Kind
from kernel_lsp.frontends.c.lexer import ANNOTATION_WORDS
from kernel_lsp.frontends.c.macros import PASTES
from kernel_lsp.frontends.c.needs import Depth, is_hollow, with_needs
from kernel_lsp.frontends.c.uses import Uses, closure
from kernel_lsp.project.languages import Language


class Slice(NamedTuple):
    text: bytes
    affected: frozenset[Declaration]
    complete: frozenset[Declaration]
    """The declarations that are in the slice with all that they reach."""
    present: frozenset[Declaration]


class Slicer:
    def __init__(self, uses: Uses, index: Index, language: Language) -> None:
        self._uses, self._index, self._language = uses, index, language
        self._kernel_words = kernel_words(language)
        self._implicit: dict[Declaration, bool] = {}

    def follow(self, index: Index, removed: Iterable[Declaration], added: Iterable[Declaration]) -> None:
        """Updates the use graph for a new text of the file, which has the same directives."""
        self._index = index
        for declaration in removed:
            self._uses.remove(declaration)
            self._implicit.pop(declaration, None)
        for declaration in added:
            self._uses.add(declaration)

    def slice(
        self, removed: list[Declaration], added: list[Declaration], stale: set[Declaration], pinned: set[Declaration]
    ) -> Slice | None:
        """`stale` declarations count as affected even if unchanged. `pinned` ones are always kept."""
        affected = self._affected(removed, added)
        if affected is None:
            return None
        affected |= stale
        depths = self._depths(affected, pinned)
        if self._language.is_opencl and any(
            map(self._is_undefined, closure([*removed, *affected], self._uses.used_by))
        ):
            return None  # Whether that is an error depends on all kernels.
        pieces = [self._piece(each, depths.get(each)) for each in self._index.declarations]
        complete = frozenset(each for each, depth in depths.items() if depth is Depth.CALLEES)
        return Slice(b"".join(pieces), frozenset(affected), complete, frozenset(depths))

    def _piece(self, declaration: Declaration, depth: Depth | None) -> bytes:
        if depth is None:
            return declaration.dropped
        return declaration.hollow if is_hollow(self._uses, declaration, depth) else declaration.text

    def _affected(self, removed: list[Declaration], added: list[Declaration]) -> set[Declaration] | None:
        uses, changed = self._uses, [*removed, *added]
        before, after = ({each.signature for each in side} for side in (removed, added))
        reshaped = [each for each in changed if each.signature not in before & after or uses.shows_its_body(each)]
        recompiled = closure(reshaped, partial(self._recompiled_with, set(reshaped)))
        reaching = closure([*changed, *recompiled], lambda each: self._callers(each, recompiled))
        if any(map(self._is_implicit, reaching)):
            return None
        affected = {*added, *recompiled, *filter(self.is_checked, reaching)}
        affected.update(uses.definers(name for each in changed for name in each.names))
        affected.update(each for each in uses.users([PASTES]) if self.is_checked(each) and changed)
        affected.update(self._decided_by(removed, added, [*changed, *recompiled]))
        # A call in a loop is judged by the annotation of what it calls.
        affected.update([user for each in affected if self._is_annotated(each) for user in uses.users_of(each)])
        return affected.difference(removed)

    def _recompiled_with(self, reshaped: set[Declaration], declaration: Declaration) -> Iterable[Declaration]:
        """The users whose code changes with a declaration. Those of a plain function see only its signature."""
        uses = self._uses
        is_seen = declaration in reshaped or uses.shows_its_body(declaration)
        is_seen = is_seen or any(each is not declaration for each in uses.definers(uses.signature_words(declaration)))
        return uses.users_of(declaration) if is_seen else ()

    def _callers(self, declaration: Declaration, recompiled: dict[Declaration, None]) -> Iterator[Declaration]:
        """A launch does not lead into the kernel's body."""
        is_launched = self._language.is_gpu and self._is_kernel(declaration) and declaration not in recompiled
        users = self._uses.users_of(declaration)
        return (each for each in users if not is_launched or not DEVICE_WORDS.isdisjoint(self._uses.words(each)))

    def _decided_by(
        self, removed: list[Declaration], added: list[Declaration], users: list[Declaration]
    ) -> Iterator[Declaration]:
        """The declarations whose instances or launches may have changed, or that gained or lost their only use."""
        uses = self._uses

        def onward(each: Declaration) -> Iterable[Declaration]:
            return uses.used_by(each) if uses.is_on_demand(each) else ()

        named = closure((each for user in users for each in uses.used_by(user)), onward)
        yield from (each for each in named if self._is_kernel(each) or self._is_annotated(each))
        before, after = ({word for each in side for word in uses.words(each)} for side in (removed, added))
        unsure = (each for each in uses.definers(before ^ after) if not self._is_surely_used(each, added))
        yield from filter(self.is_checked, closure(unsure, onward))

    def _is_surely_used(self, declaration: Declaration, added: list[Declaration]) -> bool:
        users = self._uses.users_of(declaration)
        return any(each not in added and not self._uses.is_on_demand(each) for each in users)

    def _depths(self, affected: set[Declaration], pinned: set[Declaration]) -> dict[Declaration, Depth]:
        uses, declarations = self._uses, self._index.declarations
        whole = affected | pinned
        users = closure(whole, lambda each: uses.users_of(each) if self._needs_its_users(each, whole) else ())
        including = (at for at in reversed(range(len(declarations))) if _includes(declarations[at]))
        # Headers are compiled whole, and may use all that stands before them.
        waiting = [(each, Depth.SIGNATURE) for each in declarations[: next(including, 0)]]
        waiting += ((each, Depth.BODY) for each in users)
        waiting += ((each, Depth.CALLEES) for each in whole if self.is_checked(each))
        waiting += ((each, Depth.CALLEES) for each in declarations if self._is_implicit(each))
        return with_needs(uses, waiting, self._is_annotated)

    def _needs_its_users(self, declaration: Declaration, affected: set[Declaration]) -> bool:
        if declaration.kind is Kind.NAMED and not self._has_code(declaration):
            return False
        return self._uses.is_on_demand(declaration) or (declaration in affected and self.is_checked(declaration))

    def _is_implicit(self, declaration: Declaration) -> bool:
        """Blank lines and directives at the end of the file declare nothing."""
        if (known := self._implicit.get(declaration)) is None:
            known = self._implicit[declaration] = bool(declaration.parts) and self._uses.is_implicit(declaration)
        return known

    def _has_code(self, declaration: Declaration) -> bool:
        return b"(" in declaration.code

    def is_checked(self, declaration: Declaration) -> bool:
        """Whether its results can depend on the bodies of what it uses."""
        if self._language.is_opencl:
            return True
        return self._is_annotated(declaration) or not DEVICE_WORDS.isdisjoint(self._uses.words(declaration))

    def _is_kernel(self, declaration: Declaration) -> bool:
        return not self._kernel_words.isdisjoint(self._uses.signature_words(declaration))

    def _is_annotated(self, declaration: Declaration) -> bool:
        """A prototype's annotation holds for the definition."""
        namesakes = (declaration, *self._uses.definers(declaration.names))
        return any(not ANNOTATION_WORDS.isdisjoint(self._uses.words(each)) for each in namesakes)

    def _is_undefined(self, declaration: Declaration) -> bool:
        is_extern = any(head.name for head in declaration.heads) or b"extern" in declaration.head_words
        return is_extern and all(each.kind is not Kind.FUNCTION for each in self._uses.definers(declaration.names))


def _includes(declaration: Declaration) -> bool:
    return bool(declaration.directives) and any(each[1] in INCLUDING for each in declaration.directives)
