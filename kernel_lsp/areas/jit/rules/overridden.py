from collections.abc import Iterator

from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.model.finding import Severity


@rule("jit-overridden", Severity.INFO)
def check(facts: Facts) -> Iterator[Problem]:
    """The build has `-force-proteus-jit-annotate-all`, so the file's own annotations are ignored.

    Every kernel is compiled at run time, with no argument as a constant, and no host function is. The manifest says the
    same. A `jit_arg`, `jit_array` or `jit_object` call is an error: the pass leaves it in, and the program does not
    link.

    ## Example

    ```toml
    compile.flags = ["-mllvm", "-force-proteus-jit-annotate-all"]
    ```

    ```cuda
    __global__ __attribute__((annotate("jit", 2))) void count(int *out, int size) { *out = size / 16; }
    ```

    ## Instead

    ```toml
    compile.flags = ["-mllvm", "-force-proteus-jit-annotate-all"]
    ```

    ```cuda
    __global__ void count(int *out, int size) { *out = size / 16; }
    ```
    """
    ignored = [
        each for each in facts.overridden if any(request.item for request in each.requests) or each.side is Side.HOST
    ]
    for target in ignored:
        yield Problem(
            target.declaration.span,
            "under `-force-proteus-jit-annotate-all` this file's annotations are ignored: "
            "every kernel is compiled at run time, and no argument becomes a constant",
            fault="overridden",
        )
    for request in (request for each in facts.overridden if each.symbol for request in each.requests):
        if request.call:
            message = f"forced to annotate all, the pass leaves this `{request.call.kind}` in: the link fails"
            yield Problem(request.span, message, severity=Severity.ERROR)
