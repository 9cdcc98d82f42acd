"""What makes a module, and a function in it, OpenCL's."""

import re

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.llvm_ir.module import Function, Module
from kernel_lsp.model.unchecked import Cause

BODY_PREFIX = "__clang_ocl_kern_imp_"
"""clang emits each kernel twice: as itself, and under this prefix for other kernels to call."""

_KERNEL_MARKS = ("spir_kernel", "!kernel_arg_addr_space")
_VERSION = re.compile(r"!opencl\.ocl\.version\b")


def is_opencl(unit: Unit, module: Module) -> bool:
    if not unit.language.is_llvm:
        return unit.language.is_opencl
    if module.triple.startswith("spir") or any(mark in module.text for mark in (*_KERNEL_MARKS, "spir_func")):
        return True
    # ROCm's device libraries bring the version along into HIP modules, whose kernels have no OpenCL metadata.
    return bool(_VERSION.search(module.text)) and not re.search("amdgpu_kernel|ptx_kernel", module.text)


def is_opencl_kernel(module: Module, function: Function) -> bool:
    header = module.text[function.start : function.body_start or function.start]
    return any(mark in header for mark in _KERNEL_MARKS) and not function.name.startswith(BODY_PREFIX)


def hollow_functions(unit: Unit, module: Module) -> dict[str, Cause]:
    """Those whose bodies were taken out because they do not compile."""
    causes = {cut.function[:2]: cut.cause for cut in unit.ir(unit.sides[-1]).cuts if cut.function}
    places = ((name, module.location(each.signature.metadata)) for name, each in module.functions.items())
    return {name: causes[place[:2]] for name, place in places if place and place[:2] in causes}
