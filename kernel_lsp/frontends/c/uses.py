"""The use graph: which declarations use which, by name, in a file and its headers.

A declaration *uses* another if it mentions one of the other's names, directly or through a macro. That is conservative:
all overloads and namesakes count. What code can depend on without a name, such as an operator, is *implicit*, and no
edge leads to it.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator

from kernel_lsp.frontends.c.declarations import Declaration
from kernel_lsp.frontends.c.heads import Kind
from kernel_lsp.frontends.c.macros import DECLARES, PASTES, MacroWords

_ON_DEMAND = frozenset(
    b"static inline constexpr consteval __inline __inline__ __forceinline __forceinline__ template".split()
)
_BODY_SHOWS = frozenset({b"constexpr", b"consteval", b"auto"})
_CHANGES_WHAT_FOLLOWS = frozenset({b"namespace", b"_Pragma", b"__pragma", b"operator"})


class Uses:
    def __init__(self, macros: MacroWords, declarations: Iterable[Declaration]) -> None:
        self.macros = macros
        self._words: dict[Declaration, frozenset[bytes]] = {}
        # Dictionaries, for an order that repeats.
        self._definers: dict[bytes, dict[Declaration, None]] = defaultdict(dict)
        self._users: dict[bytes, dict[Declaration, None]] = defaultdict(dict)
        for declaration in declarations:
            self.add(declaration)

    def add(self, declaration: Declaration) -> None:
        self._words[declaration] = self.macros.expanded(declaration.words)
        for name in declaration.names:
            self._definers[name][declaration] = None
        for word in self._words[declaration]:
            self._users[word][declaration] = None

    def remove(self, declaration: Declaration) -> None:
        for table, keys in ((self._definers, declaration.names), (self._users, self._words.pop(declaration))):
            for key in keys:
                del table[key][declaration]
                if not table[key]:
                    del table[key]

    def words(self, declaration: Declaration) -> frozenset[bytes]:
        return self._words.get(declaration) or self.macros.expanded(declaration.words)

    def signature_words(self, declaration: Declaration) -> frozenset[bytes]:
        return self.macros.expanded(declaration.signature_words)

    def definers(self, words: Iterable[bytes]) -> Iterator[Declaration]:
        return (each for word in words for each in self._definers.get(word, ()))

    def users(self, words: Iterable[bytes]) -> Iterator[Declaration]:
        return (each for word in words for each in self._users.get(word, ()))

    def used_by(self, declaration: Declaration) -> Iterator[Declaration]:
        return self.definers(self.words(declaration))

    def users_of(self, declaration: Declaration) -> Iterator[Declaration]:
        return (each for each in self.users(declaration.names) if each is not declaration)

    def is_implicit(self, declaration: Declaration) -> bool:
        """Also true where a macro hides what is declared, or may open a namespace."""
        if declaration.kind is Kind.IMPLICIT or b"__COUNTER__" in self.words(declaration):
            return True
        macros = self.macros
        if declaration.has_include or not macros.names.isdisjoint(declaration.names):
            return True
        if declaration.leading_macro and declaration.leading_macro not in macros.names:
            return True
        hidden = macros.expanded(declaration.head_words & macros.names)
        if DECLARES in hidden or PASTES in hidden or not _CHANGES_WHAT_FOLLOWS.isdisjoint(hidden):
            return True
        # Only a library's code uses a specialization of the library's template.
        namesakes = self.definers(declaration.names) if declaration.is_specialization else None
        return namesakes is not None and all(each.is_specialization for each in namesakes)

    def is_on_demand(self, declaration: Declaration) -> bool:
        """Whether clang emits it only where it is used."""
        is_local = b"namespace" in declaration.scope
        return (
            declaration.kind is not Kind.FUNCTION
            or is_local
            or not _ON_DEMAND.isdisjoint(self.signature_words(declaration))
        )

    def shows_its_body(self, declaration: Declaration) -> bool:
        """Whether its users need more than its signature to compile."""
        return declaration.kind is not Kind.FUNCTION or not _BODY_SHOWS.isdisjoint(self.signature_words(declaration))


def closure(
    starts: Iterable[Declaration], neighbours: Callable[[Declaration], Iterable[Declaration]]
) -> dict[Declaration, None]:
    """`starts`, and all that `neighbours` leads to from them."""
    found = dict.fromkeys(starts)
    waiting = list(found)
    while waiting:
        for each in neighbours(waiting.pop()):
            if each not in found:
                found[each] = None
                waiting.append(each)
    return found
