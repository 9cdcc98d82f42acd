from collections.abc import Iterator

from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity
from kernel_lsp.project.proteus import LambdaApi


@rule("jit-variable-type", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """`jit_variable` is given a type that Proteus does not fold.

    It folds `bool`, 8-, 32- and 64-bit integers, floating-point numbers and pointers. Anything else, such as a `short`
    or an enumeration, builds without a word. The lambda redesign (`c4627911`) folds enumerations, and
    aborts on a `short`.

    ## Example

    ```cpp
    #include <proteus/JitInterface.h>

    int tiles(int size, short width) {
      auto count = [w = proteus::jit_variable(width)](int n) __attribute__((annotate("jit"))) { return n / w; };
      return proteus::register_lambda(count)(size);
    }
    ```

    ## Instead

    ```cpp
    #include <proteus/JitInterface.h>

    int tiles(int size, short width) {
      auto count = [w = proteus::jit_variable<int>(width)](int n) __attribute__((annotate("jit"))) { return n / w; };
      return proteus::register_lambda(count)(size);
    }
    ```
    """
    for call in facts.variable_calls:
        if call.type is None and not facts.abort_on(call):
            name = f"`{call.name}`" if call.name else "this value"
            aborts = facts.api is LambdaApi.WRAPPED
            message = (
                f"{name} has a type that Proteus cannot fold{': its pass aborts' * aborts}. Convert it to `int` first"
            )
            yield Problem(call.span, message, severity=Severity.ERROR if aborts else None)
