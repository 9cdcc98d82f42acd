from collections.abc import Iterator

from kernel_lsp.areas.jit import edits
from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Fix, Related, Severity


@rule("jit-discarded", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """An attribute without a list discards what else the function asks for.

    `annotate("jit")` empties the constants gathered so far: those of the calls in the body, and of earlier
    attributes. The calls alone make the function compile at run time.

    ## Example

    ```cpp
    #include <proteus/JitInterface.h>

    __attribute__((annotate("jit")))
    int tiles(int size) {
      proteus::jit_arg(size);
      return size / 16;
    }
    ```

    ## Instead

    ```cpp
    #include <proteus/JitInterface.h>

    int tiles(int size) {
      proteus::jit_arg(size);
      return size / 16;
    }
    ```
    """
    for target in facts.targets:
        lost = [request for request in target.requests if request.discarded_by]
        bare = lost[0].discarded_by if lost else None
        if bare is None:
            continue
        edit = edits.remove_attribute(facts.text_of(bare.span.path), bare)
        what = f"the `{lost[0].call.kind}` call" if lost[0].call else "the list before it"
        message = f"an attribute without a list makes Proteus discard {what}. Remove the attribute"
        related = tuple(Related(request.span, "discarded") for request in lost)
        yield Problem(bare.span, message, (Fix("Remove the attribute", (edit,)),) if edit else (), related)
