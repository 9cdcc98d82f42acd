from collections.abc import Iterator

from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.jit.sites import JIT, Place
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("jit-attribute-ignored", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """The attribute stands where Proteus never sees it.

    It counts only on a function, before or at its definition. On a parameter, a local, a field or a type, and on a
    declaration after the definition, it builds and does nothing.

    ## Example

    ```cpp
    int tiles(__attribute__((annotate("jit"))) int size) { return size / 16; }
    ```

    ## Instead

    ```cpp
    __attribute__((annotate("jit", 1)))
    int tiles(int size) { return size / 16; }
    ```
    """
    for stray in facts.strays:
        if stray.attribute.name != JIT or stray.place is Place.VARIABLE:
            continue
        if stray.place is Place.AFTER_DEFINITION:
            message = "the attribute comes after the definition, so the compiler drops it. Put it on the definition"
        else:
            message = f"Proteus ignores the attribute on a {stray.place}. Put it on the function, with an index"
        yield Problem(stray.attribute.span, message)
