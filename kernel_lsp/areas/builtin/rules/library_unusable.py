from collections.abc import Iterator

from kernel_lsp.areas.builtin.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Severity


@rule("builtin-library-unusable", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A library of `builtins.libraries` is missing, damaged, or for another pointer size.

    With another pointer size, `size_t` and every pointer differ between a call and its callee, and `llvm-link` only
    warns. Libraries of both sizes may be given together: those that fit are used. OpenCL source is compiled for
    `spir64` unless `--target` names another device, such as `spir`.

    Until the library is mended, calls are checked against the standard's signatures. A relative path starts at the
    settings file that gives it, or at the working directory for `--config`.

    ## Example

    ```toml
    builtins.libraries = ["no-such-library.bc"]
    ```

    ```opencl
    kernel void roots(global float *data) { data[0] = sqrt(data[0]); }
    ```

    ## Instead

    Correct the path, or leave the setting out to check against the standard.

    ```opencl
    kernel void roots(global float *data) { data[0] = sqrt(data[0]); }
    ```
    """
    yield from facts.unusable_libraries
