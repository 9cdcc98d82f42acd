from collections.abc import Iterator

from kernel_lsp.areas.launch.facts import Facts, counted
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("launch-argument-count", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A kernel is launched with an argument missing, or with too many.

    OpenCL refuses the launch with `CL_INVALID_KERNEL_ARGS`, even for an unused parameter. Nothing is said of a kernel
    that the host hands to other code, which may set the rest.

    ## Example

    ```c
    const char *text = "kernel void fill(global int *v, int n) { v[get_global_id(0)] = n; }";
    void run(cl_context context, cl_command_queue queue, cl_mem v, cl_int n, size_t total) {
        cl_program program = clCreateProgramWithSource(context, 1, &text, 0, 0);
        cl_kernel k = clCreateKernel(program, "fill", 0);
        clSetKernelArg(k, 0, sizeof v, &v);
        clEnqueueNDRangeKernel(queue, k, 1, 0, &total, 0, 0, 0, 0);
    }
    ```

    ## Instead

    ```c
    const char *text = "kernel void fill(global int *v, int n) { v[get_global_id(0)] = n; }";
    void run(cl_context context, cl_command_queue queue, cl_mem v, cl_int n, size_t total) {
        cl_program program = clCreateProgramWithSource(context, 1, &text, 0, 0);
        cl_kernel k = clCreateKernel(program, "fill", 0);
        clSetKernelArg(k, 0, sizeof v, &v);
        clSetKernelArg(k, 1, sizeof n, &n);
        clEnqueueNDRangeKernel(queue, k, 1, 0, &total, 0, 0, 0, 0);
    }
    ```
    """
    for kernel, span, positions, is_one_list in facts.calls:
        if kernel.parameters is None:
            continue
        needed = enumerate(kernel.parameters[: kernel.fewest])
        unset = [f"{at} (`{each.name}`)" for at, each in needed if at not in positions]
        if is_one_list and not kernel.fewest <= len(positions) <= len(kernel.parameters):
            wanted = f"{kernel.fewest} to " * bool(kernel.optional) + counted(len(kernel.parameters), "argument")
            message = f"`{kernel.name}` takes {wanted}, and gets {len(positions)}"
            yield Problem(span, message, related=kernel.note)
        elif unset:
            subject = f"argument {unset[0]} is" if len(unset) == 1 else f"arguments {', '.join(unset)} are"
            yield Problem(span, f"`{kernel.name}` is launched, but {subject} never set", related=kernel.note)
