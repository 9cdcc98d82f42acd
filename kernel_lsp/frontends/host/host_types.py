"""The types that a host passes to kernels, by their names. `long`, `size_t` and handles have no one size."""

import re
from enum import StrEnum
from typing import NamedTuple


class Kind(StrEnum):
    """The values are words of messages."""

    GLOBAL = "a buffer"
    """Also a `constant` pointer, and any pointer of CUDA and HIP."""
    LOCAL = "local memory"
    SCALAR = "a value"
    """Also a vector."""
    OTHER = "another type"
    """A struct, an image, a sampler, or a type that is not known. Nothing is said of its arguments."""


_BYTES = {"char": 1, "short": 2, "half": 2, "int": 4, "float": 4, "long": 8, "double": 8}
_OF_OPENCL = re.compile(r"u?(char|short|half|int|float|long|double)(2|3|4|8|16)?")
_OF_FIXED_WIDTH = re.compile(r"(?:std::)?u?int(8|16|32|64)_t")
_QUALIFIER = re.compile(r"\b(?:const|volatile|signed|unsigned)\b|&")
_OF_HANDLE = {"cl_mem": Kind.GLOBAL, "cl::Buffer": Kind.GLOBAL, "cl::LocalSpaceArg": Kind.LOCAL}


class HostType(NamedTuple):
    kind: Kind | None = None
    size: int | None = None
    is_float: bool | None = None


def in_opencl(name: str) -> HostType:
    """A number or a vector of OpenCL C. A host keeps a `half` in an integer."""
    if not (found := _OF_OPENCL.fullmatch(name)):
        return HostType()
    lanes = 4 if found[2] == "3" else int(found[2] or 1)
    is_float = None if found[1] == "half" else found[1] in ("float", "double")
    return HostType(Kind.SCALAR, _BYTES[found[1]] * lanes, is_float)


def named(spelling: str) -> HostType:
    name = " ".join(_QUALIFIER.sub("", spelling).split()) or ("int" if "signed" in spelling else "")
    if name in _OF_HANDLE:
        return HostType(_OF_HANDLE[name])
    if fixed := _OF_FIXED_WIDTH.fullmatch(name):
        return HostType(Kind.SCALAR, int(fixed[1]) // 8, is_float=False)
    if name in ("long", "long int", "size_t", "std::size_t"):
        return HostType(Kind.SCALAR, is_float=False)
    if name in ("long long", "long long int"):
        return in_opencl("long")
    is_known = name.startswith("cl_") or name in ("char", "short", "int", "float", "double")
    return in_opencl(name.removeprefix("cl_")) if is_known else HostType()
