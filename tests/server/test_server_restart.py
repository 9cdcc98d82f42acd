"""What a server found is there for the next one, as long as it is true."""

import asyncio

import pytest
from lsprotocol import types
from support import write

USER = '#include "types.h"\n__attribute__((annotate("jit", 2))) int f(T a, int b) { return b; }\n'
SCALAR, SPLIT = "typedef int T;\n", "struct T { double x, y; };\n"
SHIFTED = "jit-index-shifted"
DIVERGENT = "kernel void k(global int *p) {\n  if (get_local_id(0) < 3) barrier(CLK_LOCAL_MEM_FENCE);\n}\n"
HINTED = """\
define spir_kernel void @k(ptr addrspace(1) %in) {
  %v = load float, ptr addrspace(1) %in, align 4
  ret void
}
"""


@pytest.fixture(autouse=True)
def stored(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    return lambda: len(list((tmp_path / "cache/kernel-lsp/reports").glob("*/[!.]*")))


async def all_that_shows(editor, name, line, character):
    document = editor.document(name)
    return (
        await editor.client.text_document_code_lens_async(types.CodeLensParams(document)),
        await editor.client.text_document_document_symbol_async(types.DocumentSymbolParams(document)),
        await editor.hover(name, line, character),
        editor.published[-1].diagnostics,
    )


@pytest.mark.parametrize(
    ("name", "text", "place"), [("a.cpp", USER, (1, 31)), ("a.cl", DIVERGENT, (0, 12)), ("a.ll", HINTED, (1, 37))]
)
async def test_a_reopened_file_needs_no_worker_and_does_not_flicker(editor, second_editor, stored, name, text, place):
    write(editor.root / "types.h", SPLIT)
    await editor.start()
    editor.open(name, text)
    fresh = await all_that_shows(editor, name, *place)
    await editor.until(stored)
    await second_editor.start()
    with second_editor.stalled():
        second_editor.open(name)
        await second_editor.until(lambda: second_editor.published)
    assert await all_that_shows(second_editor, name, *place) == fresh
    await asyncio.sleep(0.5)
    assert [each.diagnostics for each in second_editor.published] == [fresh[-1]]


@pytest.mark.parametrize("change", ["header", "unsaved header", "settings", "text"])
async def test_what_has_changed_meanwhile_is_never_shown_as_it_was(editor, second_editor, stored, change):
    write(editor.root / "types.h", SPLIT)
    await editor.start()
    editor.open("a.cpp", USER)
    await editor.shows("a.cpp", SHIFTED)
    await editor.until(stored)
    editor.close("a.cpp")
    await second_editor.start(options={"ignore": [SHIFTED]} if change == "settings" else None)
    if change == "header":
        write(editor.root / "types.h", SCALAR)
    elif change == "unsaved header":
        second_editor.open("types.h")
        second_editor.change("types.h", SCALAR)
    second_editor.open("a.cpp", USER.replace("T a", "int a") if change == "text" else None)
    await second_editor.shows("a.cpp")
    assert not any(each.diagnostics for each in second_editor.published)


async def test_an_edited_text_is_stored_when_it_is_closed(editor, second_editor, stored):
    write(editor.root / "types.h", SPLIT)
    await editor.start()
    editor.open("a.cpp", "")
    await editor.shows("a.cpp")
    editor.change("a.cpp", USER)
    await editor.shows("a.cpp", SHIFTED)
    await all_that_shows(editor, "a.cpp", 0, 0)
    editor.close("a.cpp")
    await editor.until(lambda: stored() == 2)
    await second_editor.start()
    with second_editor.stalled():
        second_editor.open("a.cpp", USER)
        await second_editor.shows("a.cpp", SHIFTED)
