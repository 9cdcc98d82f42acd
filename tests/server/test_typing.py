"""Completion keeps up with typing."""

import asyncio

from lsprotocol import types


def complete(editor, name, text, typed):
    at = types.Position(0, text.index(typed) + len(typed))
    return editor.client.text_document_completion_async(types.CompletionParams(editor.document(name), at))


async def test_no_completion_needs_a_worker(editor):
    await editor.start(options={"compile": {"sdk": "none"}})
    cases = {
        "k.cu": ('__global__ __attribute__((annotate("jit", 1, ta))) void f(int n, int taps) {}', ", ta", "/*taps=*/2"),
        "k.cpp": ('struct S { __attribute__((annotate("jit", ta))) int f(int taps); };', ", ta", "/*taps=*/2"),
        "k.cl": ("kern", "kern", "kernel"),
        "v.cl": ("kernel void k(float2 v) { v. }", "v.", "x"),
        "k.py": ('import pyopencl; pyopencl.Program(0, "kernel void k(int rows) { ro }")', "{ ro", "rows"),
    }
    await editor.catch_up()
    with editor.stalled():
        for name, (text, typed, first) in cases.items():
            editor.open(name, text, "")
            request = asyncio.ensure_future(complete(editor, name, text, typed))
            await asyncio.sleep(0)
            editor.change(name, text + " ")  # The next key does not void it.
            item = (await asyncio.wait_for(request, 30))[0]
            assert (item.text_edit.new_text if item.text_edit else item.insert_text) == first
        assert await asyncio.wait_for(complete(editor, "k.cu", cases["k.cu"][0], "void f"), 30) == []
    assert not any("libclang" in each.path or "llvmlite" in each.path for each in editor.process.memory_maps())


async def test_one_missing_brace_gives_one_error(editor):
    await editor.start()
    kernel = "kernel void k{}(global int *v) {{\n    if (v[0]) {{\n        v[1] = 0;\n    }}\n}}\n"
    text = "".join(map(kernel.format, range(6)))
    editor.open("k.cl", text.replace("    }\n", "", 1), "opencl")
    await editor.until(lambda: editor.published)
    await editor.hover("k.cl", 1, 0)
    assert [each.code for each in editor.published[-1].diagnostics if each.severity == 1] == ["syntax-error"]


async def test_an_index_out_of_range_can_be_removed(editor):
    await editor.start()
    editor.open("k.cpp", '__attribute__((annotate("jit", 1, 7))) int twice(int n) { return 2 * n; }\n')
    (found,) = await editor.shows("k.cpp", "jit-index-out-of-range")
    (action,) = await editor.actions("k.cpp", found.range, ["quickfix"])
    ((edit,),) = action.edit.changes.values()
    assert (edit.range, edit.new_text, action.is_preferred) == (editor.range(0, 32, 35), "", False)
