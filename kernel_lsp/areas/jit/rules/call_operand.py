from collections.abc import Iterator

from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.areas.jit.tracing import Failure
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity

_REASONS = {
    Failure.NO_PARAMETER: "is no parameter that is passed in one piece, nor a plain copy of one",
    Failure.ASSIGNED: "is assigned in this function",
    Failure.SIZE_NO_PARAMETER: "is neither a constant nor a parameter",
    Failure.SIZE_ASSIGNED: "is assigned in this function",
    Failure.SIZE_NO_CONSTANT: "is no constant",
}
_ADVICE = {
    Failure.NO_PARAMETER: "Name a parameter, and use `jit_object` for a reference or a struct",
    Failure.ASSIGNED: "Assign to a copy",
    Failure.SIZE_NO_PARAMETER: "Pass the length as a parameter",
    Failure.SIZE_ASSIGNED: "Assign to a copy",
    Failure.SIZE_NO_CONSTANT: "Use `jit_array` for a size that varies",
}


@rule("jit-call-operand", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A `jit_arg`, `jit_array` or `jit_object` call is given something that leads to no parameter.

    The pass follows casts and plain copies, and aborts on a literal, a computed value, a member or a local object. An
    array's length must be a constant or a parameter, and an object's size a constant. A parameter that is assigned
    anywhere in the function aborts only at `-O0`, which is a warning unless the compile command has that level.

    ## Example

    ```cpp
    #include <proteus/JitInterface.h>

    int tiles(int size) {
      proteus::jit_arg(size / 16);
      return size / 16;
    }
    ```

    ## Instead

    ```cpp
    #include <proteus/JitInterface.h>

    int tiles(int size) {
      proteus::jit_arg(size);
      return size / 16;
    }
    ```
    """
    for _, request, trace, abort in facts.failed_calls(*_REASONS):
        failure = trace.failure or Failure.NO_PARAMETER
        position = 0 if failure in (Failure.NO_PARAMETER, Failure.ASSIGNED) else 1
        operands = request.call.arguments[position : position + 1] if request.call else ()
        span = operands[0] if operands else request.span
        what = facts.quote(span) if operands and span != request.span else ("the value", "the size")[position]
        message = f"{what} {_REASONS[failure]}: {abort.sentence}. {_ADVICE[failure]}"
        yield Problem(span, message, severity=abort.severity)
