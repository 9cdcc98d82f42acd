"""A fix that adds a setting to a project with no settings file."""


async def test_the_file_is_created_first(editor):
    await editor.start({"workspace": {"workspaceEdit": {"documentChanges": True, "resourceOperations": ["create"]}}})
    editor.open("a.cl", "kernel void fill(global int *out) { out[0] = TILE_WIDTH; }\n", "opencl")
    (note,) = await editor.shows("a.cl", "not-checked")
    (action,) = await editor.actions("a.cl", note.range, ["quickfix"])
    creation, change = action.edit.document_changes
    assert creation.uri == change.text_document.uri == editor.uri("kernel-lsp.toml")
    assert "-DTILE_WIDTH" in change.edits[0].new_text
