from collections.abc import Iterator

from kernel_lsp.areas.jit.captures import Fate
from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("jit-lambda-unregistered", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A lambda captures with `jit_variable`, and is never given to `register_lambda`.

    The pass aborts. The registration may come later, and in another function.

    ## Example

    ```cpp
    #include <proteus/JitInterface.h>

    int tiles(int size, int width) {
      auto count = [width = proteus::jit_variable(width)](int n) __attribute__((annotate("jit"))) { return n / width; };
      return count(size);
    }
    ```

    ## Instead

    ```cpp
    #include <proteus/JitInterface.h>

    int tiles(int size, int width) {
      auto count = [width = proteus::jit_variable(width)](int n) __attribute__((annotate("jit"))) { return n / width; };
      return proteus::register_lambda(count)(size);
    }
    ```
    """
    # Code that was left out might hold the registration.
    for call in facts.variable_calls if facts.is_exact else ():
        if call.unoptimized is Fate.UNREGISTERED:
            yield Problem(call.span, "this lambda is never given to `proteus::register_lambda`: Proteus's pass aborts")
        elif call.unoptimized is Fate.UNREGISTERED_UNSEEN:
            message = "this lambda is never given to `proteus::register_lambda`, so its captures are not folded"
            yield Problem(call.span, message, severity=Severity.WARNING)
