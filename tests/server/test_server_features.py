"""What a user does in an editor, from opening a file to finding its manifest."""

import json
import subprocess
import sys

import pytest
from lsprotocol import types

RANGE = "jit-index-out-of-range"
GOOD = '__attribute__((annotate("jit", 1))) void f(int count) {}\n'
BAD = GOOD.replace("1", "5")
INDEX = GOOD.index("1")
VERSIONED_EDITS = {"workspace": {"workspaceEdit": {"documentChanges": True}}}


async def test_open_edit_hover_fix_and_save(editor):
    await editor.start(VERSIONED_EDITS)
    editor.open("a.cpp", BAD)
    (error,) = await editor.shows("a.cpp", RANGE)
    assert (error.range, error.severity) == (editor.range(0, INDEX, INDEX + 1), types.DiagnosticSeverity.Error)

    editor.change("a.cpp", GOOD.replace("jit", "JIT"))
    (warning,) = await editor.shows("a.cpp", "jit-misspelt")
    (fix,) = await editor.actions("a.cpp", warning.range, only=["quickfix"])
    (fix_all,) = await editor.actions("a.cpp", editor.range(1, 0, 0), only=["source.fixAll"])
    assert fix.is_preferred
    assert fix_all.edit == fix.edit
    (changes,) = fix.edit.document_changes
    assert (changes.text_document.uri, changes.text_document.version) == (editor.uri("a.cpp"), 2)
    for edit in changes.edits:
        editor.change("a.cpp", edit.new_text, edit.range)
    await editor.shows("a.cpp")
    assert "count" in (await editor.hover("a.cpp", 0, INDEX)).contents.value

    editor.save("a.cpp", GOOD)
    manifest = editor.root / ".kernel-lsp/manifests/a.cpp.json"
    await editor.until(manifest.exists)
    assert [entry["symbol"] for entry in json.loads(manifest.read_text())["host"]] == ["_Z1fi"]

    editor.close("a.cpp")
    await editor.until(lambda: editor.published[-1].version is None and not editor.published[-1].diagnostics)


async def test_hints_navigation_symbols_and_completion(editor):
    await editor.start()
    editor.open("a.cpp", GOOD)
    client, document, at = editor.client, editor.document("a.cpp"), types.Position(0, INDEX)
    parameter = editor.range(0, GOOD.index("count"), GOOD.index("count") + 5)

    (hint,) = await client.text_document_inlay_hint_async(types.InlayHintParams(document, editor.range(0, 0, 99)))
    assert (hint.position.character, "count" in hint.label) == (INDEX + 1, True)
    (definition,) = await client.text_document_definition_async(types.DefinitionParams(document, at))
    assert definition == types.Location(document.uri, parameter)
    params = types.ReferenceParams(types.ReferenceContext(False), document, parameter.start)
    assert at in [use.range.start for use in await client.text_document_references_async(params)]
    symbols = await client.text_document_document_symbol_async(types.DocumentSymbolParams(document))
    assert [symbol.name for symbol in symbols] == ["f"]
    assert [found.name for found in await client.workspace_symbol_async(types.WorkspaceSymbolParams("F"))] == ["f"]
    assert not await client.workspace_symbol_async(types.WorkspaceSymbolParams("g"))
    lenses = await client.text_document_code_lens_async(types.CodeLensParams(document))
    assert "Proteus: specializes count" in [lens.command.title for lens in lenses]

    editor.change("a.cpp", "", editor.range(0, INDEX, INDEX + 1))
    items = await client.text_document_completion_async(types.CompletionParams(document, at))
    assert any("count" in item.label for item in items)


async def test_both_readings_of_a_shifted_index_are_offered_and_neither_is_preferred(editor):
    await editor.start()
    editor.open("a.cpp", 'struct S {\n  __attribute__((annotate("jit", 2))) void f(int a, int b) {}\n};\n')
    (warning,) = await editor.shows("a.cpp", "jit-index-shifted")
    fixes = await editor.actions("a.cpp", warning.range, only=["quickfix"])
    assert [(fix.is_preferred, list(fix.edit.changes)) for fix in fixes] == [(False, [editor.uri("a.cpp")])] * 2
    assert not await editor.actions("a.cpp", warning.range, only=["source.fixAll"])


@pytest.mark.parametrize(("encoding", "width"), [("utf-8", 9), ("utf-16", 4), ("utf-32", 3)])
async def test_positions_after_non_ascii_text_and_form_feeds(editor, encoding, width):
    await editor.start({"general": {"positionEncodings": [encoding]}})
    assert editor.capabilities.position_encoding == encoding
    editor.open("a.cpp", f"\f// \u2028\r\n/*é€😀*/{BAD}")
    index = editor.range(1, 4 + width + INDEX, 5 + width + INDEX)
    (error,) = await editor.shows("a.cpp", RANGE)
    assert error.range == index
    editor.change("a.cpp", "1", index)
    await editor.shows("a.cpp")
    assert (await editor.hover("a.cpp", 1, index.start.character)).range == index


async def test_the_editor_and_the_command_line_agree_on_a_file_with_a_byte_order_mark(editor):
    path = editor.root / "a.cpp"
    path.write_bytes(BAD.replace("\n", "\r\n").encode("utf-8-sig"))
    command = [sys.executable, "-m", "kernel_lsp", "check", "--output-format", "json", str(path)]
    (finding,) = json.loads(subprocess.run(command, capture_output=True, check=False).stdout)
    await editor.start()
    editor.open("a.cpp")
    (shown,) = await editor.shows("a.cpp", finding["code"])
    assert shown.message == finding["message"]
    assert shown.range == editor.range(finding["line"] - 1, finding["column"] - 1, finding["end_column"] - 1)


async def test_documents_that_are_no_files_or_in_no_known_language(editor):
    await editor.start()
    editor.open("untitled:Untitled-1", BAD)
    editor.open("notes.txt", BAD, language="plaintext")
    await editor.shows("untitled:Untitled-1", RANGE)
    (note,) = await editor.shows("notes.txt", "not-checked")
    assert "language" in note.message


async def test_a_broken_save_keeps_the_manifest_and_says_so_once(editor):
    await editor.start()
    manifest = editor.root / ".kernel-lsp/manifests/a.cpp.json"
    editor.open("a.cpp", GOOD)
    editor.save("a.cpp", GOOD)
    editor.change("a.cpp", BAD)  # Typing on at once must not affect the manifest of what was saved.
    await editor.until(manifest.exists)
    good = manifest.read_bytes()

    editor.save("a.cpp", BAD)
    await editor.until(lambda: editor.client.messages)
    editor.save("a.cpp", BAD)
    editor.open("b.cpp", GOOD)
    editor.save("b.cpp", GOOD)
    await editor.until(manifest.with_name("b.cpp.json").exists)
    (told,) = editor.client.messages
    assert "last good manifest is kept" in told.message
    assert manifest.read_bytes() == good

    editor.change("a.cpp", "void f(int count) {}\n")
    editor.save("a.cpp", "void f(int count) {}\n")
    await editor.until(lambda: not manifest.exists())
