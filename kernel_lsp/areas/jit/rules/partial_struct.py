from collections.abc import Iterator

from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.jit.targets import Form
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("jit-partial-struct", Severity.INFO)
def check(facts: Facts) -> Iterator[Problem]:
    """An index selects a struct, but does not specialize all its fields.

    A struct that is passed in memory is a PTR, so the constant is the address of its copy. One that is split over two
    registers takes two indexes. `jit_object` specializes the contents either way.

    ## Example

    ```cpp
    struct Shape { long rows, cols, depth; };

    __attribute__((annotate("jit", 1)))
    long cells(Shape shape) { return shape.rows * shape.cols * shape.depth; }
    ```

    ## Instead

    ```cpp
    #include <proteus/JitInterface.h>

    struct Shape { long rows, cols, depth; };

    long cells(Shape shape) {
      proteus::jit_object(shape);
      return shape.rows * shape.cols * shape.depth;
    }
    ```
    """
    for target, request in facts.requests(Form.SHORT):
        layout, slot = target.layout, target.selected_by(request)
        # Any other index is `jit-index-shifted`'s, or was named on purpose.
        if slot is None or slot.parameter is None or slot.parameter + 1 != request.written_index:
            continue
        if request.item and request.item.label:
            continue
        missing = set(layout.indexes_of(slot.parameter)) - {constant.arg + 1 for constant in target.constants}
        if slot.by_value:
            message = f"{layout.describe(slot)} is passed in memory, so its address is specialized, not its fields"
            yield Problem(request.span, f"{message}. Use `proteus::jit_object`")
        elif missing and request.constants:
            yield Problem(request.span, f"only {layout.describe(slot)} is specialized. Add {min(missing)} for the rest")
