"""Finds an installed CUDA or ROCm SDK."""

import os
import shutil
from collections.abc import Iterator
from functools import cache
from typing import NamedTuple

from kernel_lsp.project.installed import installed_for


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
# The runtime's headers do not compile without these, which come in packages of their own.
_PARTS_OF_CUDA = (_CUDA.marker, "crt/host_defines.h", "nv/target")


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


@cache
def library_folders(setting: str, root: str) -> tuple[str, ...]:
    """Those of the SDKs, and then of NVIDIA's packages in the project's environment, if there is an SDK for them."""
    sdks, packages = find_sdks(setting), installed_for(root).nvidia if setting != "none" else ()
    folders = tuple(folder for sdk in sdks for folder in sdk.folders)
    has_cuda = any(sdk.name == _CUDA.name for sdk in sdks) or all(_hold(packages, part) for part in _PARTS_OF_CUDA)
    return (*folders, *packages) if has_cuda else folders


def _hold(folders: tuple[str, ...], header: str) -> bool:
    return any(os.path.isfile(os.path.join(folder, header)) for folder in folders)


@cache
def torch_folders(setting: str, root: str, is_gpu: bool) -> tuple[str, ...]:
    """In device code, PyTorch's headers need the real Thrust."""
    has_thrust = _hold(library_folders(setting, root), "thrust/complex.h")
    return installed_for(root).torch if has_thrust or not is_gpu else ()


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
