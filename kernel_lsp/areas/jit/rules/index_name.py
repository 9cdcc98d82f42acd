from collections.abc import Iterator

from kernel_lsp.areas.jit import edits
from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.jit.layout import Role
from kernel_lsp.areas.jit.targets import Form
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Fix, Severity


@rule("jit-index-name", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """A named index does not select the parameter that it names.

    A comment before an index says what it is for: a parameter, `this` or `return`. That catches a parameter list that
    changed under its annotation.

    ## Example

    ```cpp
    __attribute__((annotate("jit", /*width=*/2)))
    int tiles(int size, int margin, int width) { return (size + margin) / width; }
    ```

    ## Instead

    ```cpp
    __attribute__((annotate("jit", /*width=*/3)))
    int tiles(int size, int margin, int width) { return (size + margin) / width; }
    ```
    """
    for target, request in facts.requests(Form.SHORT, Form.LONG):
        layout, slot, item = target.layout, target.selected_by(request), request.item
        if item is None or item.label is None or slot is None or layout.answers_to(slot, item.label.name):
            continue
        if slot.role is Role.PARAMETER and slot.parameter is None:
            continue
        name = item.label.name
        meant = [index for index, other in enumerate(layout.slots, 1) if layout.answers_to(other, name)]
        advice = f"Use {' and '.join(map(str, meant))}" if meant else f"{target.title} passes nothing of that name"
        source = facts.text_of(item.span.path)
        is_free = bool(meant) and not any(constant.arg + 1 in meant for constant in target.constants)
        options = (
            (f"Specialize `{name}`", edits.rewrite_item(source, item, name, meant) if is_free else None),
            (f"Keep {layout.describe(slot)}, and name it", edits.rewrite_item(source, item, layout.label_of(slot))),
        )
        message = f"index {request.written_index} selects {layout.describe(slot)}, not `{name}`. {advice}"
        yield Problem(facts.index_span(request), message, tuple(Fix(title, made) for title, made in options if made))
