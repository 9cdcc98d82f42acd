"""What tells an OpenCL host from other C and C++, before anything is parsed."""

import re

_SIGN = re.compile(
    rb"cl(?<!\wcl)(?:_kernel\b|CreateKernel|SetKernelArg|EnqueueNDRangeKernel|::Kernel|::[\w:]*make_kernel)"
)
_BINDINGS = re.compile(rb"\bcl::|namespace cl;")


def handles_kernels(data: bytes) -> bool:
    uses_the_bindings = b"setArg" in data and bool(_BINDINGS.search(data))
    return uses_the_bindings or bool(_SIGN.search(data))
