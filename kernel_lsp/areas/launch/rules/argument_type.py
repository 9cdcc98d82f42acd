from collections.abc import Iterator

from kernel_lsp.areas.launch.facts import Argument, Facts, Parameter, counted
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.host.host_types import Kind
from kernel_lsp.model.finding import Severity

_POINTER_SIZES = (4, 8)
_NUMBERS = ("an integer", "a floating-point number")


@rule("launch-argument-type", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """An argument has another size or kind than its parameter.

    OpenCL refuses a wrong size with `CL_INVALID_ARG_SIZE`. A `float` for an `int` passes in silence, and is reread
    as an integer. A `local` pointer takes a size and `NULL`.

    ## Example

    ```c
    const char *text = "kernel void fill(global int *v, int n) { v[get_global_id(0)] = n; }";
    void run(cl_context context, cl_command_queue queue, cl_mem v, cl_int n, size_t total) {
        cl_program program = clCreateProgramWithSource(context, 1, &text, 0, 0);
        cl_kernel k = clCreateKernel(program, "fill", 0);
        cl_long wide = n;
        clSetKernelArg(k, 1, sizeof wide, &wide);
    }
    ```

    ## Instead

    ```c
    const char *text = "kernel void fill(global int *v, int n) { v[get_global_id(0)] = n; }";
    void run(cl_context context, cl_command_queue queue, cl_mem v, cl_int n, size_t total) {
        cl_program program = clCreateProgramWithSource(context, 1, &text, 0, 0);
        cl_kernel k = clCreateKernel(program, "fill", 0);
        clSetKernelArg(k, 1, sizeof n, &n);
    }
    ```
    """
    for argument in facts.arguments:
        kernel, parameters = argument.kernel, argument.kernel.parameters or ()
        if not 0 <= argument.position < len(parameters):
            continue
        parameter = parameters[argument.position]
        if misfit := _misfit(parameter, argument):
            message = f"`{parameter.name}` of `{kernel.name}` takes {misfit[0]}, and gets {misfit[1]}"
            yield Problem(argument.span, ". ".join(filter(None, (message, argument.advice))), related=kernel.note)


def _misfit(parameter: Parameter, argument: Argument) -> tuple[str, str] | None:
    """What is wanted, and what is given."""
    if argument.is_unsized:
        return "an argument with a size", "a Python number"
    if Kind.OTHER in (parameter.kind, argument.kind):
        return None
    if argument.kind not in (None, parameter.kind):
        return parameter.kind, str(argument.kind)
    if parameter.size is not None and argument.size not in (None, parameter.size):
        return counted(parameter.size, "byte"), str(argument.size)
    if parameter.kind is Kind.GLOBAL and argument.size not in (None, *_POINTER_SIZES):
        return "a buffer's handle", counted(argument.size or 0, "byte")
    if parameter.kind is Kind.LOCAL and argument.size == 0:
        return "at least 1 byte of local memory", "0"
    if parameter.is_float is not None and argument.is_float not in (None, parameter.is_float):
        return _NUMBERS[parameter.is_float], _NUMBERS[not parameter.is_float]
    return None
