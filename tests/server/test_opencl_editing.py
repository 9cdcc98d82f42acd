"""What users expect of a server for OpenCL."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

KERNEL = """\
#include "twice.h"
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_FILTER_NEAREST;
#define LAST (count - 1)
kernel void pick(global float *out, read_only image2d_t image, int count, int base) {
    int at = twice(get_global_id(0));
#if 0
    never();
#else
    { int step = 1; at += step + base; }
#endif
    out[at] = read_imagef(image, nearest, (int2)(at, LAST)).x;
}
"""


async def opened(editor):
    await editor.start()
    (editor.root / "twice.h").write_text("int twice(int n) { return 2 * n; }\n")
    editor.open("k.cl", KERNEL, "opencl")
    return editor.client, editor.document("k.cl")


async def test_highlights_inactive_code_and_a_sampler(editor):
    client, document = await opened(editor)
    found = await client.text_document_document_highlight_async(
        types.DocumentHighlightParams(document, types.Position(4, 9))
    )
    assert [each.range.start.line for each in found] == [4, 8, 10, 10]
    tokens = await client.text_document_semantic_tokens_full_async(types.SemanticTokensParams(document))
    assert list(tokens.data) == [6, 4, len("never();"), 0, 0]
    assert "sampler_t nearest" in (await editor.hover("k.cl", 10, 35)).contents.value
    (target,) = await client.text_document_definition_async(types.DefinitionParams(document, types.Position(10, 35)))
    assert target.range == editor.range(1, 19, 26)


async def test_rename(editor):
    client, document = await opened(editor)

    async def rename(line, column, name):
        edit = await client.text_document_rename_async(types.RenameParams(document, types.Position(line, column), name))
        return {uri: [each.range for each in edits] for uri, edits in edit.changes.items()}

    assert await rename(4, 15, "doubled") == {
        editor.uri("k.cl"): [editor.range(4, 13, 18)],
        editor.uri("twice.h"): [editor.range(0, 4, 9)],
    }
    for line, column, name, reason in [
        (4, 22, "id", "the project declares"),
        (4, 9, "a b", "not an identifier"),
        (8, 11, "base", "means something else"),
        (3, 68, "total", "nothing is renamed"),
    ]:
        with pytest.raises(JsonRpcException, match=reason):
            await rename(line, column, name)


async def test_one_missing_brace_is_one_error(editor):
    await editor.start()
    good = (
        "kernel void a(global int *o, int n) {\n  for (int i = 0; i < 4; i++) {\n    o[i] = 0;\n    n += i;\n  }\n"
        "  if (n) o[n] = 1;\n}\nkernel void b(global int *o) { o[0] = 1; }\n"
    )
    editor.open("k.cl", "", "opencl")
    for old, new, brace in [("++) {", "++)", "{"), ("n) {", "n)", "{"), ("  }\n", "", "}"), ("\n}\n", "\n", "}")]:
        editor.change("k.cl", "void f(void) { int x = 1 }\n" + good.replace(old, new))
        other, found = await editor.shows("k.cl", "syntax-error", "syntax-error")
        assert "expected ';'" in other.message and f"`{brace}` is missing" in found.message


async def test_advice_that_works(editor):
    await editor.start(
        options={"opencl": {"extensions": ["-cl_khr_int64_base_atomics", "-cl_khr_int64_extended_atomics"]}}
    )
    editor.open(
        "k.cl", "kernel void a(global long *o, uint n, int m) {\nn = min(n, m + 1);\natom_add(o, 1L);\n}\n", "opencl"
    )
    of_min, of_atom = await editor.shows("k.cl", "builtin-mistyped", "builtin-mistyped")
    assert "`min(uint, int)`" in of_min.message and "cl_khr_int64_base_atomics" in of_atom.message
    actions = await editor.actions("k.cl", of_min.range, ["quickfix"])
    assert [each.edit.changes[editor.uri("k.cl")][0].new_text for each in actions] == ["(uint)(m + 1)", "(int)n"]
