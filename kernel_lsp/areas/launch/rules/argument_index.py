from collections.abc import Iterator

from kernel_lsp.areas.launch.facts import Facts, counted
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("launch-argument-index", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """The host sets an argument past the kernel's last parameter.

    OpenCL counts from 0, and answers `CL_INVALID_ARG_INDEX`.

    ## Example

    ```c
    const char *text = "kernel void fill(global int *v, int n) { v[get_global_id(0)] = n; }";
    void run(cl_context context, cl_command_queue queue, cl_mem v, cl_int n, size_t total) {
        cl_program program = clCreateProgramWithSource(context, 1, &text, 0, 0);
        cl_kernel k = clCreateKernel(program, "fill", 0);
        clSetKernelArg(k, 2, sizeof n, &n);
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
    for kernel, span, position, *_ in facts.arguments:
        if kernel.parameters is not None and not 0 <= position < len(kernel.parameters):
            count = counted(len(kernel.parameters), "parameter")
            message = f"there is no argument {position}: `{kernel.name}` has {count}, counted from 0"
            yield Problem(span, message, related=kernel.note)
