from collections.abc import Iterator

from kernel_lsp.areas.launch.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity
from kernel_lsp.model.spelling import distance


@rule("launch-unknown-kernel", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """The host asks for a kernel that its program does not have.

    OpenCL answers `CL_INVALID_KERNEL_NAME`. This is reported only if all of the program's text is known.
    CuPy, and PyCUDA with `no_extern_c`, find a kernel by its plain name only if it is `extern "C"`.

    ## Example

    ```c
    const char *text = "kernel void fill(global int *v, int n) { v[get_global_id(0)] = n; }";
    void run(cl_context context, cl_command_queue queue, cl_mem v, cl_int n, size_t total) {
        cl_program program = clCreateProgramWithSource(context, 1, &text, 0, 0);
        cl_kernel k = clCreateKernel(program, "fil", 0);
    }
    ```

    ## Instead

    ```c
    const char *text = "kernel void fill(global int *v, int n) { v[get_global_id(0)] = n; }";
    void run(cl_context context, cl_command_queue queue, cl_mem v, cl_int n, size_t total) {
        cl_program program = clCreateProgramWithSource(context, 1, &text, 0, 0);
        cl_kernel k = clCreateKernel(program, "fill", 0);
    }
    ```
    """
    for span, name, known, mangled in facts.unknown_names:
        if mangled:
            message = (
                f'the program has no symbol `{name}`: C++ names that kernel `{mangled.symbol}`. Declare it `extern "C"`'
            )
            yield Problem(span, message, related=mangled.note)
            continue
        nearest = sorted(known, key=lambda each: distance(name, each))
        shown = ", ".join(f"`{each}`" for each in nearest[:3]) + " and others" * (len(known) > 3)
        yield Problem(span, f"the program has no kernel `{name}`. It has {shown or 'none'}")
