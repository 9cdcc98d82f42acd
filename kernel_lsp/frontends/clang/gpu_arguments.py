"""The flags that make clang compile one side of a CUDA or HIP file, with no help from an SDK's tools."""

import os
import re

from kernel_lsp.project.languages import Language

_DEFAULT_ARCH = {Language.CUDA: "sm_80", Language.HIP: "gfx90a"}
_LIBCLANG_ARCHS = re.compile(
    r"sm_(3[57]|5[023]|6[012]|7[025]|8[0679]|90a?)"
    r"|gfx(80[1235]|810|90[024689ac]|942|101[0-3]|103[0-6]|110[0-3]|115[01]|120[01])"
)
_NEWER_ARCHS = re.compile(r"sm_(88|(10[013]|110|12[01])a?)|gfx(950|115[23]|125[01])")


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


def _plain_name(arch: str | None) -> str:
    """Without AMD's features (`gfx90a:xnack+`) or NVIDIA's family suffix (`sm_100f`)."""
    return (arch or "").partition(":")[0].replace("compute_", "sm_").removesuffix("f")


def _suits(language: Language, arch: str) -> bool:
    return arch.startswith("sm_" if language is Language.CUDA else "gfx")
