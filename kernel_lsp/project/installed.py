"""The headers that Python packages bring, in the project's virtual or conda environment. Nothing there is run."""

import os
from functools import cache
from glob import escape, glob
from typing import NamedTuple

_VARIABLES = ("VIRTUAL_ENV", "CONDA_PREFIX")
_MARKERS = ("pyvenv.cfg", "conda-meta")
_SITE_PACKAGES = ("lib/python3*/site-packages", "Lib/site-packages")


class Installed(NamedTuple):
    environment: str | None = None
    torch: tuple[str, ...] = ()
    nvidia: tuple[str, ...] = ()
    """The include folders of NVIDIA's wheels or conda packages: libraries, and perhaps all parts of an SDK."""


@cache
def installed_for(root: str) -> Installed:
    """In an environment that is a folder of the project's root, else in the active one."""
    active = (os.path.abspath(path) for path in map(os.environ.get, _VARIABLES) if path)
    environment = next(filter(_is_environment, (*_folders(root, ".*", "*"), *active)), None)
    if environment is None:
        return Installed()
    torch = _folders(environment, *(f"{site}/torch/include" for site in _SITE_PACKAGES))
    includes = ["targets/*/include", *(f"{site}/nvidia/*/include" for site in _SITE_PACKAGES)]
    return Installed(environment, torch[:1], _folders(environment, *includes, *(f"{each}/cccl" for each in includes)))


def package_folders(root: str, folder: str) -> tuple[str, ...]:
    """`folder` starts with the package's name."""
    environment = installed_for(root).environment
    return _folders(environment, *(f"{site}/{folder}" for site in _SITE_PACKAGES)) if environment else ()


def _is_environment(folder: str) -> bool:
    return any(os.path.exists(os.path.join(folder, marker)) for marker in _MARKERS)


def _folders(parent: str, *patterns: str) -> tuple[str, ...]:
    found = (path for pattern in patterns for path in sorted(glob(os.path.join(escape(parent), pattern, ""))))
    return tuple(map(os.path.normpath, found))
