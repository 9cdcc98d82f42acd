from collections.abc import Iterator

from kernel_lsp.areas.jit.constants import ConstantType, type_name, type_of
from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.jit.layout import Layout, Slot
from kernel_lsp.areas.jit.targets import Form, Request
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("jit-type-mismatch", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """A JSON entry states a type that the argument does not have.

    The pass believes the entry, so the argument's bytes are read as another type at run time. The same goes for the
    argument that `num-elts-pos` names, which counts from 0.

    ## Example

    ```cpp
    __attribute__((annotate("jit", R"({"arg": 1, "type": 6})")))
    int tiles(int size) { return size / 16; }
    ```

    ## Instead

    ```cpp
    __attribute__((annotate("jit", R"({"arg": 1, "type": 3})")))
    int tiles(int size) { return size / 16; }
    ```
    """
    for target, request in facts.requests(Form.LONG):
        layout, slot = target.layout, target.selected_by(request)
        for constant in request.constants:
            is_indirect = constant.type in (ConstantType.ARRAY, ConstantType.OBJECT)
            if slot and (message := _differs(layout, slot, ConstantType.PTR if is_indirect else constant.type)):
                yield Problem(facts.key_span(request, "type"), f"the entry says {constant.type.name}, but {message}")
            if constant.num_elts_pos is not None:
                yield from _length_problems(facts, layout, request, constant.num_elts_pos, constant.num_elts_type)


def _length_problems(
    facts: Facts, layout: Layout, request: Request, position: int, stated: int | None
) -> Iterator[Problem]:
    holder = layout.slot(position + 1)
    if holder is None and layout.is_complete:
        message = f"there is no argument {position} to hold the length: `num-elts-pos` counts from 0"
        yield Problem(facts.key_span(request, "num-elts-pos"), message)
    elif holder and (reason := _differs(layout, holder, stated)):
        message = f"the length is said to be {type_name(stated)}, but {reason}. `num-elts-pos` counts from 0"
        yield Problem(facts.key_span(request, "num-elts-type"), message)


def _differs(layout: Layout, slot: Slot, stated: int | None) -> str | None:
    real = type_of(slot.type)
    if not slot.type or real == stated:
        return None
    return f"{layout.describe(slot)} is " + (f"{real.name} ({real.value})" if real else f"`{slot.type}`")
