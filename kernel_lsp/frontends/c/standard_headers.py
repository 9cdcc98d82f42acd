"""The headers that a missing library would have brought along, and those that only dropped code needed."""

import re
from collections.abc import Set

_TYPE_TRAITS = (
    "conditional conditional_t enable_if enable_if_t is_same is_same_v is_integral is_integral_v is_floating_point "
    "is_floating_point_v is_arithmetic is_arithmetic_v is_signed is_signed_v is_unsigned is_unsigned_v is_pointer "
    "is_pointer_v is_void is_void_v is_const is_convertible is_convertible_v is_base_of is_base_of_v decay decay_t "
    "remove_reference remove_reference_t remove_const remove_const_t remove_cv remove_cv_t remove_pointer "
    "remove_pointer_t true_type false_type integral_constant bool_constant common_type common_type_t make_unsigned "
    "make_unsigned_t make_signed make_signed_t void_t is_trivially_copyable is_trivially_copyable_v is_enum is_enum_v"
)
_INTEGERS = "int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t uintptr_t intptr_t"
_MATHS = "sqrt exp log pow abs fabs floor ceil round sin cos tan tanh fma fmin fmax isnan isinf isfinite log2 exp2 erf"
_NAMES = {
    "cstddef": "size_t ptrdiff_t nullptr_t byte",
    "cstdint": f"{_INTEGERS} UINT32_MAX INT32_MAX UINT64_MAX INT64_MAX",
    "cfloat": "FLT_MAX FLT_MIN FLT_EPSILON DBL_MAX DBL_MIN DBL_EPSILON",
    "climits": "INT_MAX INT_MIN UINT_MAX CHAR_BIT",
    "cassert": "assert",
    "cstdio": "printf fprintf snprintf stderr FILE",
    "cstdlib": "exit abort getenv",
    "cstring": "memcpy memset",
    "cmath": f"{_MATHS} INFINITY NAN M_PI",
    "type_traits": _TYPE_TRAITS,
    "initializer_list": "initializer_list",
    "limits": "numeric_limits",
    "utility": "pair make_pair forward move swap declval index_sequence make_index_sequence integer_sequence",
    "algorithm": "min max clamp",
    "array": "array",
    "tuple": "tuple tie get make_tuple",
    "vector": "vector",
    "string": "string to_string",
}
_OF_CUDA = {
    "cuda_fp16.h": "half half2 __half __half2",
    "cuda_bf16.h": "__nv_bfloat16 __nv_bfloat162 nv_bfloat16 nv_bfloat162",
    "cuComplex.h": "cuComplex cuFloatComplex cuDoubleComplex",
}
_OF_HIP = {"hip/hip_fp16.h": "half half2 __half __half2", "hip/hip_bf16.h": "__hip_bfloat16 __hip_bfloat162"}
_KNOWN = frozenset(name.encode() for names in _NAMES.values() for name in names.split())
_QUALIFIED = re.compile(rb"\bstd\s*::\s*(\w+)|\b(namespace)\s+std\b")
_HEAVY = frozenset(
    [
        "algorithm",
        "any",
        "array",
        "atomic",
        "bitset",
        "chrono",
        "complex",
        "condition_variable",
        "deque",
        "filesystem",
        "forward_list",
        "fstream",
        "functional",
        "future",
        "iomanip",
        "iostream",
        "istream",
        "iterator",
        "list",
        "locale",
        "map",
        "memory",
        "mutex",
        "numeric",
        "optional",
        "ostream",
        "queue",
        "random",
        "ranges",
        "regex",
        "set",
        "shared_mutex",
        "span",
        "sstream",
        "stack",
        "stdexcept",
        "string",
        "string_view",
        "thread",
        "tuple",
        "unordered_map",
        "unordered_set",
        "valarray",
        "variant",
        "vector",
    ]
)


def headers_for(code: bytes, words: Set[bytes], *, is_cuda: bool, is_hip: bool) -> list[str]:
    """The headers that declare a word of the code. Most of C++'s names, such as `min`, count only after `std::`."""
    qualified = {found[1] for found in _QUALIFIED.finditer(code)}
    table = _NAMES | (_OF_CUDA if is_cuda else _OF_HIP if is_hip else {})
    return [
        header
        for header, names in table.items()
        if not (words if header.startswith(("c", "hip")) else qualified).isdisjoint(names.encode().split())
    ]


def spared_headers(code: bytes) -> Set[str]:
    """The slow headers that can be left out. Empty if the code uses a `std::` name that we do not know."""
    return _HEAVY if all(found[1] in _KNOWN for found in _QUALIFIED.finditer(code)) else frozenset()
