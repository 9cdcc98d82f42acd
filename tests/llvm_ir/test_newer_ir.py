"""IR from a newer LLVM than ours."""

import math
import random
import struct

import pytest

from kernel_lsp.frontends.llvm_ir.newer_ir import respelled

PRODUCER = '!llvm.ident = !{!0}\n!0 = !{!"clang version %d.0.0git"}\n'
UNKNOWN = "define void @f() {\n  frobnicate\n  ret void\n}\n"


@pytest.mark.parametrize(
    ("type_name", "constant"),
    [
        ("float", "f0x3FB8AA3B"),
        ("float", "-inf"),
        ("double", "+qnan"),
        ("half", "f0x3C00"),
        ("bfloat", "f0x3F80"),
        ("bfloat", "1.000000e-01"),
        ("float", "1.000000e-01"),
        ("float", "0x1.8p+3"),
    ],
)
def test_new_spellings_are_read(checker, type_name, constant):
    text = (
        f"define {type_name} @f({type_name} %x) {{\n  %y = fmul {type_name} %x, {constant}\n  ret {type_name} %y\n}}\n"
    )
    assert checker.codes("a.llir", text + PRODUCER % 23) == []


def test_a_barrier_is_checked_beside_them(checker):
    text = """target triple = "nvptx64-nvidia-cuda"
declare i32 @llvm.nvvm.read.ptx.sreg.tid.x()
declare void @llvm.nvvm.barrier0()
define ptx_kernel void @k(ptr addrspace(3) %p) {
  %id = call i32 @llvm.nvvm.read.ptx.sreg.tid.x()
  %first = icmp eq i32 %id, 0
  br i1 %first, label %wait, label %done
wait:
  call void @llvm.nvvm.barrier0()
  br label %done
done:
  store float -inf, ptr addrspace(3) %p
  ret void
}
"""
    assert [(each.code, each.span.line) for each in checker.report("a.llir", text).findings] == [
        ("workitem-barrier-divergent", 9)
    ]


@pytest.mark.parametrize(("release", "code"), [(22, "syntax-error"), (23, "not-checked")])
def test_what_we_cannot_read_is_an_error_only_in_our_own_release(checker, release, code):
    assert checker.codes("a.ll", UNKNOWN + PRODUCER % release) == [code]


def test_strings_names_and_comments_stay():
    text = '@f0x3C00 = constant [4 x i8] c"-inf" ; float 0.1\nf0x3C00:\n  %x.1.5 = add i32 %a, 15\n'
    assert respelled(text) == text


@pytest.mark.parametrize("seed", range(5))
def test_bits_keep_their_value(seed):
    for stored in (random.Random(seed * 100 + each).randbytes(4) for each in range(100)):
        (value,) = struct.unpack(">f", stored)
        (again,) = struct.unpack(">d", bytes.fromhex(respelled(f"float f0x{stored.hex()}").removeprefix("float 0x")))
        assert again == value or (math.isnan(again) and math.isnan(value))
