"""What nvcc builds is checked: its flags, its macros, each of its architectures and its dialect."""

import json

import pytest
from support import write

DIVERGENT = "  if (threadIdx.x < 3) { t[threadIdx.x] = 1; __syncthreads(); }\n"


def kernel(body, declarations=""):
    """Its body starts on line 3."""
    head = f"{declarations}__global__ void stage(int *p) {{\n  __shared__ int t[64];\n"
    return f"{head}{body}  p[threadIdx.x] = t[0];\n  __syncthreads();\n}}\n"


def barrier_lines(checker, text, command=None, name="a.cu"):
    """Of the errors about barriers, in a file that is fully checked."""
    if command:
        entry = {"directory": str(checker.folder), "file": name, "command": f"{command} -c {name}"}
        write(checker.folder / "compile_commands.json", json.dumps([entry]))
    report = checker.report(name, text)
    assert report.complete, report.findings
    return [each.span.line for each in report.findings if each.severity == "error" and "barrier" in each.code]


@pytest.mark.parametrize(
    ("command", "condition", "is_built"),
    [
        ("nvcc", "defined __NVCC__ && __CUDACC_VER_MAJOR__ >= 11", True),
        ("clang++", "defined __NVCC__ || __CUDACC_VER_MAJOR__", False),
        (None, "defined __NVCC__", True),
        ("nvcc -rdc=true --extended-lambda", "__CUDACC_RDC__ && __CUDACC_EXTENDED_LAMBDA__", True),
        ("nvcc -dc -rdc false", "__CUDACC_RDC__", False),
        ("nvcc -DUSE,TILE=16", "TILE > 8", True),
        ("clang++ -Xarch_device -D__TILE=16", "__TILE > 8", True),
        ("clang++ -Xarch_host -D__TILE=16", "__TILE > 8", False),
        ("nvcc -gencode arch=compute_80,code=sm_80 -gencode arch=compute_90,code=sm_90", "__CUDA_ARCH__ >= 900", True),
        ("nvcc -gencode arch=compute_80,code=sm_90", "__CUDA_ARCH__ >= 900", False),
        ("hipcc --offload-arch=gfx90a,gfx1100", "defined(__GFX11__)", True),
        (None, "__CUDA_ARCH__ / 100 == 9", True),
        (None, "__CUDA_ARCH__ < 700", True),
    ],
)
def test_code_is_checked_if_the_command_builds_it(checker, command, condition, is_built):
    assert barrier_lines(checker, kernel(f"#if {condition}\n{DIVERGENT}#endif\n"), command) == [4] * is_built


def test_an_architecture_that_a_header_tells_apart(checker):
    write(checker.folder / "arch.h", "#define HOPPER 900\n#if __CUDA_ARCH__ >= HOPPER\n#define __CLUSTERS\n#endif\n")
    assert barrier_lines(checker, kernel(f"#ifdef __CLUSTERS\n{DIVERGENT}#endif\n", '#include "arch.h"\n')) == [5]


def test_code_that_its_architecture_does_not_compile_gets_a_note(checker):
    (note,) = checker.report(
        "a.cu", kernel("#if __CUDA_ARCH__ >= 900\n  __syncthreads(1, 2);\n#endif\n  t[0] = 1;\n")
    ).findings
    assert (note.code, note.span.line, "sm_90" in note.message) == ("not-checked", 4, True)


@pytest.mark.parametrize("launch", ["<< <1, 64 >> >", "< < <1, 64>>>", "<<<1, 64> >\n>"])
def test_a_launch_with_spaces_in_a_header(checker, launch):
    shift = "struct S {}; template <class T> S operator<<(S, T); template <> S operator<< <int>(S, int);\n"
    write(checker.folder / "launch.h", f"{shift}void launch(int *p) {{ stage<3> {launch} (p); }}")
    assert barrier_lines(checker, kernel(DIVERGENT, "template <int N> ") + '#include "launch.h"\n') == [3]


@pytest.mark.parametrize(
    ("outside", "inside"),
    [
        ("", "__shared__ Plain one;"),
        ("", "static __shared__ __align__(16) Filled one, many[2][N];"),
        ("__shared__ Filled one;", ""),
        ("extern __shared__ Plain one;", ""),
        ("", "extern __shared__ Filled one;"),
    ],
)
def test_shared_objects_that_clang_refuses(checker, outside, inside):
    types = "struct Plain { Plain() {} int x; }; struct Filled { __device__ Filled() : x(1) {} int x; };"
    write(checker.folder / "types.h", f"{types}\nconstexpr int N = 2;\n{outside}")
    text = kernel(f"  {inside} p[threadIdx.x] = [] {{ return one.x; }}();{DIVERGENT}", '#include "types.h"\n')
    assert barrier_lines(checker, text) == [4]


@pytest.mark.parametrize(
    "statement",
    [
        'asm("mov.u32 %0, %laneid; add.u32 %0,%0,%warpid;" : "=r"(p[threadIdx.x]));',
        "#pragma unroll\n  int n = 0;",
        "stage<<<1, 1, 0, cudaStreamTailLaunch>>>(p); cudaGetLastError();",
    ],
)
def test_statements_that_clang_refuses(checker, statement):
    assert barrier_lines(checker, kernel(f"{DIVERGENT}{statement}\n")) == [3]


def test_what_clang_only_makes_an_error_by_default(checker):
    body = "  register int i = p[0]; float2 f = {i, threadIdx.x}; p[threadIdx.x] = f.x;"
    assert barrier_lines(checker, kernel(body + DIVERGENT)) == [3]


def test_a_shared_object_keeps_its_name_in_messages(checker):
    text = "struct Plain { Plain() {} int x; };\n__global__ void k(int *p) { __shared__ Plain one; *p = one.x; }"
    (finding,) = checker.report("a.cu", text).findings
    assert (finding.code, "reads `one` here" in finding.message) == ("memory-unwritten", True)
