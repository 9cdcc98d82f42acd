"""Code actions for clients of either kind, and those that would do harm."""

import pytest
from lsprotocol import types
from pygls.exceptions import JsonRpcException

MISSPELT = '__attribute__((annotate("JIT", 1))) int f(int n) { return n; }\n'
WITHOUT_LITERALS = {"textDocument": {"codeAction": {}}}


async def test_a_client_that_can_take_neither_literals_nor_edits_gets_no_action(editor):
    await editor.start(WITHOUT_LITERALS)
    editor.open("a.cpp", MISSPELT)
    (warning,) = await editor.shows("a.cpp", "jit-misspelt")
    assert not await editor.actions("a.cpp", warning.range)


async def test_a_client_without_literals_gets_commands_that_hold_for_one_version(editor):
    applied = []

    @editor.client.feature(types.WORKSPACE_APPLY_EDIT)
    def apply(params):
        applied.append(params.edit)
        return types.ApplyWorkspaceEditResult(applied=True)

    await editor.start({**WITHOUT_LITERALS, "workspace": {"applyEdit": True}})
    editor.open("a.cpp", MISSPELT)
    (warning,) = await editor.shows("a.cpp", "jit-misspelt")
    (command,) = await editor.actions("a.cpp", warning.range, ["quickfix"])
    params = types.ExecuteCommandParams(command.command, command.arguments)
    await editor.client.workspace_execute_command_async(params)
    editor.change("a.cpp", f"\n{MISSPELT}")
    with pytest.raises(JsonRpcException, match="has changed"):
        await editor.client.workspace_execute_command_async(params)
    ((edit,),) = [each.changes[editor.uri("a.cpp")] for each in applied]
    assert (edit.range, edit.new_text) == (warning.range, '"jit"')


async def test_fixes_on_save_are_withheld_if_the_result_is_worse(editor):
    await editor.start()
    editor.open("a.cpp", MISSPELT.replace("1", "5"))
    (warning,) = await editor.shows("a.cpp", "jit-misspelt")
    assert not await editor.actions("a.cpp", warning.range, ["source.fixAll"])
    assert "new error" in (await editor.until(lambda: editor.client.messages))[0].message


async def test_no_fix_is_offered_for_a_header_that_has_changed_since(editor):
    header = editor.root / "a.h"
    header.write_text(MISSPELT)
    await editor.start()
    editor.open("a.cpp", '#include "a.h"\n')
    (warning,) = await editor.shows("a.cpp", "jit-misspelt")
    assert len(await editor.actions("a.cpp", warning.range, ["quickfix"])) == 1
    header.write_text("int other;\n")
    assert not await editor.actions("a.cpp", warning.range, ["quickfix"])


async def test_a_save_keeps_the_manifest_while_a_header_is_missing(editor):
    text = "#include <hot.h>\nHOT int f(int n) { return n; }\n"
    (editor.root / "kernel-lsp.toml").write_text('compile.flags = ["-I."]')
    (editor.root / "hot.h").write_text('#define HOT __attribute__((annotate("jit", 1)))\n')
    await editor.start()
    editor.open("a.cpp", text)
    editor.save("a.cpp", text)
    manifest = editor.root / ".kernel-lsp/manifests/a.cpp.json"
    await editor.until(manifest.exists)
    (editor.root / "hot.h").unlink()
    editor.save("a.cpp", text)
    assert "is kept" in (await editor.until(lambda: editor.client.messages))[0].message
    assert manifest.exists()
