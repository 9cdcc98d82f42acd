"""Views never pass for current when they are not."""

import json
import shutil
from pathlib import Path

import pytest
from lsprotocol import types
from support import write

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


async def test_closed_files_list_plain_kernels_and_library_lambdas(editor):
    shutil.copytree(Path(__file__).parents[2] / "examples/library", editor.root, dirs_exist_ok=True)
    write(editor.root / "plain.cu", "#define KERNEL __global__\n\nKERNEL void fill(int *v) { *v = 0; }\n")
    write(editor.root / "host.cu", "int main() {}\n")
    await editor.start(options={"compile.sdk": "none"})
    listed = {
        Path(file["path"]).name: [(each["role"], each["position"]["line"], each["detail"]) for each in file["entries"]]
        for file in (await command(editor, "kernels"))["files"]
    }
    assert listed["plain.cu"] == [("kernel", 2, "checked when opened")] and "host.cu" not in listed
    assert [(role, line, "stride" in detail) for role, line, detail in listed["scale.cpp"]] == [
        ("specialization", 4, True)
    ]


@pytest.mark.parametrize("told_by", ["rename", "watcher", "nobody"])
async def test_a_manifest_follows_its_source(editor, told_by):
    manifests, text = editor.root / ".kernel-lsp/manifests", '#include "../sizes.h"\n' + GOOD
    absent = write(manifests / "other-branch.cpp.json", '{"source": "other-branch.cpp", "manifest": []}')
    write(editor.root / "sizes.h", "")
    await editor.start()
    for name in ("old/a.cpp", "old/deleted.cpp", "kept/a.cpp"):
        write(editor.root / name, text)
        editor.open(name)
        editor.save(name, text)
        await editor.until((manifests / f"{name}.json").exists)
    (editor.root / "old/deleted.cpp").unlink()
    (editor.root / "old").rename(editor.root / "kept/new")  # Its header is now missing.
    if told_by == "rename":
        files = [types.FileRename(editor.uri("old"), editor.uri("kept/new"))]
        editor.client.workspace_did_rename_files(types.RenameFilesParams(files))
    elif told_by == "watcher":
        events = [types.FileEvent(editor.uri(name), types.FileChangeType.Deleted) for name in ("old", "kept/a.cpp")]
        editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams(events))
    await editor.until(lambda: not (manifests / "old").exists())
    kept, moved = manifests / "kept/a.cpp.json", manifests / "kept/new/a.cpp.json"
    assert set(manifests.rglob("*.json")) == {absent, kept, moved}
    assert json.loads(moved.read_text()) == json.loads(kept.read_text()) | {"source": "kept/new/a.cpp"}
