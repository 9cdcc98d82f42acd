"""The code that a preview shows computes what the function does. Only this test ever runs a kernel."""

import ctypes
import random
from ctypes import c_bool, c_byte, c_double, c_float, c_int, c_long, c_longdouble, c_uint, c_ulong
from pathlib import Path

import pytest

from kernel_lsp.actions.preview.build import Build
from kernel_lsp.actions.preview.job import optimized_pair
from kernel_lsp.actions.preview.result import Request
from kernel_lsp.actions.preview.specialize import original
from kernel_lsp.actions.preview.subject import find
from kernel_lsp.actions.preview.values import choose
from kernel_lsp.frontends.llvm_ir import native
from kernel_lsp.project.loader import Project

KERNELS = {
    "axpy": {"n": ("37", c_int(37)), "a": ("0.1", c_double(0.1))},
    "matmul": {"rows": ("5", c_int(5)), "inner": ("4", c_int(4)), "cols": ("7", c_int(7))},
    "ring": {"radius": ("2", c_int(2)), "width": ("60", c_int(60))},
    "modes": {"mode": ("-1", c_int(-1)), "negate": ("true", c_bool(True))},
    "hash": {
        "seed": ("0x9E3779B97F4A7C15", c_ulong(0x9E3779B97F4A7C15)),
        "buckets": ("4000000007u", c_uint(4000000007)),
    },
    "shifted": {"shift": ("-3", c_byte(-3)), "scale": ("0.3f", c_float(0.3))},
    "recursive": {"n": ("5", c_int(5))},
    "strided": {"stride": ("3", c_long(3)), "n": ("100", c_long(100))},
    "extended": {"factor": ("-2.7e-3", c_longdouble(-2.7e-3))},
    "lookup": {"which": ("2", c_int(2))},
    "filter": {"weights": ("[0.25,0.5,-1]", (c_double * 3)(0.25, 0.5, -1)), "taps": ("3", c_int(3))},
    "windowed": {"window": ("0300000011000000", (c_int * 2)(3, 17))},
}
CELLS = 256


@pytest.fixture(scope="module")
def build():
    project = Project(overrides={"compile.sdk": "none"})
    build = Build(project.snapshot(str(Path(__file__).with_name("host_kernels.cpp"))))
    assert build.errors == []
    return build


@pytest.fixture(scope="module")
def as_written(build):
    """Unoptimized, and through none of the preview's code. The markers get the empty bodies that they lack."""
    lines = build.unit.as_written().ir.decode().splitlines()
    is_marker = lambda line: line.startswith("declare") and "proteus" in line  # noqa: E731
    return load("\n".join(f"define{line[7:]} {{ ret void }}" if is_marker(line) else line for line in lines))


def load(text):
    llvm = native.binding()
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    engine = llvm.create_mcjit_compiler(native.parse(text), llvm.Target.from_default_triple().create_target_machine())
    engine.finalize_object()
    return engine


def output(engine, name, arguments, seed):
    numbers = random.Random(seed)
    given, written = ((c_double * CELLS)(*(numbers.uniform(-2, 2) for _ in range(CELLS))) for _ in range(2))
    untouched = list(written)
    kinds = [ctypes.c_void_p if isinstance(each, ctypes.Array) else type(each) for each in (given, written, *arguments)]
    ctypes.CFUNCTYPE(None, *kinds)(engine.get_function_address(name))(given, written, *arguments)
    assert list(written) != untouched
    return list(written)


@pytest.mark.parametrize("name", KERNELS)
def test_the_specialized_function_gives_the_same_outputs(name, build, as_written):
    subject = find(build, name)
    values = choose(build, subject, Request(name, tuple((key, text) for key, (text, _) in KERNELS[name].items())))
    before, after = (load(module.text) for module in optimized_pair(original(subject), name, values))
    arguments = [argument for _, argument in KERNELS[name].values()]
    # Zeros in their place show that the values really are in the code.
    zeros = [type(argument)() for argument in arguments]
    for seed in range(3):
        expected = output(as_written, name, arguments, seed)
        assert output(before, name, arguments, seed) == expected
        assert output(after, name, arguments, seed) == expected
        assert output(after, name, zeros, seed) == expected
