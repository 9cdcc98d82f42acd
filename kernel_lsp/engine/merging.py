"""Keeps the results of the functions that an edit left alone, and takes the others from a slice.

Every finding, skipped check and row of a table has an *owner*: a place in the function that it belongs to.
"""

import re
from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from operator import attrgetter
from typing import Any, NamedTuple, TypeVar

from kernel_lsp.engine.results import Results
from kernel_lsp.frontends.llvm_ir.model import Location
from kernel_lsp.model.finding import Finding
from kernel_lsp.model.report import Table
from kernel_lsp.model.span import Span
from kernel_lsp.model.unchecked import Cause

Row = TypeVar("Row")
Test = Callable[[Span], bool]
Rows = Callable[[Iterable[Any], Callable[[Any], Span]], tuple[Any, ...]]
"""Filters, sorts or moves rows. Its second argument gives a row's owner."""
_NAMES_A_LINE = re.compile(r"\blines? \d")
_SPAN = attrgetter("span")


class Mismatch(Exception):
    """The kept results and those of the slice do not fit together, so the whole file must be checked."""


class Roles(NamedTuple):
    """What an edit means for each owner."""

    was_affected: Test
    """Takes a span of the text before the edit."""
    is_affected: Test
    is_complete: Test
    """The slice has the function with all that it reaches, so its findings must come out as they were."""
    moved_line: Callable[[int], int] | None
    """Raises Mismatch for a line that changed. None if no line has moved."""


def owner_of(item: Finding | Cause) -> Span:
    return item.owner or item.span


def in_order(results: Results) -> Results:
    """Sorts by owner, so that the order does not depend on which functions were checked last."""
    return results._replace(
        findings=_sorted(results.findings, owner_of),
        skipped=(*(each for each in results.skipped if not each.owner), *_sorted(_owned(results.skipped), owner_of)),
        kernels=_sorted(results.kernels, _SPAN),
        tables=tuple(with_rows(table, _sorted) for table in results.tables),
    )


def naming_lines(results: Results) -> Iterable[Span]:
    """The owners of messages that go stale when lines move."""
    items: tuple[Finding | Cause, ...] = (*results.findings, *results.skipped)
    return (owner_of(each) for each in items if _NAMES_A_LINE.search(each.message))


def unaffected(kept: Results, roles: Roles, path: str) -> Results:
    """The results that the edit leaves valid, moved to their new lines. Tables are left out."""
    return _with_items(kept, _keeper(roles, path))._replace(tables=())


def affected(fresh: Results, roles: Roles) -> Results:
    def rows(each: Iterable[Row], owner: Callable[[Row], Span]) -> tuple[Row, ...]:
        return tuple(row for row in each if roles.is_affected(owner(row)))

    return _with_items(fresh, rows)._replace(tables=tuple(with_rows(table, rows) for table in fresh.tables))


def merged(kept: Results, fresh: Results, roles: Roles) -> Results:
    """Without the tables. `kept` has only what is unaffected. Raises Mismatch."""
    if kept.configuration != fresh.configuration or _overlap(kept, roles) != _overlap(fresh, roles):
        raise Mismatch
    new = affected(fresh, roles)
    both = new._replace(
        findings=kept.findings + new.findings,
        skipped=(*(each for each in fresh.skipped if not each.owner), *_owned(kept.skipped + new.skipped)),
        kernels=kept.kernels + new.kernels,
        tables=(),
    )
    return in_order(both)


def merged_tables(kept: Results, fresh: Results, roles: Roles, path: str) -> tuple[Table, ...]:
    """`kept` is as before the edit. Raises Mismatch."""
    left = [with_rows(table, _keeper(roles, path)) for table in kept.tables]
    return tuple(with_rows(table, _sorted) for table in _joined(left, affected(fresh, roles).tables))


def _keeper(roles: Roles, path: str) -> Rows:
    def rows(each: Iterable[Row], owner: Callable[[Row], Span]) -> tuple[Row, ...]:
        left = tuple(row for row in each if not roles.was_affected(owner(row)))
        return _moved(left, path, roles.moved_line) if roles.moved_line else left

    return rows


def _with_items(results: Results, rows: Rows) -> Results:
    return results._replace(
        findings=rows(results.findings, owner_of),
        skipped=rows(results.skipped, owner_of),
        kernels=rows(results.kernels, _SPAN),
    )


def _overlap(results: Results, roles: Roles) -> set[object]:
    """The results of unaffected functions that the slice has in full. The slice must reproduce the kept ones."""
    items: tuple[Finding | Cause, ...] = (*results.findings, *results.skipped)
    shown = (
        each for each in items if roles.is_complete(owner_of(each)) or (isinstance(each, Cause) and not each.owner)
    )
    return {each for each in shown if not roles.is_affected(owner_of(each))}


def _joined(kept: Sequence[Table], new: Sequence[Table]) -> tuple[Table, ...]:
    others = {type(table): table for table in new}
    tables = []
    for table in kept:
        other = others.pop(type(table), None)
        rows = {name: getattr(table, name) for name in table.OWNERS if getattr(table, name) is not None}
        if other is None:
            # Only the whole file tells whether a table with no rows should be there.
            if not any(rows.values()):
                raise Mismatch
            tables.append(table)
        elif _replaced(other, rows) == table:
            tables.append(_replaced(other, {name: each + getattr(other, name) for name, each in rows.items()}))
        else:
            raise Mismatch
    # A table's place among the others is the order of the hovers.
    if others and kept:
        raise Mismatch
    return (*tables, *others.values())


def with_rows(table: Table, rows: Rows) -> Table:
    listed = ((name, getattr(table, name), owner) for name, owner in table.OWNERS.items())
    return _replaced(table, {name: rows(each, owner) for name, each, owner in listed if each})


def _replaced(table: Any, fields: dict[str, Any]) -> Table:
    return replace(table, **fields) if fields else table  # type: ignore[no-any-return]


def _owned(causes: Iterable[Cause]) -> list[Cause]:
    return [each for each in causes if each.owner]


def _sorted(rows: Iterable[Row], owner: Callable[[Row], Span]) -> tuple[Row, ...]:
    return tuple(sorted(rows, key=lambda row: owner(row)[:3]))


def _moved(value: Any, path: str, moved_line: Callable[[int], int]) -> Any:
    """Results are tuples all the way down, and hold their places as `Span` and `Location`."""
    kind = type(value)
    if kind is not Span and kind is not Location:
        items = [_moved(each, path, moved_line) if each and isinstance(each, tuple) else each for each in value]
    elif value.path != path or not value.line or not (shift := moved_line(value.line) - value.line):
        return value
    else:
        items = list(value)
        items[1] += shift
        if kind is Span:
            items[3] += shift
    return tuple.__new__(kind, items)
