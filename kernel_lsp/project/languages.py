"""The languages that can be checked, and the file names that stand for them."""

import os
from enum import StrEnum


class Language(StrEnum):
    C = "c"
    CPP = "cpp"
    CUDA = "cuda"
    HIP = "hip"
    OPENCL = "opencl"
    OPENCL_CPP = "opencl-cpp"
    LLVM_IR = "llvm"
    BITCODE = "bitcode"
    SPIRV_TEXT = "spirv"
    SPIRV = "spirv-binary"
    MLIR = "mlir"
    MLIR_BYTECODE = "mlir-bytecode"
    PYTHON = "python"

    @property
    def is_binary(self) -> bool:
        return self in {Language.BITCODE, Language.SPIRV, Language.MLIR_BYTECODE}

    @property
    def is_source(self) -> bool:
        """Compiled by clang. The others are intermediate forms, or Python, which only holds kernels."""
        return self.is_c_family or self.is_opencl

    @property
    def is_opencl(self) -> bool:
        return self in {Language.OPENCL, Language.OPENCL_CPP}

    @property
    def is_spirv(self) -> bool:
        return self in {Language.SPIRV_TEXT, Language.SPIRV}

    @property
    def is_mlir(self) -> bool:
        return self in {Language.MLIR, Language.MLIR_BYTECODE}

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


HEADER_SUFFIXES = frozenset({".h", ".hh", ".hpp", ".hxx", ".cuh", ".hiph", ".inc"})

LANGUAGE_OF_SUFFIX = {
    ".c": Language.C,
    **dict.fromkeys([".cc", ".cpp", ".cxx", ".h", ".hh", ".hpp", ".hxx", ".inc"], Language.CPP),
    ".cu": Language.CUDA,
    ".cuh": Language.CUDA,
    ".hip": Language.HIP,
    ".hiph": Language.HIP,
    ".cl": Language.OPENCL,
    ".opencl": Language.OPENCL,
    ".clcpp": Language.OPENCL_CPP,
    ".ll": Language.LLVM_IR,
    ".llir": Language.LLVM_IR,
    ".bc": Language.BITCODE,
    ".spvasm": Language.SPIRV_TEXT,
    ".spv": Language.SPIRV,
    ".mlir": Language.MLIR,
    ".mlirbc": Language.MLIR_BYTECODE,
    ".py": Language.PYTHON,
}
_PYTHON_LIBRARIES = (b"pyopencl", b"cupy", b"pycuda", b"load_inline")


def language_of_name(path: str) -> Language | None:
    return LANGUAGE_OF_SUFFIX.get(os.path.splitext(path)[1].lower())


def may_hold_kernels(python: bytes) -> bool:
    """A program is only followed from an import of its library."""
    return any(name in python for name in _PYTHON_LIBRARIES)


def is_header(path: str) -> bool:
    return os.path.splitext(path)[1].lower() in HEADER_SUFFIXES
