"""Target triples, as far as the choice of headers depends on them."""

import os
import platform
import sys
from functools import cache
from typing import NamedTuple

_ARCH_ALIASES = {"amd64": "x86_64", "arm64": "aarch64", "ppc64le": "powerpc64le", "ppc64": "powerpc64"}
_SYSTEMS = {
    "linux": "linux",
    "darwin": "darwin",
    "macos": "darwin",
    "windows": "windows",
    "mingw": "windows",
    "freebsd": "freebsd",
    "netbsd": "netbsd",
    "openbsd": "openbsd",
}


class Target(NamedTuple):
    """Equal for two spellings of one platform, such as `x86_64-pc-linux-gnu` and `x86_64-redhat-linux`."""

    arch: str
    system: str
    is_musl: bool

    @classmethod
    def of(cls, triple: str) -> "Target":
        arch, _, rest = triple.lower().partition("-")
        system = next((system for word, system in _SYSTEMS.items() if word in rest), "unknown")
        return cls(_ARCH_ALIASES.get(arch, arch), system, "musl" in rest)


@cache
def native_triple() -> str:
    arch = Target.of(platform.machine()).arch
    if sys.platform == "darwin":
        return f"{arch}-apple-darwin"
    if sys.platform == "win32":
        return f"{arch}-w64-windows-gnu"
    if sys.platform == "linux":
        return f"{arch}-unknown-linux-{'musl' if os.path.exists('/etc/alpine-release') else 'gnu'}"
    return f"{arch}-unknown-{platform.system().lower()}"
