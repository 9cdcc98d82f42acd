from collections.abc import Iterator

from kernel_lsp.areas.decoration.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.model.finding import Fix, Severity


@rule("decoration-undeclared", Severity.ERROR)
def check(facts: Facts) -> Iterator[Problem]:
    """A SPIR-V module uses a decoration without declaring its capability or its extension.

    The module is invalid, and `spirv-val` rejects it.

    ## Example

    ```spirv
    OpCapability Kernel
    OpCapability Addresses
    OpCapability Linkage
    OpExtension "SPV_INTEL_global_variable_host_access"
    OpMemoryModel Physical64 OpenCL
    OpDecorate %count HostAccessINTEL ReadINTEL "count"
    %uint = OpTypeInt 32 0
    %ptr = OpTypePointer CrossWorkgroup %uint
    %count = OpVariable %ptr CrossWorkgroup
    ```

    ## Instead

    ```spirv
    OpCapability Kernel
    OpCapability Addresses
    OpCapability Linkage
    OpCapability GlobalVariableHostAccessINTEL
    OpExtension "SPV_INTEL_global_variable_host_access"
    OpMemoryModel Physical64 OpenCL
    OpDecorate %count HostAccessINTEL ReadINTEL "count"
    %uint = OpTypeInt 32 0
    %ptr = OpTypePointer CrossWorkgroup %uint
    %count = OpVariable %ptr CrossWorkgroup
    ```
    """
    for span, line, edit in facts.program.undeclared:
        fixes = (Fix(f"Add `{line}`", (edit,), safe=True),) if edit else ()
        yield facts.problem(
            span, None, f"this decoration needs `{line}`: without it the module is invalid", fixes=fixes
        )
