"""What makes a function a kernel."""

from collections.abc import Mapping
from typing import NamedTuple

from kernel_lsp.frontends.mlir.model import Attribute

FUNCTIONS = frozenset({"gpu.func", "llvm.func"})
CONVENTIONS = frozenset({"spir_kernelcc", "ptx_kernelcc", "amdgpu_kernelcc"})
MARKS = frozenset({"gpu.kernel", "nvvm.kernel", "rocdl.kernel"})
_STORED_CONVENTIONS = frozenset(f"#llvm.cconv<{name}>" for name in CONVENTIONS)


class Kernel(NamedTuple):
    name: str
    at: int


def is_kernel_convention(value: object) -> bool:
    return isinstance(value, Attribute) and "".join(value.get("text", "").split()) in _STORED_CONVENTIONS


def has_kernel_attribute(attributes: Mapping[str, object]) -> bool:
    return not MARKS.isdisjoint(attributes) or is_kernel_convention(attributes.get("CConv"))
