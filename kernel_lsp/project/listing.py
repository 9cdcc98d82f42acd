"""The entries of a folder that can be a file's context."""

import os
from functools import lru_cache

from kernel_lsp.project.disk import version_of
from kernel_lsp.project.languages import Language, language_of_name

_OTHER_SOURCES = (".inl", ".ipp", ".tpp", ".clh", "_options.txt")
_BUILD_SUFFIXES = (".mk", ".make", ".cmake")
_BUILD_NAMES = ("makefile", "gnumakefile", "make.", "cmakelists.txt", "meson.build")
_NOT_SEARCHED = frozenset({"node_modules", "CMakeFiles", "__pycache__", "site-packages", "conda-meta"})


def is_build_file(path: str) -> bool:
    name = os.path.basename(path).lower()
    return name.startswith(_BUILD_NAMES) or name.endswith(_BUILD_SUFFIXES)


def listing(folder: str) -> tuple[str, ...]:
    """Sorted names; those of folders end with a separator. Links to folders are not followed."""
    try:
        return _of_version(folder, *version_of(os.stat(folder)))
    except (OSError, ValueError):
        return ()


@lru_cache(maxsize=8192)
def _of_version(folder: str, *_stamps: int) -> tuple[str, ...]:
    names = []
    with os.scandir(folder) as entries:
        for entry in entries:
            name = entry.name
            if name.startswith(".") or name in _NOT_SEARCHED:
                continue
            if entry.is_dir(follow_symlinks=False):
                names.append(name + os.sep)
            elif language := language_of_name(name):
                names += [name] if language.is_source or language is Language.PYTHON else []
            elif is_build_file(name) or name.lower().endswith(_OTHER_SOURCES):
                names.append(name)
    return tuple(sorted(names))
