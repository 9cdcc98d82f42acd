from collections.abc import Iterator

from kernel_lsp.areas.jit import edits, safety
from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.jit.targets import Request, Target
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Fix, Related, Severity


@rule("jit-duplicate", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """One argument is specialized twice with the same type.

    The pass aborts, in any mix of lists and calls. A pointer may be named once as an address and once as an array.

    ## Example

    ```cpp
    #include <proteus/JitInterface.h>

    __attribute__((annotate("jit", 1)))
    int tiles(int size) {
      proteus::jit_arg(size);
      return size / 16;
    }
    ```

    ## Instead

    ```cpp
    __attribute__((annotate("jit", 1)))
    int tiles(int size) { return size / 16; }
    ```
    """
    for target in facts.targets:
        first: dict[object, Request] = {}
        for request in target.requests:
            for constant in request.constants:
                earlier = first.setdefault((constant.arg, constant.type, request.discarded_by), request)
                if earlier is request:
                    continue
                slot = target.layout.slot(constant.arg + 1)
                what = target.layout.describe(slot) if slot else f"argument {constant.arg + 1}"
                message = f"{what} is specialized twice as {constant.type.name}: Proteus's pass aborts. Drop one"
                related = (Related(earlier.span, "also specialized here"),)
                yield Problem(facts.index_span(request), message, _fixes(facts, target, earlier, request), related)
                break


def _fixes(facts: Facts, target: Target, earlier: Request, request: Request) -> tuple[Fix, ...]:
    source = facts.text_of(request.span.path)
    edit = None
    if request.call:
        edit = edits.remove_call(source, request.call)
    elif request.attribute and request.item:
        edit = edits.remove_item(source, request.attribute, request.item)
    # Beside a call, a shifted index may have been meant for another parameter.
    is_same = earlier.form is request.form or not target.layout.shifts_before(len(target.layout.slots))
    sites = [site for each in (earlier, request) if (site := each.call or each.attribute)]
    is_plain = len(sites) == 2 and safety.are_plain(source, target.declaration, sites)
    is_alike = bool(earlier.call) == bool(request.call) or safety.has_fixed_indexes(source, target.declaration)
    is_safe = is_same and is_plain and is_alike and earlier.constants == request.constants
    return (Fix("Remove the duplicate", (edit,), safe=is_safe),) if edit else ()
