"""The memory check's findings come after the others, and stay up while the user types."""

RACY = """\
kernel void mirror(global float *data) {
    local float tile[64];
    tile[get_local_id(0)] = data[get_global_id(0)];
    data[get_global_id(0)] = tile[63 - get_local_id(0)];
}
"""


async def test_a_race_comes_later_and_does_not_flicker(editor):
    await editor.start()
    editor.open("a.cl", RACY, "opencl")
    await editor.shows("a.cl", "memory-race")
    assert editor.published[0].diagnostics == ()
    editor.published.clear()

    editor.change("a.cl", f"// A line more.\n{RACY}")
    await editor.until(lambda: any("on line 4" in each.diagnostics[0].message for each in editor.published))
    assert {tuple(found.range.start.line for found in each.diagnostics) for each in editor.published} == {(4,)}

    editor.change("a.cl", f"// A line more.\n{RACY}".replace("tile[64];", "tile[64]; int x = ;"))
    await editor.shows("a.cl", "syntax-error", "memory-race")
    editor.change("a.cl", f"// A line more.\n{RACY}")
    await editor.until(lambda: sum(each.version == 4 for each in editor.published) == 2)
    assert all(each.diagnostics[-1].code == "memory-race" for each in editor.published)

    (race,) = await editor.shows("a.cl", "memory-race")
    assert "Insert a barrier after line 4" in [each.title for each in await editor.actions("a.cl", race.range)]
    editor.change("a.cl", RACY.replace("    data[get", "    barrier(CLK_LOCAL_MEM_FENCE);\n    data[get"))
    await editor.shows("a.cl")
    assert "keeps apart" in (await editor.hover("a.cl", 3, 6)).contents.value
