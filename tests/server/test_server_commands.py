"""The commands and the status notification, which both editors' plugins rest on."""

import json
import subprocess
import sys

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException
from support import write

GOOD = '__attribute__((annotate("jit", 1)))\nint f(int count) {\n  return count;\n}\n'
TEMPLATE = "template <class T> T twice(T x) { return x + x; }\n\nint use() { return twice(1) + twice(1.0); }\n"
KERNEL = '__global__ __attribute__((annotate("jit", 1))) void blur(int radius, int *out) { *out = radius; }\n'


async def command(editor, name, *arguments):
    params = types.ExecuteCommandParams(f"kernel-lsp.{name}", list(arguments))
    view = await editor.client.workspace_execute_command_async(params)
    return json.loads(json.dumps(view))


async def refusal(editor, name, *arguments):
    with pytest.raises(JsonRpcException) as caught:
        await command(editor, name, *arguments)
    return caught.value.code, caught.value.message


async def test_a_manifest_is_shown_before_it_is_written_and_opened_after(editor):
    await editor.start()
    assert "kernel-lsp.manifest" in editor.capabilities.execute_command_provider.commands
    editor.open("a.cpp", GOOD)
    view = await command(editor, "manifest", editor.uri("a.cpp"))
    path = editor.root / ".kernel-lsp/manifests/a.cpp.json"
    assert (view["kind"], path.exists()) == ("text", False)
    editor.save("a.cpp", GOOD)
    await editor.until(path.exists)
    assert path.read_text() == view["text"]
    assert await command(editor, "manifest", str(editor.root / "a.cpp")) == {"kind": "file", "uri": path.as_uri()}
    editor.open("b.cpp", GOOD.replace("1", "5"))
    assert "has errors" in (await command(editor, "manifest", editor.uri("b.cpp")))["message"]


async def test_the_ir_of_the_function_at_the_cursor(editor):
    await editor.start(options={"compile.sdk": "none"})
    editor.open("a.cpp", "")
    editor.change("a.cpp", GOOD + TEMPLATE)
    uri = editor.uri("a.cpp")
    for line in (0, 3):
        view = await command(editor, "functionIr", uri, line)
        assert (view["title"], view["text"].count("define "), "!dbg" in view["text"]) == ("IR of f(int)", 1, False)
    instances = (await command(editor, "functionIr", uri, 4))["text"]
    assert ("@_Z5twiceIiET_S0_(" in instances, "@_Z5twiceIdET_S0_(" in instances) == (True, True)
    question = await command(editor, "functionIr", uri, 40)
    assert {"f(int)", "use()"} <= set(question["choices"])
    assert "@_Z3usev()" in (await command(editor, "functionIr", uri, 40, "use()"))["text"]

    editor.open("k.cu", KERNEL, language="cuda-cpp")
    text = (await command(editor, "functionIr", editor.uri("k.cu"), 0))["text"]
    assert ("nvptx" in text, "__device_stub__" in text) == (True, False)


async def test_bitcode_is_shown_as_text_under_its_findings(editor):
    source = write(editor.root / "a.cpp", GOOD.replace("1", "5"))
    compiler = [sys.executable, "-m", "ziglang", "clang", "-c", "-emit-llvm"]
    subprocess.run([*compiler, source, "-o", editor.root / "a.bc"], check=True)
    write(editor.root / "cut.bc", (editor.root / "a.bc").read_bytes()[:100])
    await editor.start()
    view = await command(editor, "binaryText", editor.uri("a.bc"))
    assert view["language"] == "llvm"
    assert view["text"].startswith("; error[jit-index-out-of-range]: ")
    assert "@_Z1fi(" in view["text"]
    cut = await command(editor, "binaryText", editor.uri("cut.bc"))
    assert "; This file cannot be shown as text: " in cut["text"]


