from collections.abc import Iterator

from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Related, Severity


@rule("jit-never-folded", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """A value is never folded, because it belongs to a region that runs inside another.

    On the host, Proteus specializes only the outermost function or lambda that it compiles. What that calls is copied
    into it as it stands. For a `jit_variable` this is a warning; for a function's parameters it is a note on the call.

    ## Example

    ```cpp
    #include <proteus/JitInterface.h>

    template <class Body> __attribute__((annotate("jit"))) int launch(Body body) { return body(); }

    int tiles(int width) {
      auto count = [width = proteus::jit_variable(width)]() __attribute__((annotate("jit"))) { return 64 / width; };
      return launch(proteus::register_lambda(count));
    }
    ```

    ## Instead

    ```cpp
    #include <proteus/JitInterface.h>

    template <class Body> int launch(Body body) { return body(); }

    int tiles(int width) {
      auto count = [width = proteus::jit_variable(width)]() __attribute__((annotate("jit"))) { return 64 / width; };
      return launch(proteus::register_lambda(count));
    }
    ```
    """
    for closure in facts.closures:
        if (region := closure.region) and closure.is_registered and not closure.kernels:
            for call in closure.captures:
                message = (
                    f"`{call.name}` is never folded: this lambda runs only inside {region.title}, and Proteus "
                    "specializes only the outermost region. Make it a constant of that one"
                )
                yield Problem(call.span, message, related=(Related(region.span, "the outer region"),))
    for nested in facts.nested_calls:
        if nested.inner.constants and not nested.aborts:
            message = (
                f"this runs {nested.inner.title} unspecialized: Proteus specializes only the outermost region, "
                f"here {nested.outer.title}"
            )
            yield Problem(nested.span, message, severity=Severity.INFO)
