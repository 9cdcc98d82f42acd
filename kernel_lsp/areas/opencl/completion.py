"""Completion from the text alone: what is in scope, the language's own names, members, and components of vectors."""

import os
import re
from collections.abc import Iterable, Iterator
from functools import cache

from kernel_lsp.areas.builtin.catalogue import builtins
from kernel_lsp.areas.opencl import members
from kernel_lsp.frontends.c.lexer import DIRECTIVE, code_of, open_at_end
from kernel_lsp.frontends.c.names import Names
from kernel_lsp.frontends.c.scopes import Declared, Role
from kernel_lsp.frontends.clang.arguments import HEADERS
from kernel_lsp.frontends.clang.opencl_arguments import standard_of, version_of
from kernel_lsp.model.features import Completion, SymbolKind
from kernel_lsp.model.spelling import matches_loosely
from kernel_lsp.model.text import decode
from kernel_lsp.project.snapshot import Snapshot

_PREFIX = re.compile(rb"(\.|->|::|#)?\s*(\w*)\Z")
_LONGEST_PREFIX = 200
_LONGEST_OPERAND = 2000
_LONGEST_DETAIL = 200
_KEYWORDS = """
    kernel global local constant private generic read_only write_only read_write void bool char short int long half
    float double signed unsigned const volatile restrict static extern inline struct union enum typedef if else for
    while do switch case default break continue return goto sizeof true false asm vec_step event_t sampler_t image1d_t
    image1d_array_t image1d_buffer_t image2d_t image2d_array_t image2d_depth_t image2d_array_depth_t image3d_t
    reqd_work_group_size work_group_size_hint vec_type_hint __kernel __global __local __constant __private __generic
    __read_only __write_only __read_write __attribute__
"""
_SINCE_2 = """
    pipe queue_t clk_event_t reserve_id_t atomic_int atomic_uint atomic_long atomic_ulong atomic_half atomic_float
    atomic_double atomic_flag atomic_size_t atomic_ptrdiff_t atomic_intptr_t atomic_uintptr_t
"""
_OF_CXX = """
    class template typename namespace using auto constexpr decltype nullptr public protected operator static_assert
    static_cast reinterpret_cast const_cast addrspace_cast
"""
_PREDEFINED = """
    CL_VERSION_1_0 CL_VERSION_1_1 CL_VERSION_1_2 CL_VERSION_2_0 CL_VERSION_3_0 __OPENCL_C_VERSION__ __ENDIAN_LITTLE__
    __IMAGE_SUPPORT__ __FAST_RELAXED_MATH__ __FILE__ __LINE__ __func__ cl_khr_fp16 cl_khr_fp64 cl_khr_3d_image_writes
    cl_khr_byte_addressable_store cl_khr_depth_images cl_khr_extended_bit_ops cl_khr_gl_msaa_sharing
    cl_khr_global_int32_base_atomics cl_khr_global_int32_extended_atomics cl_khr_local_int32_base_atomics
    cl_khr_local_int32_extended_atomics cl_khr_int64_base_atomics cl_khr_int64_extended_atomics
    cl_khr_integer_dot_product cl_khr_mipmap_image cl_khr_mipmap_image_writes cl_khr_subgroups cl_khr_subgroup_ballot
    cl_khr_subgroup_clustered_reduce cl_khr_subgroup_extended_types cl_khr_subgroup_non_uniform_arithmetic
    cl_khr_subgroup_non_uniform_vote cl_khr_subgroup_rotate cl_khr_subgroup_shuffle cl_khr_subgroup_shuffle_relative
    __opencl_c_fp64 __opencl_c_int64 __opencl_c_images __opencl_c_read_write_images __opencl_c_3d_image_writes
    __opencl_c_generic_address_space __opencl_c_program_scope_global_variables __opencl_c_subgroups __opencl_c_pipes
    __opencl_c_device_enqueue __opencl_c_work_group_collective_functions
"""
_DIRECTIVES = """
    define include if ifdef ifndef elif else endif pragma undef error warning line
"""
_KINDS = {
    Role.VARIABLE: SymbolKind.VARIABLE,
    Role.FUNCTION: SymbolKind.FUNCTION,
    Role.TYPEDEF: SymbolKind.STRUCT,
    Role.TAG: SymbolKind.STRUCT,
    Role.ENUMERATOR: SymbolKind.CONSTANT,
}


