from collections.abc import Iterator

from kernel_lsp.areas.jit import edits, safety
from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.jit.sites import Declaration
from kernel_lsp.areas.jit.targets import Request
from kernel_lsp.areas.jit.tracing import Failure
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Fix, Severity


@rule("jit-call-not-at-entry", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A `jit_arg`, `jit_array` or `jit_object` call does not stand at the top of its function.

    The pass aborts on a call outside the entry block: after a branch, an `assert`, or a call that may throw while a
    destructor is pending. Inside `do {} while (0)` it aborts only at `-O0`, which is a warning unless the compile
    command has that level.

    ## Example

    ```cpp
    #include <proteus/JitInterface.h>

    int tiles(int size) {
      if (size < 0) return 0;
      proteus::jit_arg(size);
      return size / 16;
    }
    ```

    ## Instead

    ```cpp
    #include <proteus/JitInterface.h>

    int tiles(int size) {
      proteus::jit_arg(size);
      if (size < 0) return 0;
      return size / 16;
    }
    ```
    """
    for target, request, _, abort in facts.failed_calls(Failure.NOT_AT_ENTRY):
        name = request.call.kind if request.call else "the call"
        message = (
            f"`{name}` comes after a branch, or after a call that may throw: {abort.sentence}. "
            f"Move it to the top of {target.declaration.title}"
        )
        yield Problem(request.span, message, _fixes(facts, target.declaration, request), severity=abort.severity)


def _fixes(facts: Facts, declaration: Declaration, request: Request) -> tuple[Fix, ...]:
    if request.call is None or declaration.body is None or declaration.body.path != request.span.path:
        return ()
    source = facts.text_of(request.span.path)
    removal = edits.remove_call(source, request.call)
    insertion = edits.insert_at_top(
        source, declaration, edits.call_at_top(source, declaration.body, request.call) + ";"
    )
    if removal is None or insertion is None:
        return ()
    is_safe = safety.are_plain(source, declaration, [request.call])
    return (Fix("Move the call to the top of the function", (insertion, removal), safe=is_safe),)
