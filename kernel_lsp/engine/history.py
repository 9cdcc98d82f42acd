"""What is kept of a document's last check, and how the next one starts from it."""

from bisect import bisect_right
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, cached_property
from typing import NamedTuple

from kernel_lsp.areas.launch.signs import handles_kernels
from kernel_lsp.compilation.kernels import declaration_index, header_indexes, macro_words
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.engine import merging
from kernel_lsp.engine.merging import Mismatch, Roles
from kernel_lsp.engine.results import Results
from kernel_lsp.engine.slices import Slice, Slicer
from kernel_lsp.frontends.c.declarations import Declaration, Index
from kernel_lsp.frontends.c.macros import MacroWords
from kernel_lsp.frontends.c.uses import Uses, closure
from kernel_lsp.model.span import Span
from kernel_lsp.project.snapshot import Snapshot

# One that compiles and one that does not, each with and without the advice that is worked out at idle.
_MOST_CHECKPOINTS = 4


class Plan(NamedTuple):
    declarations: Index
    slice: Slice
    roles: Roles
    dropped_names: Callable[[], set[bytes]]


class Checkpoint:
    """The results for one text. They hold for as long as the settings, the directives and the headers do."""

    def __init__(self, whole: Unit, results: tuple[Results, ...]) -> None:
        self.results = results
        self.inputs = dict(whole.files.inputs)
        self.opened = replace((whole.origin or whole).snapshot, data=b"", overlays={})
        self.configured, self.context = replace(whole.snapshot, data=b"", overlays={}), whole.context
        self._index = declaration_index(whole)
        self._headers: dict[str, Index] = header_indexes(whole)
        self._macros: MacroWords = macro_words(whole)
        self._followed = self._index

    @cached_property
    def _uses(self) -> Uses:
        indexes = (*self._headers.values(), self._index)
        return Uses(self._macros, (each for index in indexes for each in index.declarations))

    @cached_property
    def _slicer(self) -> Slicer:
        return Slicer(self._uses, self._index, self.configured.language)

    def holds_for(self, opened: Unit) -> bool:
        same = replace(opened.snapshot, data=b"", overlays={}) == self.opened
        return same and all(opened.files.state(path) == known for path, known in self.inputs.items())

    def plan(self, snapshot: Snapshot) -> Plan | None:
        """None where the whole file must be checked."""
        old, index = self._index, self._index.edited(snapshot.data)
        difference = _difference(old, index) if index.is_sound else None
        if difference is None:
            return None
        removed, added = difference
        self._follow(index)
        if self.context.follows_from_code and self._removes_last_use(removed):
            return None  # An inferred macro or header may not be needed any more.
        moved_line = _line_map(old, index, removed)
        pins = (span for each in self.results for span in (*each.pins, *_places_of_notes(each)))
        pinned = {each for span in pins if (each := self._owner(old, span))}.difference(removed)
        stale = set(self._line_dependent()).difference(removed) if moved_line else set()
        found = self._slicer.slice(removed, added, stale, pinned)
        if found is None or found.text == snapshot.data:
            return None
        gone = found.affected.union(removed)
        roles = Roles(
            self._membership_test(old, gone),
            self._membership_test(index, found.affected),
            self._membership_test(index, found.complete, outside=True),
            moved_line,
        )
        dropped = (each for each in index.declarations if each not in found.present)
        return Plan(index, found, roles, cache(lambda: {name for each in dropped for name in each.names}))

    def advance(self, plan: Plan, results: tuple[Results, ...], inputs: dict[str, str | None]) -> None:
        self._index, self.results, self.inputs = plan.declarations, results, inputs

    def _follow(self, index: Index) -> None:
        """Updates the use graph. It can be ahead of the results, since a check may have been cancelled."""
        before, after = _unshared(self._followed.declarations, index.declarations)
        self._slicer.follow(index, before, after)
        self._followed = index

    def _removes_last_use(self, removed: list[Declaration]) -> bool:
        """Whether the edit removed the last use of some identifier."""
        return any(not any(self._uses.users([word])) for each in removed for word in self._uses.words(each))

    def _line_dependent(self) -> Iterator[Declaration]:
        """The declarations whose results contain line numbers, and so go stale when lines move."""
        owners = (span for each in self.results for span in merging.naming_lines(each))
        yield from filter(None, (self._owner(self._index, span) for span in owners))
        readers = closure(self._uses.users([b"__LINE__", b"__builtin_LINE"]), self._uses.users_of)
        yield from filter(self._slicer.is_checked, readers)

    def _owner(self, index: Index, span: Span) -> Declaration | None:
        holder = index if span.path == self.opened.path else self._headers.get(span.path)
        return holder.at_line(span.line) if holder else None

    def _membership_test(self, index: Index, members: frozenset[Declaration], *, outside: bool = False) -> merging.Test:
        """A test of whether a span is in one of `members`. It gives `outside` for a span in a library."""
        main = self.opened.path
        extents = zip(index.declarations, index.first_lines, strict=False)
        lines = {line for each, first in extents if each in members for line in _lines_of(each, first, index)}

        def test(span: Span) -> bool:
            if span.path == main:
                return span.line in lines
            return outside if (owner := self._owner(index, span)) is None else owner in members

        return test


