from collections.abc import Iterator

from kernel_lsp.areas.jit import safety
from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.jit.sites import JIT, Attribute, Declaration
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Edit, Fix, Severity
from kernel_lsp.model.spelling import distance


@rule("jit-misspelt", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """An annotation's name is nearly `"jit"`.

    Proteus passes over any other name without a word, so nothing is specialized. Other tools' names are left alone.

    ## Example

    ```cpp
    __attribute__((annotate("JIT", 1)))
    int tiles(int size) { return size / 16; }
    ```

    ## Instead

    ```cpp
    __attribute__((annotate("jit", 1)))
    int tiles(int size) { return size / 16; }
    ```
    """
    written: list[tuple[Attribute, Declaration | None]]
    written = [(attribute, owner) for owner in facts.declarations for attribute in owner.attributes]
    if not written:
        written = [(Attribute(row.annotation, row.span), None) for row in facts.annotated if not row.is_variable]
    for attribute, owner in written:
        name = attribute.name.strip().lower()
        is_certain = sorted(name) == sorted(JIT)
        has_indexes = bool(attribute.items) and all(isinstance(item.value, int) for item in attribute.items)
        is_near = distance(name, JIT) == 1 and (name.startswith("j") or has_indexes)
        if attribute.name != JIT and (is_certain or is_near):
            span = attribute.name_span
            is_plain = owner and safety.are_plain(facts.text_of(attribute.span.path), owner, [attribute])
            is_safe = is_certain and bool(is_plain)
            fixes = (Fix(f'Write `"{JIT}"`', (Edit(span, f'"{JIT}"'),), safe=is_safe),) if span else ()
            message = f'Proteus ignores `"{attribute.name}"`, so nothing is specialized. Did you mean `"{JIT}"`?'
            yield Problem(span or attribute.span, message, fixes)