def complete(snapshot: Snapshot, headers: tuple[bytes, ...], before: bytes) -> list[Completion]:
    """`before` is the text up to the cursor. The likeliest come first."""
    code = code_of(before)
    typed = _PREFIX.search(code, max(len(code) - _LONGEST_PREFIX, 0))
    if typed is None or open_at_end(before) is not None or typed[2][:1].isdigit():
        return []
    sign, prefix = typed[1], decode(typed[2])
    directive = next((each[1] for each in DIRECTIVE.finditer(code) if each.end() == len(code)), None)
    if sign == b"#" and directive != b"define":
        found: Iterable[Completion] = (Completion(each, SymbolKind.KEYWORD) for each in _DIRECTIVES.split())
    elif directive in (b"include", b"error", b"warning"):
        return []
    else:
        names = Names((*_prelude(snapshot), *headers), before[: typed.start(2)])
        operand = members.last_operand(code[max(typed.start() - _LONGEST_OPERAND, 0) : typed.start()])
        found = _in_scope(snapshot, names) if sign in (None, b"#") else _members(operand, sign, names)
    distinct: dict[str, Completion] = {}
    for completion in found:
        if _is_wanted(completion.label, prefix):
            distinct.setdefault(completion.label, completion)
    return sorted(distinct.values(), key=lambda each: (not each.label.startswith(prefix), _rank(each, prefix)))


def _rank(completion: Completion, prefix: str) -> int:
    """Once a word is begun, the language's keywords go before its functions and macros."""
    is_variable = completion.kind in (SymbolKind.VARIABLE, SymbolKind.FIELD)
    return 0 if not prefix or is_variable else 1 if completion.kind is SymbolKind.KEYWORD else 2


def _is_wanted(label: str, prefix: str) -> bool:
    """Whether an editor's own filter may still want the label as the word grows."""
    if not label or label.startswith("__KLSP") or (label.startswith("_") and not prefix.startswith("_")):
        return False
    return matches_loosely(prefix, label)


def _prelude(snapshot: Snapshot) -> Iterator[bytes]:
    yield b"".join(b"#define __%b_TYPE__ long\n" % each for each in (b"SIZE", b"PTRDIFF", b"INTPTR", b"UINTPTR"))
    yield from map(_header, ("prelude.h", "types.h", "numbers.h", "images.h"))
    if version_of(snapshot) >= "2.0":
        yield _header("runtime.h")
    if b"intel_sub" in snapshot.data or any("intel_sub" in each for each in snapshot.settings.opencl_extensions):
        yield _header("intel.h")


@cache
def _header(name: str) -> bytes:
    with open(os.path.join(HEADERS, "opencl", name), "rb") as file:
        return file.read()


def _detail(text: bytes) -> str:
    return " ".join(decode(text[:_LONGEST_DETAIL]).replace("\\", " ").split())


def _completion(declared: Declared, *, is_member: bool = False) -> Completion:
    kind = SymbolKind.FIELD if is_member and declared.role is Role.VARIABLE else _KINDS[declared.role]
    return Completion(decode(declared.name), kind, _detail(declared.spelled))


def _in_scope(snapshot: Snapshot, names: Names) -> Iterator[Completion]:
    version = version_of(snapshot)
    yield from map(_completion, reversed(names.declared))
    if (this := names.values.get(b"this")) and (tag := names.type_of(this).tag):
        yield from (_completion(each, is_member=True) for each in names.members(tag))
    for name, body in reversed(list(names.macros.bodies.items())):
        yield Completion(decode(name), SymbolKind.CONSTANT, _detail(b"#define " + name + body))
    keywords = _KEYWORDS + _SINCE_2 * (version >= "2.0") + _OF_CXX * ("++" in standard_of(snapshot))
    yield from (Completion(word, SymbolKind.KEYWORD) for word in keywords.split())
    for word, builtin in builtins().items():
        if builtin.since <= version:
            detail = builtin.signatures[0].spelled(word)
            yield Completion(word, SymbolKind.FUNCTION, detail, documentation=builtin.summary)
    yield from (Completion(word, SymbolKind.CONSTANT) for word in _PREDEFINED.split())


def _members(operand: bytes, sign: bytes, names: Names) -> Iterator[Completion]:
    if not operand or operand.endswith(b"."):
        return
    if sign == b"::":
        tag = names.type_of(Declared(b"", Role.VARIABLE, operand)).tag
        yield from map(_completion, names.members(tag) if tag else ())
        return
    owner = members.type_of(operand, names)
    # Where a missing macro hides the type, the editor's filter makes the choice.
    is_unknown = not (owner.tag or owner.is_fundamental or members.width_of(owner))
    width = 4 if is_unknown and sign == b"." else members.width_of(owner)
    yield from (Completion(name, SymbolKind.FIELD) for name in members.components(width))
    tags = (each for each in names.declared if each.role is Role.TAG) if is_unknown else filter(None, [owner.tag])
    for tag in (each for each in tags if each.type != b"namespace"):
        found = (each for each in names.members(tag) if each.role in (Role.VARIABLE, Role.FUNCTION))
        yield from (_completion(each, is_member=True) for each in found if each.name != tag.name)
