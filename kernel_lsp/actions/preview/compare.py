"""What changed between the statistics of two versions, line by line."""

from collections import Counter
from collections.abc import Callable, Iterator

from kernel_lsp.actions.preview.result import Change, LineCount
from kernel_lsp.actions.preview.statistics import NOWHERE, Statistics

Line = tuple[str, int]


def changes(before: Statistics, after: Statistics, is_own: Callable[[str], bool]) -> tuple[Change, ...]:
    loops = [change for change in _loops(before, after) if is_own(change.path)]
    # A loop's own tests vanish with it, and are not reported again.
    headers = {loop.start[:2] for loop in before.loops}
    branches = [change for change in _branches(before, after) if change[:2] not in headers]
    found = (*loops, *branches, *_divisions(before, after), *_loads(before, after))
    return tuple(sorted(dict.fromkeys(found), key=lambda change: change[:2]))


def line_counts(before: Statistics, after: Statistics) -> tuple[LineCount, ...]:
    old, new = _per_line(before), _per_line(after)
    return tuple(LineCount(*line, old[line], new[line]) for line in sorted({*old, *new}))


def _per_line(statistics: Statistics) -> Counter[Line]:
    counts: Counter[Line] = Counter()
    for place, count in statistics.code["instruction"].items():
        counts[place.path, place.line] += count
    return counts


def _loops(before: Statistics, after: Statistics) -> Iterator[Change]:
    for loop, copies in before.loops.items():
        at = (loop.start.path, loop.start.line)
        left = after.loops[loop]
        if not left and after.unnamed_loops > before.unnamed_loops:
            continue  # It may be one of those.
        if not left and any(map(loop.holds, after.work)):
            yield Change(*at, "loop-unrolled", "loop unrolled: straight-line code does its work")
        elif not left:
            yield Change(*at, "loop-removed", "loop removed")
        elif loop in after.vectorized and loop not in before.vectorized:
            yield Change(*at, "loop-vectorized", "loop vectorized")
        elif left < copies:
            yield Change(*at, "loop-simplified", f"loop kept, in {left} of its {copies} versions")
        elif (tests := _tests_at(after, at)) < _tests_at(before, at):
            yield Change(*at, "loop-simplified", f"loop kept, with {tests} of its {_tests_at(before, at)} tests")


def _tests_at(statistics: Statistics, line: Line) -> int:
    return sum(count for place, count in statistics.code["branch"].items() if place[:2] == line)


def _gone(before: Statistics, after: Statistics, kind: str) -> Counter[Line]:
    """Places, and not instructions, since unrolling multiplies those."""
    return _places_per_line(before, kind) - _places_per_line(after, kind)


def _places_per_line(statistics: Statistics, kind: str) -> Counter[Line]:
    return Counter((place.path, place.line) for place in statistics.code[kind] if place != NOWHERE)


def _or_moved(before: Statistics, after: Statistics, kind: str) -> str:
    return " or moved" if after.code[kind][NOWHERE] > before.code[kind][NOWHERE] else ""


def _some(count: int, one: str, many: str) -> str:
    return one if count == 1 else f"{count} {many}"


def _branches(before: Statistics, after: Statistics) -> Iterator[Change]:
    tests_gone, tests_left = _gone(before, after, "comparison"), _places_per_line(after, "comparison")
    for line, folded in _gone(before, after, "branch").items():
        # With all of its comparisons still there, the decision has only taken another form.
        if tests_gone[line] or not tests_left[line]:
            message = f"{_some(folded, 'branch', 'branches')} folded{_or_moved(before, after, 'branch')}"
            yield Change(*line, "branch-folded", message)


def _divisions(before: Statistics, after: Statistics) -> Iterator[Change]:
    by_constants = _places_per_line(after, "constant division") - _places_per_line(before, "constant division")
    for line, count in _gone(before, after, "division").items():
        what = _some(count, "division", "divisions")
        if by_constants[line]:
            message = f"{what} by a constant now, which needs no divide instruction"
        else:
            message = f"{what} reduced to cheaper operations, or folded{_or_moved(before, after, 'division')}"
        yield Change(*line, "division-reduced", message)
    # Which use stands for a hoisted division may differ between the versions, so only a clear case is told.
    if not after.code["division"][NOWHERE]:
        for line, count in _places_per_line(before, "moved division").items():
            message = f"{_some(count, 'division', 'divisions')} reduced or folded, hoisted from here or above"
            yield Change(*line, "division-reduced", message)


def _loads(before: Statistics, after: Statistics) -> Iterator[Change]:
    for line, count in _gone(before, after, "load").items():
        message = f"{_some(count, 'load', 'loads')} removed{_or_moved(before, after, 'load')}"
        yield Change(*line, "load-removed", message)
