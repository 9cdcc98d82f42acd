"""Kernels in Python's strings, in an editor."""

from support import write

TEXT = '''import pyopencl as cl
cl.Program(None, """
kernel void k(global int *v) {
  /* é\\t */ if (get_local_id(0) < 4) barrier(CLK_LOCAL_MEM_FENCE);
}""")
'''


async def test_a_finding_and_a_hover_follow_an_edit(editor):
    await editor.start()
    editor.open("a.py", TEXT, "python")
    (finding,) = await editor.shows("a.py", "workitem-barrier-divergent")
    line = TEXT.splitlines()[3]
    assert (finding.range.start.line, finding.range.start.character) == (3, line.index("barrier"))
    assert "get_local_id" in (await editor.hover("a.py", 3, line.index("get_local_id") + 1)).contents.value
    editor.change("a.py", TEXT.replace("get_local_id", "get_group_id"))
    await editor.shows("a.py")


async def test_the_memory_check_follows_when_the_settings_ask_for_advice(editor):
    write(editor.root / "kernel-lsp.toml", "preview.advice = true\n")
    await editor.start()
    race = "kernel void k(global int *v) { local int t[64]; int i = get_local_id(0); t[i] = v[i]; v[i] = t[63 - i]; }"
    editor.open("a.py", f"import pyopencl as cl\ncl.Program(None, {race!r})\n", "python")
    await editor.shows("a.py", "memory-race")
