"""Calls of kernels from Python."""

import pytest

OPENCL = """import numpy as np, pyopencl as cl
program = cl.Program(None, "kernel void fill(global int *v, int n, local int *t) { v[get_global_id(0)] = n; }").build()
room = cl.LocalMemory(64)
"""
CUDA = 'extern "C" __global__ void fill(float *v, float x) { v[threadIdx.x] = x; }'
CUPY = f"import cupy as cp\nfill = cp.RawKernel({CUDA!r}, 'fill')\n"
PYCUDA = f"""import numpy as np
from pycuda.compiler import SourceModule
module = SourceModule({CUDA!r})
fill = module.get_function("fill")
"""


@pytest.mark.parametrize(
    ("start", "call", "code"),
    [
        (OPENCL, "program.fill(q, (8,), None, v, np.int32(1), room)", None),
        (OPENCL, "program.fill(q, (8,), None, *given)", None),
        (OPENCL, "program.all_kernels()", None),
        (OPENCL, "k = program.fill; k.set_scalar_arg_dtypes(types); k(q, (8,), None, v, 1, room)", None),
        (OPENCL, "program.fil(q, (8,), None)", "unknown-kernel"),
        (OPENCL, "cl.Kernel(program, 'full')", "unknown-kernel"),
        (OPENCL, "program.fill(q, (8,), None, v, room)", "argument-count"),
        (OPENCL, "program.fill.set_args(v)", "argument-count"),
        (OPENCL, "program.fill.set_arg(3, v)", "argument-index"),
        (OPENCL, "program.fill(q, (8,), None, v, 1, room)", "argument-type"),
        (OPENCL, "program.fill(q, (8,), None, v, np.float32(1), room)", "argument-type"),
        (OPENCL, "program.fill(q, (8,), None, room, np.int32(1), room)", "argument-type"),
        (CUPY, "fill((4096,), (128,), (v, cp.float32(1)))", None),
        (CUPY, "fill((1,), (128,), (v, 0.5))", "argument-type"),
        (CUPY, "fill((1,), (128,), (v, 2))", "argument-type"),
        (CUPY, "fill((1,), (128,), (v,))", "argument-count"),
        (CUPY, "fill((128,), (4096,), (v, x))", "size"),
        (PYCUDA, "fill(np.uint64(address), np.float32(1), block=(32, 1, 1))", None),
        (PYCUDA, "fill.prepare('Pf').prepared_call((1, 1), (32, 1, 1), v, 0.5)", None),
        (PYCUDA, "fill.prepared_async_call((1, 1), (32, 1, 1), v, 0.5)", "argument-count"),
        (PYCUDA, "fill(v, 0.5, block=(32, 1, 1))", "argument-type"),
        (PYCUDA, "fill(v, x, block=(1, 1, 128))", "size"),
        (PYCUDA, "module.get_function('full')", "unknown-kernel"),
    ],
    ids=lambda value: value if value and "\n" not in value else "",
)
def test_a_call(checker, start, call, code):
    findings = checker.report("a.py", start + call).findings
    assert [(each.code, each.span.line) for each in findings] == [(f"launch-{code}", start.count("\n") + 1)] * bool(
        code
    )
