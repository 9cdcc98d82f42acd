"""The flags that make clang compile one side of a CUDA or HIP file, with no help from an SDK's tools."""

import os
import re

from kernel_lsp.project.languages import Language
from kernel_lsp.project.snapshot import Command

_DEFAULT_ARCH = {Language.CUDA: "sm_80", Language.HIP: "gfx90a"}
_LIBCLANG_ARCHS = re.compile(
    r"sm_(3[57]|5[023]|6[012]|7[025]|8[0679]|90a?)"
    r"|gfx(80[1235]|810|90[024689ac]|942|101[0-3]|103[0-6]|110[0-3]|115[01]|120[01])"
)
_NEWER_ARCHS = re.compile(r"sm_(88|(10[013]|110|12[01])a?)|gfx(950|115[23]|125[01])")
# Warnings that clang makes errors by default, about code that nvcc builds.
_TOLERATED = (
    "unknown-warning-option",  # libclang does not know them all.
    *("c++11-narrowing", "register", "reserved-user-defined-literal", "non-pod-varargs", "return-mismatch"),
    *("missing-template-arg-list-after-template-kw", "address-of-temporary", "invalid-constexpr"),
    *("dynamic-exception-spec", "increment-bool", "elaborated-enum-base", "invalid-token-paste"),
)


def driver_arch(language: Language, requested: str | None) -> str:
    """The requested GPU if clang knows it, else the nearest that it does."""
    arch = _plain_name(requested)
    return arch if _NEWER_ARCHS.fullmatch(arch) and _suits(language, arch) else libclang_arch(language, requested)


def libclang_arch(language: Language, requested: str | None) -> str:
    """libclang gives no parse at all for a GPU that is newer than itself."""
    arch = _plain_name(requested)
    if not _suits(language, arch):
        return _DEFAULT_ARCH[language]
    if _LIBCLANG_ARCHS.fullmatch(arch):
        return arch
    if re.match(r"sm_\d{3}", arch):
        return "sm_90"
    return {"gfx1": "gfx1200", "gfx9": "gfx942"}.get(arch[:4], _DEFAULT_ARCH[language])


def gpu_flags(language: Language, on_device: bool, arch: str, headers: str) -> list[str]:
    flags = [
        "--offload-device-only" if on_device else "--offload-host-only",
        f"--offload-arch={arch}",
        # The new driver leaves the registration of relocatable kernels to the linker.
        "--no-offload-new-driver",
        # By default a hash of the command line, which would differ between the sides and reach static kernels' symbols.
        "-cuid=kernel-lsp",
        "-nogpuinc",
        "-nogpulib",
        # A folder with no SDK in it: what clang would find by itself must not change the result.
        f"--cuda-path={headers}",
        f"--rocm-path={headers}",
        *("-include", os.path.join(headers, "gpu", "prelude.h")),
    ]
    if language is Language.CUDA:
        # The release selects today's launch calls, and the PTX version the built-ins.
        flags += ["-Xclang", "-target-sdk-version=12.0", f"--cuda-feature=+ptx{90 if _NEWER_ARCHS.match(arch) else 80}"]
        if not on_device:
            # Kernels are registered, which ties each to its stub, only when there is a device binary to embed.
            flags += ["-Xclang", "-fcuda-include-gpubinary", "-Xclang", os.devnull]
    return flags


def nvcc_flags(command: Command) -> list[str]:
    """Unless another compiler is named, CUDA is read as leniently as nvcc reads it. The prelude has nvcc's macros."""
    if command.by_nvcc is False:
        return []
    flags = ["-D__KLSP_NVCC_RELEASE", *(f"-Wno-{warning}" for warning in _TOLERATED)]
    if command.by_nvcc:
        archs = sorted({_arch_number(arch) for arch in (command.gpu_arch, *command.other_archs)})
        flags += ["-D__KLSP_NVCC", f"-D__CUDA_ARCH_LIST__={','.join(map(str, archs))}"]
    return flags


def architecture_macros(language: Language, command: Command) -> list[str]:
    """What the compiler and the runtime's headers define on the device side, for a preprocessor that has neither."""
    arch = driver_arch(language, command.gpu_arch)
    if language is Language.HIP:
        names = ["__HIP__", "__HIPCC__", "__HIP_DEVICE_COMPILE__", "__HIP_PLATFORM_AMD__", "__AMDGCN__"]
        return [f"-D{name}" for name in (*names, f"__{arch}__", f"__{arch[:-2].upper()}__")]
    names = ["__CUDA__", "__CUDACC__", f"__CUDA_ARCH__={_arch_number(arch)}"]
    # The release is that of the stand-ins.
    names += ["CUDART_VERSION=12080", "CUDA_VERSION=12080"]
    names += ["__CUDACC_VER_MAJOR__=12", "__CUDACC_VER_MINOR__=8"] if command.by_nvcc is not False else []
    names += ["__NVCC__"] if command.by_nvcc else []
    names += [f"__CUDA_ARCH_FEAT_SM{arch[3:-1]}_ALL"] if arch.endswith("a") else []
    return [f"-D{name}" for name in names]


def _arch_number(requested: str | None) -> int:
    return int(driver_arch(Language.CUDA, requested).removeprefix("sm_").removesuffix("a")) * 10


def _plain_name(arch: str | None) -> str:
    """Without AMD's features (`gfx90a:xnack+`) or NVIDIA's family suffix (`sm_100f`)."""
    return (arch or "").partition(":")[0].replace("compute_", "sm_").removesuffix("f")


def _suits(language: Language, arch: str) -> bool:
    return arch.startswith("sm_" if language is Language.CUDA else "gfx")