class History:
    """A document's checkpoints, the latest first."""

    def __init__(self) -> None:
        self.checkpoints: list[Checkpoint] = []

    def add(self, checkpoint: Checkpoint) -> None:
        others = (each for each in self.checkpoints if _kind(each) != _kind(checkpoint))
        self.checkpoints = [checkpoint, *others][:_MOST_CHECKPOINTS]


def can_be_sliced(whole: Unit) -> bool:
    """False if a result may depend on text that the use graph does not lead to."""
    context = whole.context
    if whole.unreadable or not whole.language.is_source or whole.other_builds or whole.settings.builtins_libraries:
        return False
    if context.includer or context.guess or context.stand_ins or context.ignored_errors:
        return False
    if whole.path in context.texts or whole.includes.computed or handles_kernels(whole.snapshot.data):
        return False
    if not all(each.module and each.types_intact and not each.is_restructured for each in whole.compiled.values()):
        return False
    index = declaration_index(whole)
    return index.is_sound and not any(
        found[1] == b"line" or found[1].isdigit() for each in index.declarations for found in each.directives
    )


def _kind(checkpoint: Checkpoint) -> object:
    return checkpoint.opened, checkpoint.results[0].configuration.has_errors


def _places_of_notes(results: Results) -> Iterator[Span]:
    for cause in results.skipped:
        if cause.owner is None:
            yield from (cause.span, *(each.span for each in cause.related))


def _lines_of(declaration: Declaration, first: int, index: Index) -> range:
    return range(first, first + declaration.line_count + (declaration is index.declarations[-1]))


def _without_common_ends(old: list[Declaration], new: list[Declaration]) -> tuple[list[Declaration], list[Declaration]]:
    """Both lists without their common prefix and suffix."""
    most = min(len(old), len(new))
    start = next((at for at in range(most) if old[at] is not new[at]), most)
    end = next((at for at in range(most - start) if old[-1 - at] is not new[-1 - at]), most - start)
    return old[start : len(old) - end], new[start : len(new) - end]


def _unshared(old: list[Declaration], new: list[Declaration]) -> tuple[list[Declaration], list[Declaration]]:
    before, after = _without_common_ends(old, new)
    shared = set(before).intersection(after)
    return [each for each in before if each not in shared], [each for each in after if each not in shared]


def _difference(old: Index, new: Index) -> tuple[list[Declaration], list[Declaration]] | None:
    """The removed and the added declarations. None if a directive changed, or the order of the others did."""
    before, after = _without_common_ends(old.declarations, new.declarations)
    removed, added = _unshared(before, after)
    changed = {*removed, *added}

    def skeleton(declarations: list[Declaration]) -> list[object]:
        return [
            item
            for each in declarations
            for item in ([each.text[slice(*found.span())] for found in each.directives] if each in changed else [each])
        ]

    return (removed, added) if skeleton(before) == skeleton(after) else None


def _line_map(old: Index, new: Index, removed: list[Declaration]) -> Callable[[int], int] | None:
    gone = set(removed)
    firsts = dict(zip(new.declarations, new.first_lines, strict=False))
    pairs = zip(old.declarations, old.first_lines, strict=False)
    shifts = [None if each in gone else firsts[each] - first for each, first in pairs]

    def moved_line(line: int) -> int:
        shift = shifts[min(bisect_right(old.first_lines, line), len(shifts)) - 1]
        if shift is None:
            raise Mismatch
        return line + shift

    return moved_line if any(shifts) else None
