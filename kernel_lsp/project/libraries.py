"""Finds the headers of the C and C++ libraries: the system's where it has them, else the bundled ones."""

import os
import re
from collections.abc import Iterable, Sequence
from functools import cache
from glob import escape, glob
from typing import NamedTuple

from kernel_lsp.project import bundled
from kernel_lsp.project.flag_values import last_value
from kernel_lsp.project.targets import Target, native_triple

SYSTEM_ROOT = "/"


class Library(NamedTuple):
    name: str
    folders: tuple[str, ...]
    macros: tuple[str, ...] = ()
    is_bundled: bool = False


class Libraries(NamedTuple):
    c: Library
    cxx: Library
    compiler: tuple[str, ...] = ()
    """The folder of the headers that come with GCC itself, such as `omp.h`."""


def find_libraries(triple: str, flags: Sequence[str] = ()) -> Libraries:
    """Follows `--sysroot`, `--gcc-toolchain` and `-stdlib`."""
    target = Target.of(triple)
    native = SYSTEM_ROOT if target == Target.of(native_triple()) else None
    root = last_value(flags, "--sysroot", "-isysroot") or native
    return _find(target, root, last_value(flags, "--gcc-toolchain"), last_value(flags, "-stdlib") == "libc++")


@cache
def _find(target: Target, root: str | None, gcc_prefix: str | None, wants_libcxx: bool) -> Libraries:
    c = _system_libc(target, root) if root else None
    cxx = None
    prefixes = list(filter(None, (gcc_prefix, os.path.join(root, "usr")))) if root and c else []
    if not wants_libcxx:
        cxx = next(filter(None, (_libstdcxx(target, prefix) for prefix in prefixes)), None)
    compiler = tuple(folder for prefix in prefixes for folder in _gcc_folders(target, prefix))[:1]
    return Libraries(c or _bundled_libc(target), cxx or _bundled_libcxx(target), compiler)


def _gcc_folders(target: Target, prefix: str) -> list[str]:
    """The newest first."""
    parents = (each for lib in ("lib", "lib64") for each in _target_folders(target, os.path.join(prefix, lib, "gcc")))
    releases = (folder for parent in parents for folder in glob(os.path.join(escape(parent), "[0-9]*")))
    folders = (os.path.join(release, "include") for release in sorted(releases, key=_release, reverse=True))
    return list(filter(os.path.isdir, folders))


def _system_libc(target: Target, root: str) -> Library | None:
    include = os.path.join(root, "usr", "include")
    if not os.path.isfile(os.path.join(include, "stdio.h")):
        return None
    folders = (os.path.join(root, "usr", "local", "include"), *_target_folders(target, include), include)
    return Library("the system's", tuple(filter(os.path.isdir, folders)))


def _libstdcxx(target: Target, prefix: str) -> Library | None:
    """The newest complete installation, which is clang's own choice."""
    include = os.path.join(prefix, "include")
    releases = {folder: _release(folder) for folder in glob(os.path.join(escape(include), "c++", "[0-9]*"))}
    for folder in sorted(releases, key=releases.__getitem__, reverse=True):
        debian = (os.path.join(each, "c++", os.path.basename(folder)) for each in _target_folders(target, include))
        configured = _holding("bits/c++config.h", (*debian, *_target_folders(target, folder), folder))
        if configured and _holding("vector", [folder]):
            folders = dict.fromkeys((folder, configured, os.path.join(folder, "backward")))
            return Library(f"libstdc++ {releases[folder][0]}", tuple(folders))
    return None


def _bundled_libc(target: Target) -> Library:
    folders = bundled.libc_folders(target)
    return Library("Zig's" if folders else "none for this target", folders, bundled.libc_macros(target), True)


def _bundled_libcxx(target: Target) -> Library:
    return Library(f"libc++ {bundled.LLVM_RELEASE}", bundled.libcxx_folders(), bundled.libcxx_macros(target), True)


def _target_folders(target: Target, parent: str) -> list[str]:
    """The subfolders that are named after the target, in any spelling."""
    folders = sorted(glob(os.path.join(escape(parent), "*-*", "")))
    return [folder for folder in map(os.path.normpath, folders) if Target.of(os.path.basename(folder)) == target]


def _holding(header: str, folders: Iterable[str]) -> str | None:
    return next((folder for folder in folders if os.path.isfile(os.path.join(folder, header))), None)


def _release(folder: str) -> list[int]:
    return [int(number) for number in re.findall(r"\d+", os.path.basename(folder))]
