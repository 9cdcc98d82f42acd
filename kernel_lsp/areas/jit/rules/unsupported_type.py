from collections.abc import Iterator

from kernel_lsp.areas.jit.constants import ConstantType, type_of
from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.jit.sites import CallKind
from kernel_lsp.areas.jit.targets import Form, Request, Target
from kernel_lsp.areas.jit.tracing import Failure
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity

_SUPPORTED = "Proteus takes bool, 8-, 32- and 64-bit integers, float, double, long double and pointers"


@rule("jit-unsupported-type", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """The argument has a type that Proteus cannot make a constant of.

    The pass goes by the IR type. It aborts on 16- and 128-bit integers and on half floats, also as an array's
    elements. An index in a plain list must select a scalar, and a struct of two floats is passed as a vector.

    ## Example

    ```cpp
    __attribute__((annotate("jit", 1)))
    int tiles(short size) { return size / 16; }
    ```

    ## Instead

    ```cpp
    __attribute__((annotate("jit", 1)))
    int tiles(int size) { return size / 16; }
    ```
    """
    for target, request in facts.requests():
        if message := _unsupported(target, request):
            yield Problem(facts.index_span(request), message)
    for _, request, trace, abort in facts.failed_calls(Failure.TYPE):
        span = request.call.arguments[0] if request.call and request.call.arguments else request.span
        what = "an element" if request.call and request.call.kind is CallKind.ARRAY else "this value"
        passed = f"`{trace.bad_type}`" if trace.bad_type else "a struct"
        yield Problem(span, f"{what} is passed as {passed}: {abort.sentence}. {_SUPPORTED}", severity=abort.severity)


def _unsupported(target: Target, request: Request) -> str | None:
    instance = f" in {target.title}" if target.declaration.is_template and target.signature else ""
    for constant in request.constants if target.is_kernel else ():
        if constant.type is ConstantType.VECTOR:
            return f"a kernel's argument cannot be specialized as a VECTOR{instance}: Proteus's pass aborts"
    slot = target.selected_by(request)
    if slot is None or not slot.type or request.long.stated_type or request.long.aborts:
        return None
    kind = type_of(slot.type)
    start = f"{target.layout.describe(slot)} is passed as `{slot.type}`{instance}"
    if kind is None:
        return f"{start}: Proteus's pass aborts. {_SUPPORTED}"
    if request.form is Form.SHORT and not kind.is_scalar:
        return f"{start}, which is no scalar: Proteus's pass aborts. Use `proteus::jit_object`"
    return None
