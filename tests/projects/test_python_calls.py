"""Calls of kernels from Python."""

import pytest
from support import write

OPENCL = """import numpy as np, pyopencl as cl
program = cl.Program(None, "kernel void fill(global int *v, int n, local int *t) { v[get_global_id(0)] = n; }").build()
room = cl.LocalMemory(64)
"""
ENQUEUE = "cl.enqueue_nd_range_kernel(q, k, (8,), None)"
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
        (OPENCL, "program.fill(q, (10,), (4,), v, n, room)", "size"),
        (OPENCL, "program.fill(q, (10,), (4,), v, n, room, g_times_l=True)", None),
        (OPENCL, "program.fill(q, (8,), None, v, n, cl.LocalMemory(1 << 20))", "local-memory"),
        (OPENCL, f"k = program.fill; k.set_arg(0, v); k.set_arg(2, room); {ENQUEUE}", "argument-count"),
        (OPENCL, f"k = program.fill; k.set_arg(0, v); set_rest(k); {ENQUEUE}", None),
        (OPENCL, f"k = program.fill; k.set_args(v, n, room); k.set_arg(0, v); {ENQUEUE}", None),
        (OPENCL, "program.fill.set_arg(2, np.int32(64))", "argument-type"),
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


TWO = "kernel void fill(global int *v, int n) { *v = n; }"
THREE = "kernel void fill(global int *v, int n, int m) { *v = n; }"
START = f"import pyopencl as cl\nTWO, THREE = {TWO!r}, {THREE!r}\n"
BLANK = TWO.replace("int *", "%s *")


def launch_codes(checker, text):
    return [each.removeprefix("launch-") for each in checker.codes("a.py", text) if each.startswith("launch-")]


@pytest.mark.parametrize(
    "text",
    [
        "if fast: p = cl.Program(c, TWO).build('-w')\nelse: p = cl.Program(c, TWO).build()\np.CALL",
        "p = None\ndef setup():\n global p\n p = cl.Program(c, TWO).build(flags())\ndef run(): p.CALL",
        "def make(text): return cl.Program(c, TWO).build()\nmake(1).CALL",
        "def text(): return TWO\ndef run(p): p.CALL\nrun(cl.Program(c, text()).build())",
        "class A:\n def __init__(self): self.p = cl.Program(c, TWO).build()\nclass B(A):\n def run(self): self.p.CALL",
        "text = '#define N 1\\n'\ntext += TWO\ncl.Program(c, text).build().CALL",
        f"cl.Program(c, {BLANK!r} % input()).build().CALL",
        f"import jinja2\ncl.Program(c, jinja2.Template({BLANK % '{{ t }}'!r}).render(t=t)).build().CALL",
        "with open(os.path.join(HERE, 'two.cl')) as file: p = cl.Program(c, file.read()).build()\np.CALL",
    ],
)
def test_a_program_is_followed_to_its_calls(checker, text):
    write(checker.folder / "two.cl", TWO)
    calls = "fill(q, size, None, v, n)", "fill(q, size, None, v)", "fil(q, size, None, v, n)"
    found = [launch_codes(checker, START + text.replace("CALL", each)) for each in calls]
    assert found == [[], ["argument-count"], ["unknown-kernel"]]


@pytest.mark.parametrize(
    "text",
    [
        "cl.Program(c, TWO if a else other).build().fill(q, size, None, v)",
        "p = cl.Program(c, TWO) if a else cl.Program(c, THREE)\np.fill(q, s, None, v, n)\np.fill(q, s, None, v, n, m)",
        "p = cl.Program(c, TWO) if a else load()\np.fill(q, size, None, v)",
        "def run(p): p.other(q, size, None)\nrun(cl.Program(c, TWO)); run(load())",
        "try: cl.Program(c, TWO).build().other\nexcept AttributeError: pass",
        "with pytest.raises(TypeError): cl.Program(c, TWO).build().fill(q, size, None)",
        "cl.Program(c, TWO + more()).build().other(q, size, None)",
        "parts = [TWO]\nparts.append(more)\ncl.Program(c, ''.join(parts)).build().other(q, size, None)",
        f"cl.Program(c, {TWO.replace('int n', 'int n %s')!r} % more).build().fill(q, size, None, v, n, m)",
    ],
)
def test_what_may_be_right_is_no_finding(checker, text):
    assert launch_codes(checker, START + text) == []


@pytest.mark.parametrize(
    ("call", "codes"),
    [
        ("cupy.RawKernel(TEXT, 'fill')", ["unknown-kernel"]),
        ("cupy.RawKernel(TEXT, '_Z4fillPf')", []),
        ("cupy.RawModule(code=TEXT, name_expressions=names).get_function('fill')", []),
        ("SourceModule(TEXT).get_function('fill')", []),
        ("SourceModule(TEXT, no_extern_c=True).get_function('fill')", ["unknown-kernel"]),
    ],
)
def test_a_mangled_kernel_is_not_found_by_its_plain_name(checker, call, codes):
    start = "import cupy\nfrom pycuda.compiler import SourceModule\nTEXT = '__global__ void fill(float *v) {}'\n"
    assert launch_codes(checker, start + call) == codes


STAGE = "kernel void k(local int *t, int n) { t[get_local_id(0) * n] = 1; }"
WAIT = "kernel void k(int n) { if (get_local_id(0) < n) barrier(CLK_LOCAL_MEM_FENCE); }"
SHARED = 'extern "C" __global__ void k() { extern __shared__ int t[]; t[threadIdx.x] = 1; }'
BUILD = "import numpy as np, pyopencl as cl\nk = cl.Program(c, %r).build().k\n"


@pytest.mark.parametrize(
    ("text", "codes"),
    [
        (BUILD % STAGE + "k(q, (64,), (32,), cl.LocalMemory(128), np.int32(1))", []),
        (BUILD % STAGE + "k(q, (64,), (32,), cl.LocalMemory(128), np.int32(2))", ["memory-out-of-bounds"]),
        (BUILD % WAIT + "k(q, (64,), (32,), np.int32(32))", []),
        (BUILD % WAIT + "k(q, (64,), (64,), np.int32(32))", ["workitem-barrier-may-diverge"]),
        (BUILD % WAIT + "k(q, (64,), (32,), np.int32(32)); elsewhere(k)", ["workitem-barrier-may-diverge"]),
        (f"import cupy\nk = cupy.RawKernel({SHARED!r}, 'k')\nk((1,), (32,), (), shared_mem=128)", []),
        (
            f"import cupy\nk = cupy.RawKernel({SHARED!r}, 'k')\nk((1,), (32,), (), shared_mem=32)",
            ["memory-out-of-bounds"],
        ),
    ],
    ids=range(7),
)
def test_a_launch_feeds_the_checks_of_its_kernel(checker, text, codes):
    findings = checker.report("a.py", text).findings
    assert [each.code for each in findings] == codes
    assert all("as launched on line 3" in each.message for each in findings if each.code.startswith("memory"))


def test_a_launch_feeds_the_check_of_the_file_that_it_builds(checker):
    assert checker.codes("stage.cl", STAGE) == []
    build = BUILD.replace("%r", "open('stage.cl').read()")
    write(checker.folder / "a.py", build + "k(q, (64,), (32,), cl.LocalMemory(32), np.int32(1))")
    assert checker.codes("stage.cl") == ["memory-out-of-bounds"]
