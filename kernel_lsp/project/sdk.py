"""Finds an installed CUDA or ROCm SDK."""

import os
import shutil
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple


class _Vendor(NamedTuple):
    name: str
    marker: str
    """A header that only this SDK has."""
    variables: tuple[str, ...]
    compiler: str
    usual_root: str


_CUDA = _Vendor("CUDA", "cuda_runtime_api.h", ("CUDA_PATH", "CUDA_HOME"), "nvcc", "/usr/local/cuda")
_ROCM = _Vendor("ROCm", "hip/hip_version.h", ("ROCM_PATH", "HIP_PATH"), "hipcc", "/opt/rocm")
_VENDORS = (_CUDA, _ROCM)


class Sdk(NamedTuple):
    name: str
    include: str
    origin: str

    @property
    def folders(self) -> tuple[str, ...]:
        # CUDA 13 moved Thrust, CUB and libcu++ into a folder that nvcc adds by itself.
        return tuple(filter(os.path.isdir, (self.include, os.path.join(self.include, "cccl"))))


@cache
def find_sdks(setting: str) -> tuple[Sdk, ...]:
    """At most one a vendor. `setting` is `compile.sdk`."""
    if setting == "none":
        return ()
    return tuple(filter(None, (_find(vendor, setting) for vendor in _VENDORS)))


def is_sdk_folder(folder: str) -> bool:
    return any(os.path.isfile(os.path.join(folder, vendor.marker)) for vendor in _VENDORS)


def _find(vendor: _Vendor, setting: str) -> Sdk | None:
    for root, origin in _usual_roots(vendor) if setting == "auto" else [(setting, "compile.sdk")]:
        for include in (os.path.join(root, "include"), root):
            if os.path.isfile(os.path.join(include, vendor.marker)):
                return Sdk(vendor.name, os.path.normpath(include), origin)
    return None


def _usual_roots(vendor: _Vendor) -> Iterator[tuple[str, str]]:
    for variable in vendor.variables:
        if root := os.environ.get(variable):
            yield os.path.abspath(root), f"${variable}"
    if compiler := shutil.which(vendor.compiler):
        yield os.path.dirname(os.path.dirname(os.path.realpath(compiler))), f"{vendor.compiler} on the PATH"
    yield vendor.usual_root, "the usual place"
