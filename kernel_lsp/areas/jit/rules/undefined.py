from collections.abc import Iterator

from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.model.finding import Related, Severity


@rule("jit-undefined", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """An annotated function or kernel is used, but not defined in this file.

    The pass needs the body wherever the annotation is seen, and crashes without it. This is what happens when the
    attribute stands on a declaration in a header. Put it on the definition alone.

    ## Example

    ```cpp
    __attribute__((annotate("jit", 1))) int tiles(int size);

    int main() { return tiles(64); }
    ```

    ## Instead

    ```cpp
    int tiles(int size);

    int main() { return tiles(64); }
    ```
    """
    for target in facts.targets:
        program = facts.programs.get(target.side)
        if target.is_defined or target.symbol is None or program is None or not facts.declarations_intact:
            continue
        if target.side is Side.DEVICE and not target.is_kernel:
            continue
        declaration = target.declaration
        written = declaration.jit_attributes[0].span if declaration.jit_attributes else declaration.span
        use = program.first_use_anywhere(target.symbol)
        message = (
            f"{target.title} is annotated and used, but not defined in this file: Proteus's pass crashes. "
            "Annotate only its definition"
        )
        yield Problem(use or written, message, related=(Related(written, "annotated here"),) if use else ())
