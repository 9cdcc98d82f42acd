from collections.abc import Iterator

from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.jit.long_form import Harm
from kernel_lsp.areas.jit.targets import Form
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("jit-invalid-item", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """An item of the list is neither an index nor a valid JSON entry.

    An entry needs `arg`, and `type` if the argument is a pointer. Types 9 and 11 need `arrinfo`, with either
    `num-elts` or both `num-elts-pos` and `num-elts-type`. Type 12 needs `objinfo`, with no keys but `size` and
    `pass-by-value`. The pass aborts on anything else.

    ## Example

    ```cpp
    __attribute__((annotate("jit", R"({"arg": 1, "type": 11})")))
    float first(const float *taps) { return taps[0]; }
    ```

    ## Instead

    ```cpp
    __attribute__((annotate("jit", R"({"arg": 1, "type": 11, "arrinfo": {"elt-type": 5, "num-elts": 3}})")))
    float first(const float *taps) { return taps[0]; }
    ```
    """
    for _, request in facts.requests(Form.NEITHER):
        yield Problem(request.span, "this item is neither an integer nor a JSON string: Proteus's pass aborts")
    for _, request in facts.requests(Form.LONG):
        for flaw in request.long.flaws:
            if flaw.harm is Harm.ABORTS:
                yield Problem(facts.key_span(request, flaw.key), f"Proteus's pass aborts: {flaw.message}")
