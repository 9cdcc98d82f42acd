from collections.abc import Iterator

from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.jit.long_form import Harm
from kernel_lsp.areas.jit.targets import Form
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity

_OUTCOMES = {Harm.IGNORED: "Proteus passes over it", Harm.UNSET: "Proteus goes on with an uninitialized value"}


@rule("jit-entry-key", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """A JSON entry has a key that Proteus ignores, or lacks one that it reads.

    The pass says nothing of unknown keys, and leaves a missing `elt-type`, `size` or `pass-by-value` uninitialized.

    ## Example

    ```cpp
    __attribute__((annotate("jit", R"({"arg": 1, "typ": 3})")))
    int tiles(int size) { return size / 16; }
    ```

    ## Instead

    ```cpp
    __attribute__((annotate("jit", R"({"arg": 1, "type": 3})")))
    int tiles(int size) { return size / 16; }
    ```
    """
    for _, request in facts.requests(Form.LONG):
        for flaw in request.long.flaws:
            if flaw.harm in _OUTCOMES:
                yield Problem(facts.key_span(request, flaw.key), f"{flaw.message}. {_OUTCOMES[flaw.harm]}")
