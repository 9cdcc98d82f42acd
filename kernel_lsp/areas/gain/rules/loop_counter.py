from collections.abc import Iterator

from kernel_lsp.areas.gain.facts import Facts, request_for
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Related, Severity


@rule("gain-loop-counter", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """A call gives a specialized parameter the counter of its own loop, so each iteration compiles anew.

    Proteus compiles a function once for each set of values, which takes far longer than most calls. The rule speaks
    only if the call is made in every iteration and the value is certain to change: the counter, shifted or scaled. It
    is silent on `step % 2`, and on a call behind a condition. For a deliberate sweep, silence it on that line.

    ## Example

    ```cpp
    __attribute__((annotate("jit", 1, 2)))
    void advance(int size, int step, float *cells) {
      for (int i = 0; i < size; ++i)
        cells[i] /= step;
    }

    void run(float *cells) {
      for (int step = 1; step <= 1000; ++step)
        advance(64, step, cells);
    }
    ```

    ## Instead

    ```cpp
    __attribute__((annotate("jit", 1)))
    void advance(int size, int step, float *cells) {
      for (int i = 0; i < size; ++i)
        cells[i] /= step;
    }

    void run(float *cells) {
      for (int step = 1; step <= 1000; ++step)
        advance(64, step, cells);
    }
    ```
    """
    for feed in facts.feeds:
        if not feed.is_specialized:
            continue
        counter = f"the loop counter `{feed.counter}`" if feed.counter else "the loop's counter"
        message = (
            f"`{feed.name}` is specialized and changes with {counter}, so Proteus compiles {feed.title} anew for each "
            f"of its values. Stop specializing `{feed.name}`"
        )
        request = request_for(feed.target, feed.number) if feed.target else None
        fixes = facts.removal(feed.target, feed.number, feed.name) if feed.target else ()
        related = (Related(request.span, f"`{feed.name}` is specialized here"),) if request else ()
        yield Problem(feed.span, message, fixes, related)
