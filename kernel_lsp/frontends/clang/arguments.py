"""The command line for one side of one file: for the clang driver, and for the older libclang."""

import os
from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from kernel_lsp.frontends.clang.gpu_arguments import driver_arch, gpu_flags, libclang_arch, nvcc_flags
from kernel_lsp.project import bundled
from kernel_lsp.project.flag_values import occurrences, values
from kernel_lsp.project.languages import Language
from kernel_lsp.project.libraries import Libraries, find_libraries
from kernel_lsp.project.sdk import find_sdks, is_sdk_folder, library_folders, torch_folders
from kernel_lsp.project.snapshot import Snapshot
from kernel_lsp.project.toolchain import host_triple

HEADERS = os.path.join(os.path.dirname(__file__), "headers")
_STAND_INS = os.path.join(HEADERS, "include")
_LIGHT_TORCH = os.path.join(HEADERS, "light_torch")
_PARTIAL_STAND_INS = (
    *(os.path.join(_STAND_INS, name, "") for name in ("torch", "ATen", "c10", "THC", "cub", "hipcub", "cuda", "glm")),
    _LIGHT_TORCH,
)
_INCLUDE_OPTIONS = ("-I", "-isystem", "-idirafter")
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
    quote_folders: frozenset[str] = frozenset()
    """Those of the search path that only quoted names are looked for in."""


def invocation(snapshot: Snapshot, side: Side) -> Invocation:
    language, target, flags = snapshot.language, host_triple(snapshot), _project_flags(snapshot)
    libraries = find_libraries(target, flags)
    system = _system_folders(snapshot, libraries)
    installed = _installed_folders(snapshot)
    # An SDK goes before the folders that were found in the project, which may have a `cuda.h` of their own.
    sdks = [each for each in installed if is_sdk_folder(each)]
    last = (*(each for each in installed if each not in sdks), *libraries.compiler, _STAND_INS)

    start = ["-x", _CLANG_LANGUAGE[language], f"--target={target}", "-nostdinc", *libraries.c.macros]
    if language is not Language.C:
        start += libraries.cxx.macros
    if not any(flag.startswith(("-std=", "--std", "-ansi")) for flag in flags):
        start.append("-std=gnu17" if language is Language.C else "-std=gnu++17")
    if language is Language.HIP or any(sdk.name == "ROCm" for sdk in find_sdks(snapshot.settings.compile_sdk)):
        start.append("-D__HIP_PLATFORM_AMD__=1")
    if language is Language.CUDA:
        start += nvcc_flags(snapshot.command)
    of_side = snapshot.command.device_flags if side is Side.DEVICE else snapshot.command.host_flags
    flags = (*flags, *of_side)
    end = [*_each("-idirafter", sdks), *flags, *_each("-isystem", system), *_each("-idirafter", last)]

    driver: list[str] = []
    # Errors in headers that are newer than libclang must not end its parse.
    libclang = ["-ferror-limit=0"]
    if libraries.cxx.is_bundled and language is not Language.C:
        libclang += ["-include", os.path.join(HEADERS, "libclang.h")]
    if language.is_gpu:
        on_device, arch = side is Side.DEVICE, snapshot.command.gpu_arch
        driver += gpu_flags(language, on_device, driver_arch(language, arch), HEADERS)
        libclang += gpu_flags(language, on_device, libclang_arch(language, arch), HEADERS)
        libclang += ["-Xclang", "-fcuda-allow-variadic-functions"]  # As clang 22 does; libcu++ has some.

    own = (folder for option in ("-iquote", "-I", "-isystem") for folder in values(flags, option))
    return Invocation(
        driver=(*start, *driver, *end),
        libclang=(*start, *libclang, *end),
        search_path=tuple(dict.fromkeys((*own, *system, *sdks, *values(flags, "-idirafter"), *last))),
        system_folders=(*system, *sdks, *last, HEADERS, *_sdk_folders_in(flags)),
        target=target,
        cxx_library=libraries.cxx.name,
        quote_folders=frozenset(values(flags, "-iquote")).difference(values(flags, *_INCLUDE_OPTIONS), system),
    )


def is_partial_stand_in(path: str) -> bool:
    """It has only what kernels use of a library: for host code, the header is still missing."""
    return path.startswith(_PARTIAL_STAND_INS)


def _project_flags(snapshot: Snapshot) -> Sequence[str]:
    flags = snapshot.command.flags
    if snapshot.settings.compile_sdk == "auto":
        return flags
    # The setting outranks an SDK that the build names.
    uses = occurrences(flags, *_INCLUDE_OPTIONS)
    dropped = {position for positions, folder in uses if is_sdk_folder(folder) for position in positions}
    return [flag for position, flag in enumerate(flags) if position not in dropped]


def _system_folders(snapshot: Snapshot, libraries: Libraries) -> tuple[str, ...]:
    flags = snapshot.command.flags
    wrappers = (os.path.join(HEADERS, "wrappers"),) if snapshot.language.is_gpu else ()
    cxx = () if snapshot.language is Language.C or "-nostdinc++" in flags else libraries.cxx.folders
    return (*wrappers, *cxx, bundled.builtin_headers(), *libraries.c.folders)


def _installed_folders(snapshot: Snapshot) -> tuple[str, ...]:
    setting, root = snapshot.settings.compile_sdk, snapshot.root
    torch = torch_folders(setting, root, snapshot.language.is_gpu)
    return (*library_folders(setting, root), *((_LIGHT_TORCH, *torch) if torch else ()))


def _sdk_folders_in(flags: Sequence[str]) -> list[str]:
    return list(filter(is_sdk_folder, values(flags, *_INCLUDE_OPTIONS)))


def _each(option: str, folders: Sequence[str]) -> list[str]:
    return [word for folder in folders for word in (option, folder)]
