"""A kernel with no annotation has a hover, a lens and a symbol."""

import json

from lsprotocol import types
from support import write

KERNEL = """\
__device__ void wait() { __syncthreads(); }
__global__ void smooth(float *out, const float *in, int taps, int unused) {
  __shared__ float tile[64];
  tile[threadIdx.x] = in[threadIdx.x];
  wait();
  float sum = 0;
  for (int i = 0; i < taps; i++) sum += tile[(threadIdx.x + i) % 64];
  out[threadIdx.x] = sum;
}
__global__ void spread(float *out) { extern __shared__ float given[]; given[threadIdx.x] = 0; }
void go(float *a, float *b) { smooth<<<1, 64>>>(a, b, 3, 4); }
"""


async def test_a_cuda_kernel_with_no_annotation(editor):
    await editor.start(options={"compile": {"sdk": "none"}})
    client, document = editor.client, editor.document("k.cu")
    editor.open("k.cu", KERNEL, "cuda")
    hover = (await editor.hover("k.cu", 1, 18)).contents.value
    assert "`smooth`: **checked**" in hover and "256 bytes" in hover and "**Barriers:** 1 (line 1)" in hover
    assert "`taps` controls a trip count (line 7)" in hover and "unused" not in hover
    assert "64 threads" in hover
    other = (await editor.hover("k.cu", 9, 18)).contents.value
    assert "what the launch gives" in other and "**Barriers:** none" in other

    (action,) = await editor.actions("k.cu", editor.range(1, 57, 57), ["refactor"])
    assert action.title == "Specialize `taps` with Proteus"
    symbols = await client.text_document_document_symbol_async(types.DocumentSymbolParams(document))
    assert [symbol.name for symbol in symbols] == ["smooth", "spread"]
    lenses = await client.text_document_code_lens_async(types.CodeLensParams(document))
    assert [(lens.range.start.line, lens.command.title[:15]) for lens in lenses] == [
        (n, "Kernel, checked") for n in (1, 9)
    ]


def test_inspect_says_the_same(run):
    write("k.cu", KERNEL)
    arguments = "inspect", "k.cu", "--config", "compile.sdk=none"
    assert json.loads(run(*arguments, "--output-format", "json").out)["overviews"] == [
        {
            "name": "smooth",
            "line": 2,
            "shared_bytes": 256,
            "dynamic_shared": False,
            "barriers": 1,
            "worth_specializing": ["taps"],
        },
        {
            "name": "spread",
            "line": 10,
            "shared_bytes": 0,
            "dynamic_shared": True,
            "barriers": 0,
            "worth_specializing": [],
        },
    ]
    assert "What smooth is made of:\n  shared memory: 256 bytes\n  barriers: 1 (line 1)" in run(*arguments).out


async def test_ir_for_a_gpu_says_nothing_of_pocl(editor):
    await editor.start()
    text = (
        'target triple = "amdgcn-amd-amdhsa"\n'
        "define amdgpu_kernel void @fill() !kernel_arg_addr_space !0 {\n  ret void\n}\n"
        "!opencl.ocl.version = !{!1}\n!0 = !{}\n!1 = !{i32 2, i32 0}\n"
    )
    editor.open("k.ll", text, "llvm")
    hover = (await editor.hover("k.ll", 1, 28)).contents.value
    assert "`fill`: **checked**" in hover and "**Local memory:** none" in hover and "PoCL" not in hover
    editor.change("k.ll", text.replace("amdgcn-amd-amdhsa", "spir64").replace("amdgpu", "spir"))
    await editor.shows("k.ll")
    assert "PoCL" in (await editor.hover("k.ll", 1, 26)).contents.value
    editor.change(
        "k.ll", text.replace("amdgcn-amd-amdhsa", "spir64").replace("amdgpu", "spir") + "!2 = !{i32 6442, i32 0, i32 1}"
    )
    await editor.shows("k.ll")
    assert "PoCL" not in (await editor.hover("k.ll", 1, 26)).contents.value


SPIRV = """\
OpCapability Kernel
OpMemoryModel Physical64 OpenCL
OpEntryPoint Kernel %sum "sum"
OpEntryPoint Kernel %idle "idle"
%void = OpTypeVoid
%int = OpTypeInt 32 0
%two = OpConstant %int 2
%int3 = OpTypeVector %int 3
%entry = OpTypeStruct %int %int3
%table = OpTypeArray %entry %two
%pointer = OpTypePointer Workgroup %table
%tile = OpVariable %pointer Workgroup
%type = OpTypeFunction %void
%wait = OpFunction %void None %type
%1 = OpLabel
%2 = OpLoad %table %tile
OpControlBarrier %two %two %two
OpReturn
OpFunctionEnd
%sum = OpFunction %void None %type
%3 = OpLabel
%4 = OpFunctionCall %void %wait
OpReturn
OpFunctionEnd
%idle = OpFunction %void None %type
%5 = OpLabel
OpReturn
OpFunctionEnd
"""


async def test_an_entry_point_of_spirv(editor):
    await editor.start()
    editor.open("k.spvasm", SPIRV, "spirv")
    hover = (await editor.hover("k.spvasm", 2, 3)).contents.value
    assert "**Local memory:** 64 bytes" in hover and "**Barriers:** 1 (line 17)" in hover
    assert "**Local memory:** none\n- **Barriers:** none" in (await editor.hover("k.spvasm", 3, 3)).contents.value


async def test_a_header_that_changes_between_two_questions_counts(editor):
    await editor.start(options={"compile": {"sdk": "none"}})
    write(editor.root / "size.h", "#define SIZE 64\n")
    editor.open("k.cu", '#include "size.h"\n' + KERNEL.replace("tile[64]", "tile[SIZE]"), "cuda")
    assert "256 bytes" in (await editor.hover("k.cu", 2, 18)).contents.value
    write(editor.root / "size.h", "#define SIZE 128\n")
    assert "512 bytes" in (await editor.hover("k.cu", 2, 18)).contents.value
