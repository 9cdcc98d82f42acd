"""Two editors on one project share its manifests and its cache."""

import json

from lsprotocol import types

FUNCTION = '__attribute__((annotate("jit", 1))) void f{}(int count) {{}}\n'


def text_with(count):
    return "".join(map(FUNCTION.format, range(count)))


async def test_two_servers_that_save_one_file_keep_its_manifest_whole(editor, second_editor):
    manifest = editor.root / ".kernel-lsp/manifests/a.cpp.json"
    both = editor, second_editor
    (editor.root / "a.cpp").write_text(text_with(100))
    for each in both:
        await each.start()
        each.open("a.cpp")
    for count in range(101, 106):
        (editor.root / "a.cpp").write_text(text_with(count))
        for each in both:
            each.change("a.cpp", text_with(count))
            each.client.text_document_did_save(types.DidSaveTextDocumentParams(each.document("a.cpp")))
        # Each look parses the manifest, so half of one would fail here.
        await editor.until(
            lambda count=count: manifest.exists() and len(json.loads(manifest.read_bytes())["host"]) == count
        )
    for each in both:
        await each.shows("a.cpp")
        assert each.client.messages == []
