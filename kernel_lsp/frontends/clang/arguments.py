"""The command line for one side of one file: for the clang driver, and for the older libclang."""

import os
from enum import StrEnum
from typing import NamedTuple

from kernel_lsp.project import bundled
from kernel_lsp.project.flag_values import last_value, values
from kernel_lsp.project.languages import Language
from kernel_lsp.project.libraries import find_libraries
from kernel_lsp.project.snapshot import Snapshot
from kernel_lsp.project.toolchain import host_triple

_HEADERS = os.path.join(os.path.dirname(__file__), "headers")
_STAND_INS = os.path.join(_HEADERS, "include")
_CLANG_LANGUAGE = {Language.C: "c", Language.CPP: "c++", Language.CUDA: "cuda", Language.HIP: "hip"}


class Side(StrEnum):
    HOST = "host"
    DEVICE = "device"


class Invocation(NamedTuple):
    driver: tuple[str, ...]
    """For `clang_command()`, less the input, the output, and the optimization level."""
    libclang: tuple[str, ...]
    """For libclang, less the input."""
    search_path: tuple[str, ...]
    """Every include folder in search order, those for quoted names first."""
    system_folders: tuple[str, ...]
    """The folders of libraries, SDKs and stand-ins, which are not the project's own."""
    target: str
    cxx_library: str


def invocation(snapshot: Snapshot, side: Side) -> Invocation:
    flags, language, target = snapshot.command.flags, snapshot.language, host_triple(snapshot)
    libraries = find_libraries(target, flags)
    cxx = () if language is Language.C else libraries.cxx.folders
    system = (*cxx, bundled.builtin_headers(), *libraries.c.folders)
    common = ["-x", _CLANG_LANGUAGE[language], f"--target={target}", "-nostdinc"]
    common += [*libraries.c.macros, *libraries.cxx.macros]
    if last_value(flags, "-std", "--std") is None:
        common += ["-std=gnu17" if language is Language.C else "-std=gnu++17"]
    if language.is_gpu:
        common += [f"--offload-{side}-only", "-nogpuinc", "-nogpulib", "--no-offload-new-driver"]
        common += ["-include", os.path.join(_HEADERS, "gpu", "prelude.h")]
        common += ["--offload-arch=" + ("sm_80" if language is Language.CUDA else "gfx90a")]
    if language is Language.CUDA:
        common += ["--cuda-path=" + _HEADERS, "-Xclang", "-target-sdk-version=12.0", "--cuda-feature=+ptx80"]
        if side is Side.HOST:
            common += ["-Xclang", "-fcuda-include-gpubinary", "-Xclang", os.devnull]
    common += [*flags, *(f"-isystem{folder}" for folder in system), f"-idirafter{_STAND_INS}"]
    search = (
        *values(flags, "-iquote"),
        *values(flags, "-I"),
        *values(flags, "-isystem"),
        *system,
        *values(flags, "-idirafter"),
        _STAND_INS,
    )
    return Invocation(tuple(common), tuple(common), search, (*system, _HEADERS), target, libraries.cxx.name)
