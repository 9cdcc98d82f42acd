from collections.abc import Iterator

from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("jit-variable-type", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """`jit_variable` is given a type that Proteus does not fold.

    It folds `bool`, 8-, 32- and 64-bit integers, floating-point numbers and pointers. Anything else, such as a `short`
    or an enumeration, builds without a word.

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
        if call.type is None and not call.unoptimized.aborts:
            name = f"`{call.name}`" if call.name else "this value"
            yield Problem(call.span, f"{name} has a type that Proteus cannot fold. Convert it to `int` first")
