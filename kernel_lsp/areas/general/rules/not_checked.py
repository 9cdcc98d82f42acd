from collections.abc import Iterator

from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Related, Severity
from kernel_lsp.model.report import NOT_CHECKED
from kernel_lsp.model.unchecked import Unchecked

_MOST_RELATED = 10


@rule(NOT_CHECKED, Severity.INFO)
def check(unchecked: Unchecked) -> Iterator[Problem]:
    """Part of the file, or all of it, could not be checked.

    Silence means "checked, and clean", so whatever was passed over gets this note: one for the file, with the first
    cause in its message and the others as related locations. The usual causes are a header that was not found and
    code that does not compile. `kernel-lsp doctor FILE` shows the flags in force.

    ## Example

    ```cpp
    #include "tuning.h"

    __attribute__((annotate("jit", 1)))
    int tiles(int size) { return size / 16; }
    ```

    ## Instead

    Name the header's folder in `compile_commands.json` or `compile.flags`, or drop the include.

    ```cpp
    __attribute__((annotate("jit", 1)))
    int tiles(int size) { return size / 16; }
    ```
    """
    if not unchecked.skipped:
        return
    first, *others = dict.fromkeys(unchecked.skipped)
    message = first.message + (f" (and {len(others)} more)" if others else "")
    related = (*first.related, *(Related(cause.span, cause.message) for cause in others))
    yield Problem(first.span, message, first.fixes, related[:_MOST_RELATED], anchor=first.anchor)
