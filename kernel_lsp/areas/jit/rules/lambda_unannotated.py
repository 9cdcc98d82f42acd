from collections.abc import Iterator

from kernel_lsp.areas.jit import edits
from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.jit.sites import JIT
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.model.finding import Fix, Related, Severity


@rule("jit-lambda-unannotated", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """A registered lambda is never compiled at run time, so its captures are not folded.

    A host lambda needs `annotate("jit")` itself. A device lambda needs it on the kernel that calls it.

    ## Example

    ```cpp
    #include <proteus/JitInterface.h>

    int tiles(int size, int width) {
      auto count = [width = proteus::jit_variable(width)](int n) { return n / width; };
      return proteus::register_lambda(count)(size);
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
    for closure in facts.closures:
        declaration = closure.declaration
        if not (closure.is_registered and closure.captures):
            continue
        if closure.kernels:
            if not any(kernel.is_annotated for kernel in closure.kernels):
                kernel = closure.kernels[0]
                message = f'this lambda runs in `{kernel.name}`, which has no `annotate("jit")`: no capture is folded'
                yield Problem(declaration.span, message, related=(Related(kernel.span, "the kernel"),))
        elif closure.sides == {Side.HOST} and not (declaration.is_annotated or closure.region):
            edit = edits.add_attribute(facts.text_of(declaration.span.path), declaration, f'"{JIT}"')
            fixes = (Fix("Annotate the lambda", (edit,)),) if edit else ()
            message = 'this lambda is registered but has no `annotate("jit")`, so no capture is folded'
            yield Problem(declaration.span, message, fixes)
