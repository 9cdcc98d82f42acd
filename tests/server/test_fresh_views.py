"""Views never pass for current when they are not."""

import shutil
from pathlib import Path

from lsprotocol import types

BINARIES = Path(__file__).parents[1] / "decoration/binaries"
GOOD = '__attribute__((annotate("jit", 1))) int scale(int count, int by) { return by * count; }\n'


def command(editor, name, *arguments):
    params = types.ExecuteCommandParams(f"kernel-lsp.{name}", list(arguments))
    return editor.client.workspace_execute_command_async(params)


async def test_the_list_of_kernels_is_called_stale_when_one_moves(editor):
    notices = []
    editor.client.feature("kernel-lsp/stale")(lambda params: notices.append(params))
    await editor.start({"experimental": {"kernel-lsp": {"stale": True}}})
    shutil.copy(BINARIES / "big-endian.spv", editor.root)
    editor.open("k.cl", "kernel void fill() {}\n", "opencl")
    assert [file["entries"][0]["name"] for file in (await command(editor, "kernels"))["files"]] == ["shift", "fill"]
    notices.clear()
    editor.change("k.cl", "\nkernel void fill() {}\n")
    await editor.until(lambda: notices)
    assert (await command(editor, "kernels"))["files"][1]["entries"][0]["position"]["line"] == 1


async def test_an_outdated_manifest_says_so(editor):
    await editor.start()
    editor.open("a.cpp", GOOD)
    editor.save("a.cpp", GOOD)
    await editor.until((editor.root / ".kernel-lsp/manifests/a.cpp.json").exists)
    editor.change("a.cpp", GOOD.replace("1", "2"))
    assert "newer than the one on disk" in (await command(editor, "manifest", editor.uri("a.cpp")))["title"]
    editor.change("a.cpp", broken := "\n" + GOOD.replace("1", "7"))
    assert (await command(editor, "manifest", editor.uri("a.cpp")))["kind"] == "file"
    assert "may be outdated" in editor.client.messages[-1].message
    editor.save("a.cpp", broken)
    await editor.until(lambda: editor.client.messages[-1].message.endswith("(see line 2)"))
