from collections.abc import Iterator

from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.areas.workitem.facts import Facts
from kernel_lsp.areas.workitem.handler import Request, methods_of
from kernel_lsp.model.finding import Severity


@rule("workitem-method-unknown", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """PoCL does not know the method that `pocl.method` names, and uses `auto`.

    It says so on standard error, and the build succeeds. Case matters. `repl` and `workitemrepl` are gone from 7.1,
    and 5.0 and 6.0 know them only for a static local size.

    ## Example

    ```toml
    pocl.method = "repl"
    ```

    ```opencl
    kernel void clear(global int *data) { data[get_global_id(0)] = 0; }
    ```

    ## Instead

    ```toml
    pocl.version = "6.0"
    pocl.method = "repl"
    ```

    ```opencl
    kernel void clear(global int *data) { data[get_global_id(0)] = 0; }
    ```
    """
    for kernel in facts.kernels:
        choice = kernel.choice
        if choice.request is Request.UNKNOWN:
            known = methods_of(choice.version)
            when = " for a dynamic local size" if choice.method in known else ""
            others = ", ".join(f"`{method}`" for method in known if not (when and method.endswith("repl")))
            message = (
                f"PoCL {choice.version} has no method `{choice.method}`{when}: it uses `auto`, and runs "
                f"`{kernel.name}` with {choice.handler}. Choose from {others}"
            )
            yield Problem(kernel.span, message)
