from collections.abc import Iterator

from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Related, Severity
from kernel_lsp.project.proteus import LambdaApi


@rule("jit-wrapper-discarded", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """The result of `register_lambda` is dropped, and the bare lambda is launched.

    Since the lambda redesign (`c4627911`), `register_lambda` returns a wrapper that carries the values. The lambda
    itself still runs, with nothing folded. Older releases return the lambda, and their result may be dropped.

    ## Example

    ```toml
    proteus.version = "c4627911"
    ```

    ```cuda
    #include <proteus/JitInterface.h>

    template <class Body> __global__ __attribute__((annotate("jit"))) void kernel(Body body) { body(); }

    void fill(int *out, int width) {
      auto body = [out, width = proteus::jit_variable(width)] __device__() { *out = 64 / width; };
      (void)proteus::register_lambda(body);
      kernel<<<1, 1>>>(body);
    }
    ```

    ## Instead

    ```toml
    proteus.version = "c4627911"
    ```

    ```cuda
    #include <proteus/JitInterface.h>

    template <class Body> __global__ __attribute__((annotate("jit"))) void kernel(Body body) { body(); }

    void fill(int *out, int width) {
      auto body = [out, width = proteus::jit_variable(width)] __device__() { *out = 64 / width; };
      kernel<<<1, 1>>>(proteus::register_lambda(body));
    }
    ```
    """
    for closure in facts.closures if facts.api is LambdaApi.WRAPPED and facts.is_exact else ():
        if closure.is_registered and closure.captures and not closure.runs_in_wrapper:
            message = "this lambda is launched bare, so no capture is folded. Launch what `register_lambda` returns"
            related = tuple(Related(kernel.span, "the kernel") for kernel in closure.kernels)
            yield Problem(closure.declaration.span, message, related=related)
