from collections.abc import Iterator

from kernel_lsp.areas.gain.advice import Verdict
from kernel_lsp.areas.gain.facts import Facts, request_for
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("gain-nothing", Severity.INFO)
def check(facts: Facts) -> Iterator[Problem]:
    """A specialized parameter controls nothing, so its constant buys nothing.

    It reaches no loop, branch, address, divisor or call. A special value such as 0 or 1 may still fold, and on a GPU a
    constant may spare a register; but each new value costs a compilation. Editors show this hint when they are idle.
    `check` gives it only with `preview.advice`, or if `select` names it or its area.

    ## Example

    ```toml
    preview.advice = true
    ```

    ```cpp
    __attribute__((annotate("jit", 1, 2)))
    void fill(int size, float value, float *cells) {
      for (int i = 0; i < size; ++i)
        cells[i] = value;
    }
    ```

    ## Instead

    ```toml
    preview.advice = true
    ```

    ```cpp
    __attribute__((annotate("jit", 1)))
    void fill(int size, float value, float *cells) {
      for (int i = 0; i < size; ++i)
        cells[i] = value;
    }
    ```
    """
    for target, instances in facts.parameters():
        advice = max(instances, key=lambda each: each.is_read)
        if all(each.is_specialized and each.verdict is Verdict.NOTHING for each in instances):
            request = request_for(target, advice.number)
            message = f"{advice.sentence}. Specializing it buys next to nothing, and each new value compiles anew"
            fixes = facts.removal(target, advice.number, advice.name)
            yield Problem(request.span if request else advice.span, message, fixes)