async def test_kernels_and_symbols_cover_closed_files_in_every_folder(editor):
    one, two = editor.root / "one", editor.root / "two"
    write(one / "a.cpp", GOOD)
    write(one / "plain.cpp", "int plain() { return 0; }\n")
    write(one / "unread.cpp", '#include "jit_macros.h"\n')
    write(one / "generated/a.cpp", GOOD)
    write(one / ".gitignore", "generated/\n")
    write(two / "k.cu", KERNEL)
    await editor.start(options={"compile.sdk": "none"}, folders=[one, two])

    async def listed():
        view = await command(editor, "kernels")
        return {
            file["uri"]: [(entry["name"], entry["position"]["line"]) for entry in file["entries"]] or file["note"]
            for file in view["files"]
        }

    files = await listed()
    assert "jit_macros.h" in files.pop(editor.uri("one/unread.cpp"))
    assert files == {editor.uri("one/a.cpp"): [("f", 1)], editor.uri("two/k.cu"): [("blur", 0)]}
    (symbol,) = await editor.client.workspace_symbol_async(types.WorkspaceSymbolParams("blr"))
    assert symbol.location.uri == editor.uri("two/k.cu")

    editor.open("one/a.cpp")
    editor.change("one/a.cpp", GOOD.replace(" f(", " renamed("))
    (two / "k.cu").unlink()
    files = await listed()
    assert (files[editor.uri("one/a.cpp")], editor.uri("two/k.cu") in files) == ([("renamed", 1)], False)


async def test_folders_come_and_go_without_a_restart(editor):
    one, two = (write(editor.root / name / "a.cpp", GOOD).parent for name in ("one", "two"))
    await editor.start(folders=[one])
    added, removed = ([types.WorkspaceFolder(folder.as_uri(), folder.name)] for folder in (two, one))
    event = types.WorkspaceFoldersChangeEvent(added=added, removed=removed)
    editor.client.workspace_did_change_workspace_folders(types.DidChangeWorkspaceFoldersParams(event))
    assert [file["uri"] for file in (await command(editor, "kernels"))["files"]] == [editor.uri("two/a.cpp")]
    editor.open("two/a.cpp")
    editor.save("two/a.cpp", GOOD)
    await editor.until((two / ".kernel-lsp/manifests/a.cpp.json").exists)


async def test_wrong_arguments_and_impossible_requests_get_a_reason(editor):
    await editor.start()
    editor.open("a.cpp", "int x;\n")
    uri = editor.uri("a.cpp")
    invalid, failed = types.ErrorCodes.InvalidParams, types.LSPErrorCodes.RequestFailed
    for words, code, reason in [
        (["manifests", uri], invalid, "did you mean `kernel-lsp.manifest`?"),
        (["manifest"], invalid, "takes the arguments [file: str]"),
        (["functionIr", uri, "1"], invalid, "line: int"),
        (["functionIr", uri, 0], failed, "emits no function"),
        (["binaryText", uri], failed, "is not LLVM bitcode"),
        (["binaryText", editor.uri("gone.bc")], failed, "cannot be read"),
        (["manifest", "untitled:never-opened"], failed, "neither a file"),
        (["explain", "not-chekced"], failed, "did you mean `not-checked`?"),
    ]:
        got_code, message = await refusal(editor, *words)
        assert (got_code, reason in message) == (code, True), message
    assert "not-checked" in (await command(editor, "explain"))["choices"]
    assert "## Example" in (await command(editor, "explain", "not-checked"))["text"]


async def test_the_status_follows_each_check(editor):
    states = []
    editor.client.feature("kernel-lsp/status")(lambda params: states.append((params.state, params.message)))
    await editor.start({"experimental": {"kernel-lsp": {"status": True}}}, {"exclude": ["vendor.cpp"]})
    editor.open("a.cpp", GOOD)
    await editor.until(lambda: len(states) == 2)
    editor.change("a.cpp", '#include "gone.h"\n' + GOOD)
    await editor.until(lambda: len(states) == 4)
    editor.open("vendor.cpp", GOOD)
    await editor.until(lambda: states[-1][0] == "excluded")
    assert [state for state, _ in states[:4]] == ["compiling", "idle", "compiling", "not-checked"]
    assert "gone.h" in states[3][1]
