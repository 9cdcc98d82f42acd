"""The include folders that compilers take from the environment, where `module load`, Spack and conda put them."""

import os
from collections.abc import Iterator

from kernel_lsp.project.languages import Language

INCLUDE_VARIABLES = ("CPATH", "C_INCLUDE_PATH", "CPLUS_INCLUDE_PATH")
"""They reach clang only as flags, so that the cache and the header search see the same folders as clang."""


def include_flags(language: Language) -> Iterator[tuple[str, list[str]]]:
    """Each variable that applies, with its flags. As for GCC, an empty entry means the working directory."""
    options = {"CPATH": "-I"} if language.is_source else {}
    if language.is_c_family:
        options["C_INCLUDE_PATH" if language is Language.C else "CPLUS_INCLUDE_PATH"] = "-isystem"
    for name, option in options.items():
        if value := os.environ.get(name):
            yield name, [word for folder in value.split(os.pathsep) for word in (option, os.path.abspath(folder))]
