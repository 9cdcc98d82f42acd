"""The tools, libraries and SDKs that a check uses, and where each came from."""

import os
from collections.abc import Iterator

from kernel_lsp.model.digest import digest
from kernel_lsp.project import bundled
from kernel_lsp.project.installed import installed_for
from kernel_lsp.project.libraries import Library, find_libraries
from kernel_lsp.project.sdk import find_sdks, library_folders, torch_folders
from kernel_lsp.project.snapshot import Snapshot
from kernel_lsp.project.targets import native_triple


def clang_command() -> list[str]:
    return [bundled.executable(), "clang"]


def host_triple(snapshot: Snapshot) -> str:
    return snapshot.settings.compile_target or snapshot.command.target or native_triple()


def describe(snapshot: Snapshot | None) -> list[tuple[str, str]]:
    """Labelled rows for `doctor`: for one file, or for the machine."""
    triple = host_triple(snapshot) if snapshot else native_triple()
    libraries = find_libraries(triple, snapshot.command.flags if snapshot else ())
    sdks = find_sdks(snapshot.settings.compile_sdk if snapshot else "auto")
    return [
        ("clang", " ".join(clang_command())),
        ("target", triple),
        ("C library", _describe_library(libraries.c)),
        ("C++ library", _describe_library(libraries.cxx)),
        *((sdk.name, f"{sdk.include} ({sdk.origin})") for sdk in sdks),
        *(("GCC's headers", folder) for folder in libraries.compiler),
        *(_describe_installed(snapshot) if snapshot else ()),
    ]


def _describe_installed(snapshot: Snapshot) -> Iterator[tuple[str, str]]:
    setting, installed = snapshot.settings.compile_sdk, installed_for(snapshot.root)
    used = (*library_folders(setting, snapshot.root), *torch_folders(setting, snapshot.root, snapshot.language.is_gpu))
    if installed.environment:
        yield "environment", installed.environment
    for label, folders in (("PyTorch", installed.torch), ("NVIDIA's packages", installed.nvidia)):
        for folder in folders:
            yield label, folder if folder in used else f"{folder} (not used: it needs an SDK)"


def identity() -> str:
    """Changes when the tools, the libraries or the SDKs of this machine do."""
    libraries = find_libraries(native_triple())
    paths = [
        bundled.executable(),
        *filter(None, map(bundled.package_folder, ("clang", "llvmlite"))),
        *libraries.c.folders,
        *libraries.cxx.folders,
        *libraries.compiler,
        *(sdk.include for sdk in find_sdks("auto")),
    ]
    return digest(ascii([(path, _modified(path)) for path in paths]).encode())


def _modified(path: str) -> int | None:
    try:
        return os.stat(path).st_mtime_ns
    except OSError:
        return None


def _describe_library(library: Library) -> str:
    return f"{library.name} ({', '.join(library.folders)})"
