from collections.abc import Iterator

from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Related, Severity


@rule("jit-nested", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A host function that is compiled at run time calls another, which the pass has already rewritten.

    The pass replaces each annotated function with a stub, in the order of their annotations, those with `jit_arg` and
    its kin first. A later one that reaches such a stub cannot be copied, and the pass aborts with "Broken JIT module".
    The lambda redesign (`c4627911`) does not abort.

    ## Example

    ```cpp
    __attribute__((annotate("jit", 1))) int tiles(int size) { return size / 16; }
    __attribute__((annotate("jit", 1))) int area(int size) { return tiles(size) * tiles(size); }
    ```

    ## Instead

    ```cpp
    int tiles(int size) { return size / 16; }
    __attribute__((annotate("jit", 1))) int area(int size) { return tiles(size) * tiles(size); }
    ```
    """
    for outer, inner, span, aborts, is_certain in facts.nested_calls:
        if aborts:
            message = (
                f"{outer.title} reaches {inner.title}, and Proteus compiles both at run time: its pass "
                f"{'aborts' if is_certain else 'may abort'}. Specialize only the outer one"
            )
            related = (Related(inner.declaration.span, "the inner function"),)
            yield Problem(span, message, related=related, severity=None if is_certain else Severity.WARNING)
