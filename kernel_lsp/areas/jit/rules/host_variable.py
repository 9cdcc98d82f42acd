from collections.abc import Iterator

from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.jit.sites import JIT
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.model.finding import Severity


@rule("jit-host-variable", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """A host variable is annotated.

    Proteus's pass takes every annotated global for a function. Built with assertions, it aborts on a variable,
    whichever tool the annotation is for. A file that does not use Proteus gets no finding.

    ## Example

    ```cpp
    __attribute__((annotate("jit"))) int width = 16;
    ```

    ## Instead

    ```cpp
    __attribute__((annotate("jit", 2)))
    int tiles(int size, int width) { return size / width; }
    ```
    """
    for row in facts.annotated:
        if row.side is Side.HOST and row.is_variable and (row.annotation == JIT or facts.targets):
            message = f"`{row.name}` is a variable: Proteus's pass aborts on it if it was built with assertions"
            yield Problem(row.span, message + (". Only parameters are specialized" if row.annotation == JIT else ""))
