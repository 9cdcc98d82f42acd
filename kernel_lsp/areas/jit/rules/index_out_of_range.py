from collections.abc import Iterator

from kernel_lsp.areas.jit import edits
from kernel_lsp.areas.jit.constants import ConstantType
from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.jit.targets import Form, Request, Target
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Fix, Severity


@rule("jit-index-out-of-range", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """An index selects no argument.

    Indexes start at 1 and count IR arguments. Proteus's pass aborts on one outside that range, and names no line. A
    JSON entry that states its `type` is not checked by the pass: that builds, and is a warning.

    ## Example

    ```cpp
    __attribute__((annotate("jit", 3)))
    int tiles(int size, int width) { return size / width; }
    ```

    ## Instead

    ```cpp
    __attribute__((annotate("jit", 2)))
    int tiles(int size, int width) { return size / width; }
    ```
    """
    for target, request in facts.requests(Form.SHORT, Form.LONG):
        index, most = request.written_index, target.layout.most
        if index is None or (index >= 1 and (most is None or index <= most)):
            continue
        message = f"index {index} selects nothing: indexes start at 1" if index < 1 else _past_the_end(target, index)
        fixes = _removal(facts, request, index)
        if request.long.stated_type in (None, ConstantType.VECTOR):
            yield Problem(facts.index_span(request), message, fixes)
        else:
            builds = ". It builds, and at run time Proteus reads an argument that is not there"
            yield Problem(facts.index_span(request), message + builds, fixes, severity=Severity.WARNING)


def _removal(facts: Facts, request: Request, index: int) -> tuple[Fix, ...]:
    """Never safe: another index may have been meant."""
    attribute, item = request.attribute, request.item
    edit = edits.remove_item(facts.text_of(attribute.span.path), attribute, item) if attribute and item else None
    return (Fix(f"Remove index {index}", (edit,)),) if edit else ()


def _past_the_end(target: Target, index: int) -> str:
    layout = target.layout
    if not layout.is_complete:
        return f"index {index} is past the last argument: {target.title} has at most {layout.most}"
    if shifts := layout.shifts_before(index):
        return f"index {index} is past the last IR argument: {target.title} has {layout.most}, as {'; '.join(shifts)}"
    return f"index {index} is past the last parameter: {target.title} has {layout.most or 'none'}"
