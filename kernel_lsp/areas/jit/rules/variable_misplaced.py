from collections.abc import Iterator

from kernel_lsp.areas.jit.captures import Fate
from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity

_MISPLACED = (Fate.NOT_STORED, Fate.IN_OTHER_AGGREGATE, Fate.IN_VARIABLE)
_ADVICE = "Use it only as `[n = proteus::jit_variable(n)]`"


@rule("jit-variable-misplaced", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """`jit_variable` is called outside a lambda's capture list.

    The pass follows the result into a closure. It aborts if the result is unused or goes into another struct. In a
    plain variable it builds and nothing is folded, which is a warning. Which of these abort varies by release.

    ## Example

    ```cpp
    #include <proteus/JitInterface.h>

    int tiles(int size, int width) {
      proteus::jit_variable(width);
      return size / width;
    }
    ```

    ## Instead

    ```cpp
    #include <proteus/JitInterface.h>

    int tiles(int size, int width) {
      proteus::jit_arg(width);
      return size / width;
    }
    ```
    """
    for call in facts.variable_calls:
        if call.unoptimized not in _MISPLACED:
            continue
        start = "the result of `jit_variable` does not go straight into a lambda's capture"
        if abort := facts.abort_on(call):
            yield Problem(call.span, f"{start}: {abort.sentence}. {_ADVICE}", severity=abort.severity)
        else:
            yield Problem(call.span, f"{start}, so it is not reliably folded. {_ADVICE}", severity=Severity.WARNING)
