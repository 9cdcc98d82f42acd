"""Completion keeps up with typing."""

import asyncio

import pytest
from lsprotocol import types


def complete(editor, name, text, typed):
    at = types.Position(0, text.index(typed) + len(typed))
    return editor.client.text_document_completion_async(types.CompletionParams(editor.document(name), at))


async def test_a_plain_kernel_needs_no_worker(editor):
    await editor.start(options={"compile": {"sdk": "none"}})
    text = '__global__ __attribute__((annotate("jit", 3, ta))) void blur(const float *in, int taps, long n) {}\n'
    await editor.catch_up()
    with editor.stalled():
        editor.open("k.cu", text, "cuda")
        items = await asyncio.wait_for(complete(editor, "k.cu", text, ", ta"), 30)
        assert [item.text_edit.new_text for item in items] == ["/*in=*/1", "/*taps=*/2"]
        assert await asyncio.wait_for(complete(editor, "k.cu", text, "void b"), 30) == []


@pytest.mark.parametrize(
    "text",
    [
        'struct S { __attribute__((annotate("jit", ta))) int f(int taps) { return taps; } }; int n = S().f(1);',
        'struct B { long a[9]; }; B __attribute__((annotate("jit", ta))) static f(int taps) { return {}; } B b = f(1);',
    ],
    ids=["this", "sret"],
)
async def test_the_next_key_does_not_void_what_the_compiler_must_tell(editor, text):
    await editor.start()
    await editor.catch_up()
    with editor.stalled():
        editor.open("k.cpp", text)
        request = asyncio.ensure_future(complete(editor, "k.cpp", text, ", ta"))
        await editor.catch_up()
        await editor.catch_up()
        editor.change("k.cpp", text.replace(", ta", ", tap"))
        await editor.catch_up()
    assert [item.text_edit.new_text for item in await request] == ["/*taps=*/2"]


async def test_a_keyword_comes_first(editor):
    await editor.start()
    editor.open("k.cl", "kern\n", "opencl")
    assert (await complete(editor, "k.cl", "kern", "kern"))[0].label == "kernel"


async def test_an_index_out_of_range_can_be_removed(editor):
    await editor.start()
    editor.open("k.cpp", '__attribute__((annotate("jit", 1, 7))) int twice(int n) { return 2 * n; }\n')
    (found,) = await editor.shows("k.cpp", "jit-index-out-of-range")
    (action,) = await editor.actions("k.cpp", found.range, ["quickfix"])
    ((edit,),) = action.edit.changes.values()
    assert (edit.range, edit.new_text, action.is_preferred) == (editor.range(0, 32, 35), "", False)
