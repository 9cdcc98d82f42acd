"""What the `ziglang` wheel brings: clang, its built-in headers, and C and C++ libraries for many targets."""

import os
import re
from functools import cache
from importlib.util import find_spec

from kernel_lsp.model.errors import UserError
from kernel_lsp.project.targets import Target

LLVM_RELEASE = 22

# Zig's copy of libc++ has no `__config_site`: its build passes these on the command line.
_LIBCXX_CONFIGURATION = (
    "ABI_VERSION=1",
    "ABI_NAMESPACE=__1",
    "HAS_THREADS=1",
    "HAS_MONOTONIC_CLOCK=1",
    "HAS_TERMINAL=1",
    "HAS_FILESYSTEM=1",
    "HAS_RANDOM_DEVICE=1",
    "HAS_LOCALIZATION=1",
    "HAS_UNICODE=1",
    "HAS_WIDE_CHARACTERS=1",
    "HAS_TIME_ZONE_DATABASE=1",
    "HAS_VENDOR_AVAILABILITY_ANNOTATIONS=0",
    "PSTL_BACKEND_SERIAL",
    "HARDENING_MODE=_LIBCPP_HARDENING_MODE_NONE",
    "ASSERTION_SEMANTIC_DEFAULT=_LIBCPP_ASSERTION_SEMANTIC_IGNORE",
)
_GLIBC_MINOR = 36
_HEADER_FAMILY = {
    r"x86_64|amd64|i[3-6]86": "x86",
    r"aarch64.*|arm64": "aarch64",
    r"arm.*|thumb.*": "arm",
    r"powerpc.*|ppc.*": "powerpc",
    r"riscv.*": "riscv",
    r"loongarch.*": "loongarch",
    r"mips.*": "mips",
    r"sparc.*": "sparc",
}


def package_folder(name: str) -> str | None:
    """Where a package is installed, found without importing it."""
    spec = find_spec(name)
    return next(iter(spec.submodule_search_locations or ()), None) if spec else None


@cache
def _root() -> str:
    folder = package_folder("ziglang")
    if folder is None:
        raise UserError("the `ziglang` package, which holds the compiler, is missing: reinstall kernel-lsp")
    return folder


def executable() -> str:
    return os.path.join(_root(), "zig.exe" if os.name == "nt" else "zig")


def builtin_headers() -> str:
    return os.path.join(_root(), "lib", "include")


def libc_folders(target: Target) -> tuple[str, ...]:
    """Empty for a target that Zig has no C library for."""
    family = next((name for arch, name in _HEADER_FAMILY.items() if re.fullmatch(arch, target.arch)), target.arch)
    if target.system == "linux":
        exact = {"ppc64le": "powerpc64", "powerpc64le": "powerpc64"}.get(target.arch, target.arch)
        own = (
            [f"{exact}-linux-musl", f"{family}-linux-musl", "generic-musl"]
            if target.is_musl
            else [f"{family}-linux-gnu", "generic-glibc"]
        )
        names = [*dict.fromkeys(own), f"{family}-linux-any", "any-linux-any"]
    else:
        names = [f"{target.arch}-{target.system}-none", f"generic-{target.system}", f"any-{target.system}-any"]
    folders = (os.path.join(_root(), "lib", "libc", "include", name) for name in names)
    return tuple(filter(os.path.isdir, folders))


def libc_macros(target: Target) -> tuple[str, ...]:
    """Zig's glibc headers serve many releases, and must be told which."""
    return (f"-D__GLIBC_MINOR__={_GLIBC_MINOR}",) if target.system == "linux" and not target.is_musl else ()


def libcxx_folders() -> tuple[str, ...]:
    return tuple(os.path.join(_root(), "lib", name, "include") for name in ("libcxx", "libcxxabi"))


def libcxx_macros(target: Target) -> tuple[str, ...]:
    return tuple(f"-D_LIBCPP_{macro}" for macro in (*_LIBCXX_CONFIGURATION, f"HAS_MUSL_LIBC={int(target.is_musl)}"))
