"""The languages that can be checked, and the file names that stand for them."""

import os
from enum import StrEnum


class Language(StrEnum):
    C = "c"
    CPP = "cpp"
    CUDA = "cuda"
    HIP = "hip"
    LLVM_IR = "llvm"
    BITCODE = "bitcode"

    @property
    def is_binary(self) -> bool:
        return self in {Language.BITCODE}

    @property
    def is_llvm(self) -> bool:
        return self in {Language.LLVM_IR, Language.BITCODE}

    @property
    def is_gpu(self) -> bool:
        """Compiled twice: for the host and for the device."""
        return self in {Language.CUDA, Language.HIP}

    @property
    def is_c_family(self) -> bool:
        """Languages whose ordinary errors and completion are left to clangd."""
        return self in {Language.C, Language.CPP, Language.CUDA, Language.HIP}


HEADER_SUFFIXES = frozenset({".h", ".hh", ".hpp", ".hxx", ".cuh", ".inc"})

LANGUAGE_OF_SUFFIX = {
    ".c": Language.C,
    **dict.fromkeys([".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inc"], Language.CPP),
    ".cu": Language.CUDA,
    ".cuh": Language.CUDA,
    ".hip": Language.HIP,
    ".ll": Language.LLVM_IR,
    ".llir": Language.LLVM_IR,
    ".bc": Language.BITCODE,
}


def language_of_name(path: str) -> Language | None:
    return LANGUAGE_OF_SUFFIX.get(os.path.splitext(path)[1].lower())


def is_header(path: str) -> bool:
    return os.path.splitext(path)[1].lower() in HEADER_SUFFIXES
