"""The part of a file and its headers that the checks need, which shrinks as parts of it turn out not to compile.

The *subjects* are the file's device code and all annotated functions. They are kept with what they reach, and with the
host functions that launch or instantiate them. All else is overwritten with spaces, so every offset holds.
"""

import re
from collections.abc import Collection, Iterable, Iterator
from operator import itemgetter

from kernel_lsp.compilation.kernels import DEVICE_WORDS
from kernel_lsp.frontends.c.declarations import Declaration, Index
from kernel_lsp.frontends.c.heads import Kind
from kernel_lsp.frontends.c.lexer import ANNOTATION_WORDS, WORD, code_of, without_directives
from kernel_lsp.frontends.c.needs import Depth, is_hollow, with_needs
from kernel_lsp.frontends.c.template_uses import written_instances
from kernel_lsp.frontends.c.uses import Uses, closure

_USING = re.compile(rb"\busing\s+namespace\s[\w\s:]*?(\w+)\s*;")
_ACCESS = re.compile(rb"(?:\s*(?:public|protected|private)\s*:)*")


class NeededCode:
    def __init__(
        self, uses: Uses, own: Index, everything: list[Declaration], prolific: Collection[Declaration]
    ) -> None:
        """The launchers of `prolific` kernels, which have very many instances, are left out unless a manifest needs
        them.
        """
        self._uses = uses
        self.annotated = {each for each in everything if not ANNOTATION_WORDS.isdisjoint(uses.words(each))}
        self.annotated.update(list(uses.definers(name for each in self.annotated for name in each.names)))
        self.subjects = {*filter(self.is_device_code, own.declarations), *self.annotated}
        self._prolific = () if self.annotated else prolific
        self.failed: dict[Declaration, str] = {}
        """Those that were dropped or cut for an error, with its message."""
        self._dropped: set[Declaration] = set()
        self._cut: dict[Declaration, bytes] = {}
        """The classes that have lost members."""
        self._implicit = [each for each in everything if each.parts and uses.is_implicit(each)]
        directives = (each for each in everything if {b"using", b"namespace"} <= uses.words(each))
        self._opened = {name for each in directives for name in _USING.findall(each.code)}
        self._wanted = dict(sorted(self._roots(), key=itemgetter(1)))
        self.depths = self._needed()

    def is_device_code(self, declaration: Declaration) -> bool:
        return not DEVICE_WORDS.isdisjoint(self._uses.words(declaration))

    def may_drop(self, declaration: Declaration) -> bool:
        """An annotated function stays, for what its source shows."""
        return declaration not in self.annotated and not any(part.is_scope for part in declaration.parts)

    def _roots(self) -> Iterator[tuple[Declaration, Depth]]:
        uses = self._uses
        yield from ((each, Depth.CALLEES) for each in self.subjects)
        launched = [each for each in self.subjects if each in self.annotated or b"__global__" in uses.words(each)]
        yield from ((each, Depth.BODY) for each in closure(launched, self._deciding_users))
        # If a launcher goes, its template arguments are still of use.
        written = (use for each in launched if each.kind is Kind.FUNCTION for use in written_instances(uses, each))
        words = frozenset(word for use in written for word in WORD.findall(b" ".join((*use.scopes, *use.arguments))))
        named = uses.definers(uses.macros.expanded(words))
        yield from ((each, Depth.CALLEES) for each in named if uses.shows_its_body(each))
        for each in self._implicit:
            if self._opens_names(each) or (self.annotated and not any(head.name for head in each.heads)):
                yield each, Depth.SIGNATURE

    def _opens_names(self, declaration: Declaration) -> bool:
        """Whether it opens or closes a namespace, or brings one into view, itself or by a macro."""
        macros = self._uses.macros
        hidden = macros.texts_of(macros.expanded(declaration.head_words))
        is_by_a_macro = hidden.count(b"{") != hidden.count(b"}") or _USING.search(hidden)
        return bool(is_by_a_macro) or not self.may_drop(declaration) or b"namespace" in declaration.head_words

    def _deciding_users(self, declaration: Declaration) -> Iterable[Declaration]:
        """The users that launch or instantiate a declaration."""
        uses = self._uses
        if declaration in self._prolific:
            return ()
        is_template = declaration.kind is Kind.FUNCTION and declaration.heads[0].is_template
        is_on_demand = self.annotated and declaration.kind is Kind.FUNCTION and uses.is_on_demand(declaration)
        is_launched = b"__global__" in uses.signature_words(declaration) or declaration in self.annotated
        return uses.users_of(declaration) if is_template or is_on_demand or is_launched else ()

    def _needed(self) -> dict[Declaration, Depth]:
        """Operators are used without their names, so one is kept once the types in its signature are."""
        uses, wanted = self._uses, {each: depth for each, depth in self._wanted.items() if each not in self._dropped}
        waiting = [each for each in self._implicit if each not in self._dropped and self._may_run_on_the_device(each)]
        while True:
            depths = with_needs(uses, wanted.items(), self.annotated.__contains__, self._may_need)
            if not (more := [each for each in waiting if each not in wanted and self._has_its_types(each, depths)]):
                return depths
            wanted |= dict.fromkeys(more, Depth.CALLEES)

    def _may_run_on_the_device(self, declaration: Declaration) -> bool:
        is_constant = declaration.is_specialization or b"constexpr" in declaration.head_words
        return self.is_device_code(declaration) or is_constant

    def _has_its_types(self, declaration: Declaration, depths: dict[Declaration, Depth]) -> bool:
        words = self._uses.macros.expanded(declaration.head_words)
        named = ([each for each in self._uses.definers([word]) if each.is_class] for word in words - declaration.names)
        types = list(filter(None, named))
        is_nearby = not declaration.namespaces or any(
            each.namespaces == declaration.namespaces for each in depths if each.names
        )
        return all(not depths.keys().isdisjoint(each) for each in types) if types else is_nearby

    def _may_need(self, user: Declaration, used: Declaration) -> bool:
        """False for a host function, or a member of an unrelated namespace, that only shares a name.

        If that is wrong, the compile fails and `restore` brings the declaration back.
        """
        if used in self._dropped:
            return False
        if self.annotated:
            return True
        if used.is_specialization and b"std" in used.namespaces:
            return False
        is_named = not used.namespaces or any(
            used.namespaces[-1] in each for each in (user.namespaces, self._uses.words(user), self._opened)
        )
        is_of_the_host = used.kind is Kind.FUNCTION and not (
            self._uses.shows_its_body(used) or self.is_device_code(used)
        )
        return is_named and not (is_of_the_host and self.is_device_code(user) and user.kind is not Kind.NAMED)

    def text_of(self, declaration: Declaration) -> bytes:
        if (depth := self.depths.get(declaration)) is None:
            return declaration.erased
        if is_hollow(self._uses, declaration, depth) and not self.is_device_code(declaration):
            _, end, body, _ = declaration.parts[0]
            return declaration.blanked((body or 0) + 1, end - 1)
        return self._cut.get(declaration, declaration.text)

    def code_of(self, declaration: Declaration) -> bytes:
        """What is left of the declaration, without comments and directives."""
        text = self.text_of(declaration)
        return declaration.code if text is declaration.text else without_directives(code_of(text))

    def restore(self, name: bytes) -> bool:
        """Brings back what declares a name, or may do so by a macro. False if there is no such declaration."""
        uses = self._uses
        candidates = list(uses.definers([name])) or [each for each in self._implicit if name in uses.words(each)]
        found = [
            each for each in candidates if not (each in self.depths or each in self._dropped or each in self._wanted)
        ]
        self._wanted |= {each: Depth.CALLEES if self.is_device_code(each) else Depth.SIGNATURE for each in found}
        return bool(found)

    def take_out(self, errors: Iterable[tuple[Declaration, int, str]]) -> None:
        """Drops the declarations with errors, and their users. An error is a declaration, an offset and a message."""
        waiting = []
        for declaration, offset, message in errors:
            self.failed.setdefault(declaration, message)
            if not self._cut_member(declaration, offset):
                waiting.append(declaration)
        while waiting:
            if self.depths.pop(declaration := waiting.pop(), None) is not None:
                self._dropped.add(declaration)
                for user in list(self._left_without(declaration)):
                    self.failed.setdefault(user, self.failed[declaration])
                    waiting.append(user)
        self.depths = self._needed()

    def _left_without(self, gone: Declaration) -> Iterator[Declaration]:
        """The users of a dropped function or type. Finding each by its error would cost a compile."""
        macros = self._uses.macros
        is_variable = gone.kind is Kind.NAMED and not gone.is_class and b"typedef" not in gone.words
        for name in () if is_variable else gone.names:
            if any(each in self.depths for each in self._uses.definers([name])):
                continue
            use = re.compile(rb"(?<![\w.])(?<!->)%b\b(?!\s*[=\[.])" % re.escape(name))
            for user in self._uses.users([name]):
                code = self.code_of(user) if user in self.depths and self.may_drop(user) else b""
                if use.search(code + macros.texts_of(macros.expanded(frozenset(WORD.findall(code))))):
                    yield user

    def _cut_member(self, declaration: Declaration, offset: int) -> bool:
        """A class that kernels use keeps the members that compile."""
        part = next((each for each in declaration.parts if each.body and each.body < offset < each.end), None)
        if part is None or not declaration.is_class or self.depths.get(declaration) is not Depth.CALLEES:
            return False
        first, last = (part.body or 0) + 1, declaration.code.rfind(b"}", 0, part.end)
        if offset >= last:
            return False  # The error is in a declarator after the class.
        start, member = Index.of(declaration.text[first:last]).at_offset(offset - first)
        piece = next((each for each in member.parts if offset - first - start < each.end), None)
        if piece is None or not member.code[: piece.end].rstrip().endswith((b";", b"}")):
            return False
        label = _ACCESS.match(member.code, piece.start)
        begin, end = first + start + (label.end() if label else piece.start), first + start + piece.end
        text = self.text_of(declaration)
        self._cut[declaration] = text[:begin] + declaration.blanked(begin, end)[begin:end] + text[end:]
        return True
