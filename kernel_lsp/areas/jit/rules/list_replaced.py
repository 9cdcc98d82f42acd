from collections.abc import Iterator

from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.jit.sites import Declaration
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Related, Severity


@rule("jit-list-replaced", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """A redeclaration's list replaces an earlier one, and leaves out part of it.

    Lists on two declarations do not add up: only the later one reaches Proteus.

    ## Example

    ```cpp
    __attribute__((annotate("jit", 1))) int tiles(int size, int width);
    __attribute__((annotate("jit", 2))) int tiles(int size, int width) { return size / width; }
    ```

    ## Instead

    ```cpp
    int tiles(int size, int width);
    __attribute__((annotate("jit", 1, 2))) int tiles(int size, int width) { return size / width; }
    ```
    """
    latest: dict[str, Declaration] = {}
    for declaration in facts.declarations:
        if not (declaration.identity and declaration.jit_attributes):
            continue
        earlier = latest.get(declaration.identity, declaration)
        latest[declaration.identity] = declaration
        kept = {item.value for attribute in declaration.jit_attributes for item in attribute.items}
        items = (item for attribute in earlier.jit_attributes for item in attribute.items)
        lost = [item for item in items if item.value is not None and item.value not in kept]
        if lost and None not in kept:
            values = ", ".join(str(item.value) for item in lost if isinstance(item.value, int)) or "its JSON entry"
            message = f"this list replaces that of an earlier declaration, which also has {values}. Write one list"
            related = tuple(Related(item.span, "lost") for item in lost)
            yield Problem(declaration.jit_attributes[0].span, message, related=related)
