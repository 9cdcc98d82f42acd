from collections.abc import Iterator

from kernel_lsp.areas.jit import edits
from kernel_lsp.areas.jit.constants import type_of
from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.jit.layout import Layout
from kernel_lsp.areas.jit.targets import Form, Request, Target
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Edit, Fix, Severity


@rule("jit-index-shifted", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """An index selects something else than the parameter at that position.

    Indexes count IR arguments. On the host, `this`, a hidden return slot and each register of a split struct take
    one, and an empty struct takes none. The build says nothing, and another value is specialized. Kernels never shift.

    Nothing tells whether the author knew, so an index may name what it selects, as in `/*cols=*/3`. A named index is
    left to `jit-index-name`. So is a whole list with an index past the source parameters: its author counted IR
    arguments.

    ## Example

    ```cpp
    struct Grid {
      __attribute__((annotate("jit", 2)))
      int cells(int rows, int cols);
    };
    int Grid::cells(int rows, int cols) { return rows * cols; }
    ```

    ## Instead

    ```cpp
    struct Grid {
      __attribute__((annotate("jit", /*cols=*/3)))
      int cells(int rows, int cols);
    };
    int Grid::cells(int rows, int cols) { return rows * cols; }
    ```
    """
    for target in facts.targets:
        layout = target.layout
        for request in _unnamed(target):
            index, slot = request.written_index or 0, target.selected_by(request)
            if slot is None or slot.parameter == index - 1 or _counts_ir_arguments(target, request):
                continue
            meant = layout.indexes_of(index - 1)
            advice = f". Use {' and '.join(map(str, meant))}" if meant else ""
            instance = f" in {target.title}" if target.declaration.is_template and target.signature else ""
            message = (
                f"index {index} selects {layout.describe(slot)}{instance}, not `{layout.label(index - 1)}`: "
                f"{'; '.join(layout.shifts_before(index))}{advice}"
            )
            yield Problem(facts.index_span(request), message, tuple(_fixes(facts, target, request)))


def _unnamed(target: Target) -> list[Request]:
    count = len(target.layout.parameters)
    listed = (request for request in target.requests if request.item and not request.item.label)
    return [request for request in listed if 1 <= (request.written_index or 0) <= count]


def _counts_ir_arguments(target: Target, request: Request) -> bool:
    indexes = (other.written_index or 0 for other in target.requests if other.attribute == request.attribute)
    return any(index > len(target.layout.parameters) for index in indexes)


def _fixes(facts: Facts, target: Target, request: Request) -> Iterator[Fix]:
    """Each rewrites the whole list: its author counted all of it one way."""
    layout, slot = target.layout, target.selected_by(request)
    meant = layout.label((request.written_index or 0) - 1)
    for title, by_position in (
        (f"Specialize `{meant}`: count the list by parameters", True),
        (f"Keep {layout.describe(slot) if slot else 'it'}: name what each index selects", False),
    ):
        # It must come out the same for every instantiation.
        versions = {_rewritten(facts, each, request, by_position) for each in facts.instances_of(target)}
        if len(versions) == 1 and (rewrite := versions.pop()):
            yield Fix(title, rewrite)


def _rewritten(facts: Facts, target: Target, request: Request, by_position: bool) -> tuple[Edit, ...] | None:
    layout = target.layout
    listed = [each for each in _unnamed(target) if each.attribute == request.attribute]
    taken = {constant.arg + 1 for each in target.requests if each not in listed for constant in each.constants}
    rewrite: list[Edit] = []
    for each in listed:
        index, slot = each.written_index or 0, target.selected_by(each)
        if each.item is None or slot is None:
            return None
        indexes = layout.indexes_of(index - 1) if by_position else None
        if indexes is not None and not (indexes and taken.isdisjoint(indexes) and _can_select(layout, each, indexes)):
            return None
        label = layout.label(index - 1) if by_position else layout.label_of(slot)
        made = edits.rewrite_item(facts.text_of(each.span.path), each.item, label, indexes)
        if made is None:
            return None
        rewrite += made
    return tuple(rewrite)


def _can_select(layout: Layout, request: Request, indexes: list[int]) -> bool:
    kinds = (type_of(layout.slots[index - 1].type) for index in indexes)
    return request.form is Form.LONG or all(kind and kind.is_scalar for kind in kinds)
