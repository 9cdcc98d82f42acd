"""The preview lens and the advice, as an editor gets them."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

TEXT = """\
template <class T> __attribute__((annotate("jit", 1, 2)))
void fill(int by, T value, int count, T *x) {
  for (int i = 0; i < count; ++i)
    x[i / by] = value;
}
void both(int *a, float *b, int n) { fill(4, n, n, a); fill(2, 0.5f, n, b); }
"""


async def test_the_lens_asks_for_the_instance_and_the_values_then_shows_a_diff(editor):
    await editor.start()
    editor.open("a.cpp", TEXT)
    lenses = await editor.client.text_document_code_lens_async(types.CodeLensParams(editor.document("a.cpp")))
    (lens,) = (each.command for each in lenses if each.command.command == "kernel-lsp.preview")

    async def run(*answers):
        params = types.ExecuteCommandParams(lens.command, [*lens.arguments, *answers])
        return await editor.client.workspace_execute_command_async(params)

    (instance,) = (each for each in (await run())["choices"] if "fill<float>" in each)
    assert (await run(instance))["value"] == "by=2 value=0.5"
    diff = await run(instance, "by=2 value=1.5")
    assert (diff["kind"], diff["language"]) == ("diff", "llvm")
    assert "sdiv" in diff["before"] and "sdiv" not in diff["after"]
    assert "; by = 2  (a constant at the call site a.cpp:6)\n; value = 1.5  (from the command)" in diff["after"]
    assert "not predicted run times" in diff["after"]
    rows = [line.replace("|", "").split() for line in diff["summary"].splitlines() if line.startswith("|")]
    assert dict(zip(rows[0], rows[3][1:], strict=True))["divisions"] == "0" != rows[2][4]
    assert "- line 4: division" in diff["summary"] and "- `value = 1.5` (as typed)" in diff["summary"]
    assert "`void fill<float>(int, float, int, float*)`" in diff["summary"]
    editor.change("a.cpp", TEXT.replace("= value", "= valeu"))
    with pytest.raises(JsonRpcException, match=r"has errors: a\.cpp:4"):
        await run(instance, "")


async def test_hints_follow_the_diagnostics_once_the_text_is_left_alone(editor):
    await editor.start()
    editor.open("a.cpp", TEXT)
    await editor.client.text_document_code_lens_async(types.CodeLensParams(editor.document("a.cpp")))
    assert "`by` controls a divisor (line 4)" in (await editor.hover("a.cpp", 1, 15)).contents.value
    _, hot = await editor.shows("a.cpp", "gain-nothing", "gain-hot-loop")
    assert "Specialize `count`" in [action.title for action in await editor.actions("a.cpp", hot.range)]
    assert "`count` controls a trip count" in (await editor.hover("a.cpp", 1, 32)).contents.value
    editor.change("a.cpp", TEXT.replace("1, 2", "1, 2, 3"))
    await editor.shows("a.cpp", "gain-nothing")
    assert [len(each.diagnostics) for each in editor.published if each.version == 2][-2:] == [0, 1]
