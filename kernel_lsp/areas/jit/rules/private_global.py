from collections.abc import Iterator

from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.jit.program import Program
from kernel_lsp.areas.jit.targets import Target
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.frontends.llvm_ir.demangle import qualified_name
from kernel_lsp.model.finding import Related, Severity

_NOT_EXTERNAL = frozenset({"internal", "private", "linkonce", "linkonce_odr", "weak", "weak_odr", "common"})


@rule("jit-private-global", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A host function that is compiled at run time reaches a variable that only this file can see.

    The function is copied into a module of its own, where variables become declarations. One that is `static`,
    `inline` or in an unnamed namespace cannot be declared, so the pass aborts with "Broken JIT module". Callees count.
    Constants, plain globals and kernels are fine.

    ## Example

    ```cpp
    static int calls;

    __attribute__((annotate("jit", 1)))
    int tiles(int size) { return calls++ + size / 16; }
    ```

    ## Instead

    ```cpp
    int calls;

    __attribute__((annotate("jit", 1)))
    int tiles(int size) { return calls++ + size / 16; }
    ```
    """
    program = facts.programs.get(Side.HOST)
    for target in facts.targets:
        if program and target.symbol and target.side is Side.HOST and target.is_compiled_at_run_time:
            yield from _problems(program, target, target.symbol)


def _problems(program: Program, target: Target, symbol: str) -> Iterator[Problem]:
    module = program.module
    reached = program.copied_with(symbol)
    for name in reached:
        variable = module.variable(name)
        # A local static's guard would only repeat its variable.
        is_private = variable and program.is_mutable(name) and variable.words & _NOT_EXTERNAL
        if not is_private or name.startswith("_ZGV") or not program.keeps(symbol, name):
            continue
        chain = [name]
        while reached[chain[0]] != symbol:
            chain.insert(0, reached[chain[0]])
        uses = [program.place_of_use(holder, used) for holder, used in zip([symbol, *chain], chain, strict=False)]
        through = f" through `{qualified_name(chain[0])}`" if len(chain) > 1 else ""
        message = (
            f"{target.title} reaches `{qualified_name(name)}`{through}, a variable that is static, inline or in an "
            "unnamed namespace: Proteus's pass aborts. Make it `const` or a plain global, or pass it in"
        )
        steps = zip(uses[1:], chain[1:], strict=True)
        related = tuple(Related(use, f"uses `{qualified_name(used)}`") for use, used in steps if use)
        yield Problem(uses[0] or target.declaration.span, message, related=related)
        return
