from collections.abc import Iterator

from kernel_lsp.areas.jit.captures import Fate
from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity
from kernel_lsp.project.proteus import LambdaApi

_NEVER = "this lambda is never given to `proteus::register_lambda`"
_ADVICE = "Registering a lambda that wraps it is not enough"


@rule("jit-lambda-unregistered", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A lambda captures with `jit_variable`, and is never given to `register_lambda`.

    The pass aborts; until 2026.03 it builds, and the values go to the next lambda that is registered. The registration
    may come later, and in another function. A library that wraps the lambda in one of its own registers only that one.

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
    registered = {closure.declaration for closure in facts.closures if closure.is_registered}
    known = {closure.declaration for closure in facts.closures}
    # Code that was left out might hold the registration.
    for call in facts.variable_calls if facts.is_exact else ():
        if call.unoptimized not in (Fate.UNREGISTERED, Fate.UNREGISTERED_UNSEEN):
            continue
        if abort := facts.abort_on(call):
            yield Problem(call.span, f"{_NEVER}: {abort.sentence}. {_ADVICE}", severity=abort.severity)
        # The oldest header leaves no mark on a closure's type, so only the lambda's own symbol tells.
        elif facts.api is not LambdaApi.PENDING or call.closure in known - registered:
            yield Problem(call.span, f"{_NEVER}, so its captures are not folded. {_ADVICE}", severity=Severity.WARNING)
