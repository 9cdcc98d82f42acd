from collections.abc import Iterator

from kernel_lsp.areas.gain.facts import Facts
from kernel_lsp.areas.jit import edits
from kernel_lsp.areas.jit.constants import type_of
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Fix, Related, Severity


@rule("gain-hot-loop", Severity.INFO)
def check(facts: Facts) -> Iterator[Problem]:
    """A parameter that is not specialized sets the trip count of an innermost loop.

    The function is compiled at run time already. With this value too, the trip count is a constant, so the optimizer
    can unroll the loop or drop its remainder. That pays if the value seldom changes. Editors show this hint when they
    are idle. `check` gives it only with `preview.advice`, or if `select` names it or its area.

    ## Example

    ```toml
    preview.advice = true
    ```

    ```cpp
    __attribute__((annotate("jit", 1)))
    void smooth(int size, int taps, const float *in, float *out) {
      for (int i = 0; i < size; ++i)
        for (int k = 0; k < taps; ++k)
          out[i] += in[i + k];
    }
    ```

    ## Instead

    ```toml
    preview.advice = true
    ```

    ```cpp
    __attribute__((annotate("jit", 1, 2)))
    void smooth(int size, int taps, const float *in, float *out) {
      for (int i = 0; i < size; ++i)
        for (int k = 0; k < taps; ++k)
          out[i] += in[i + k];
    }
    ```
    """
    varying = {(feed.target.declaration.span, feed.name) for feed in facts.feeds if feed.target}
    for target, instances in facts.parameters():
        advice, declaration = instances[0], target.declaration
        if advice.hot_loop is None or any(each.is_specialized or each.hot_loop is None for each in instances):
            continue
        if any((declaration.span, name) in varying for name in (advice.name, *advice.together_with)):
            continue
        if type_of(target.layout.slots[advice.number - 1].type) is None:
            continue
        others = "".join(f" and `{name}`" for name in advice.together_with)
        message = (
            f"`{advice.name}` sets the trip count of an innermost loop, and is not specialized. "
            f"If it seldom changes, specialize it{others} to make that count a constant"
        )
        is_editable = declaration.body is not None and len({each.number for each in instances}) == 1
        source = facts.text_of(declaration.span.path)
        edit = edits.add_items(source, declaration, edits.named(advice.name, advice.number)) if is_editable else None
        fixes = (Fix(f"Specialize `{advice.name}`", (edit,)),) if edit else ()
        yield Problem(advice.span, message, fixes, (Related(advice.hot_loop, "the loop"),))
