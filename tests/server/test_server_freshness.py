"""What is shown follows the text, its headers and the settings, whatever the workers are doing."""

import asyncio
import json

from lsprotocol import types

RANGE = "jit-index-out-of-range"
GOOD = '__attribute__((annotate("jit", 1))) void f(int count) {}\n'
BAD = GOOD.replace("1", "5")
INDEX = GOOD.index("1")
READER = '#include "index.h"\n' + GOOD.replace("1", "INDEX")
PULL = {"textDocument": {"diagnostic": {}}, "workspace": {"diagnostics": {"refreshSupport": True}}}


async def test_during_a_compile_hovers_answer_progress_shows_and_old_text_gets_no_result(editor):
    await editor.start({"window": {"workDoneProgress": True}})
    editor.open("a.cpp", GOOD)
    before = await editor.hover("a.cpp", 0, INDEX)
    await editor.shows("a.cpp")
    editor.published.clear()
    reports = editor.client.progress_reports
    earlier = set(reports)
    with editor.stalled():
        editor.change("a.cpp", BAD)
        editor.change("a.cpp", "// new\n" + GOOD)
        during = await editor.hover("a.cpp", 1, INDEX)
        assert during.range == editor.range(1, INDEX, INDEX + 1)
        assert "count" in before.contents.value
        assert "count" in during.contents.value
        await editor.until(lambda: any(steps for token, steps in reports.items() if token not in earlier))
    await editor.shows("a.cpp")
    assert {params.version for params in editor.published} == {3}
    await editor.until(lambda: all(steps and steps[-1].kind == "end" for steps in reports.values()))


async def test_a_hover_on_changed_text_waits_for_its_report(editor):
    await editor.start()
    editor.open("a.cpp", GOOD)
    await editor.shows("a.cpp")
    with editor.stalled():
        editor.change("a.cpp", GOOD.replace("count", "tiles"))
        hover = asyncio.ensure_future(editor.hover("a.cpp", 0, INDEX))
        await asyncio.sleep(0)
        await editor.catch_up()
        assert not hover.done()
    assert "tiles" in (await hover).contents.value


async def test_a_killed_worker_costs_nothing(editor):
    await editor.start()
    editor.open("a.cpp", GOOD)
    await editor.shows("a.cpp")
    with editor.stalled() as (worker,):
        editor.change("a.cpp", BAD)
        await editor.catch_up()
        worker.kill()
    await editor.shows("a.cpp", RANGE)


async def test_ir_work_is_killed_to_cancel_it(editor):
    await editor.start()
    (source_worker,) = editor.process.children()
    editor.open("a.ll", "define void @f() {\n  ret void\n}\n", language="llvm")
    await editor.shows("a.ll")
    with editor.stalled() as workers:
        (ir_worker,) = set(workers) - {source_worker}
        # An edit that is replaced before it has reached the worker kills nothing.
        async with asyncio.timeout(60):
            while ir_worker.is_running():
                editor.change("a.ll", "define void @g() {\n  ret void\n}\n")
                await asyncio.sleep(0.1)
        editor.change("a.ll", "define i32 @g() {\n  ret i32 %absent\n}\n")
        await editor.shows("a.ll", "syntax-error")
    assert source_worker in editor.process.children()


async def test_a_header_is_followed_in_the_editor_and_on_disk(editor):
    await editor.start()
    editor.open("a.cpp", READER)
    await editor.shows("a.cpp", "not-checked")
    (editor.root / "index.h").write_text("#define INDEX 1\n")
    await editor.shows("a.cpp")

    editor.open("index.h")
    editor.change("index.h", "#define INDEX 5\n")
    await editor.shows("a.cpp", RANGE)
    editor.save("a.cpp", READER)  # The manifest goes by the header on disk.
    manifest = editor.root / ".kernel-lsp/manifests/a.cpp.json"
    await editor.until(manifest.exists)
    assert len(json.loads(manifest.read_text())["host"]) == 1

    editor.close("index.h")
    await editor.shows("a.cpp")
    (editor.root / "index.h").write_text("#define INDEX 7\n")
    await editor.shows("a.cpp", RANGE)


async def test_a_finding_in_a_header_is_shown_at_the_include(editor):
    (editor.root / "kernel.h").write_text(BAD)
    await editor.start()
    editor.open("a.cpp", '\n#include "kernel.h"\n')
    (error,) = await editor.shows("a.cpp", RANGE)
    assert error.range.start.line == 1
    real_place = types.Location(editor.uri("kernel.h"), editor.range(0, INDEX, INDEX + 1))
    assert error.related_information[0].location == real_place


async def test_a_client_that_pulls_is_told_to_pull_again_and_gets_no_push(editor):
    async def pull():
        params = types.DocumentDiagnosticParams(editor.document("a.cpp"))
        return [found.code for found in (await editor.client.text_document_diagnostic_async(params)).items]

    await editor.start(PULL)
    assert editor.capabilities.diagnostic_provider.inter_file_dependencies
    editor.open("index.h", "#define INDEX 1\n")
    editor.open("a.cpp", READER)
    assert await pull() == []
    editor.change("index.h", "#define INDEX 5\n")
    await editor.until(lambda: editor.client.diagnostic_refresh_count)
    assert await pull() == [RANGE]
    assert not editor.published


async def test_a_client_that_cannot_be_told_to_pull_again_gets_pushes(editor):
    await editor.start({"textDocument": {"diagnostic": {}}})
    assert editor.capabilities.diagnostic_provider is None
    editor.open("a.cpp", BAD)
    await editor.shows("a.cpp", RANGE)


async def test_each_folder_has_its_own_editor_settings_and_they_change_without_a_restart(editor):
    folders = [editor.root / "one", editor.root / "two"]
    for folder, settings in zip(folders, [{"ignore": [RANGE]}, {"trace": {"server": "off"}}], strict=True):
        folder.mkdir()
        editor.client.set_configuration(settings, section="kernel-lsp", scope_uri=folder.as_uri())
    await editor.start({"workspace": {"configuration": True}}, {"severity": {RANGE: "info"}}, folders)
    editor.open("one/a.cpp", BAD)
    editor.open("two/a.cpp", BAD)
    await editor.shows("one/a.cpp")
    (finding,) = await editor.shows("two/a.cpp", RANGE)
    assert finding.severity == types.DiagnosticSeverity.Information

    editor.client.set_configuration({"ignore": []}, section="kernel-lsp", scope_uri=folders[0].as_uri())
    editor.client.workspace_did_change_configuration(types.DidChangeConfigurationParams(None))
    await editor.shows("one/a.cpp", RANGE)
    assert not editor.client.messages


async def test_a_settings_file_is_watched_and_its_mistakes_are_told_once(editor):
    await editor.start({"workspace": {"didChangeWatchedFiles": {"dynamicRegistration": True}}})
    editor.open("a.cpp", BAD)
    await editor.shows("a.cpp", RANGE)
    assert [watch.method for watch in editor.registrations] == [types.WORKSPACE_DID_CHANGE_WATCHED_FILES]

    (editor.root / "kernel-lsp.toml").write_text('ignore = ["jit"]\nselct = []\n[manifest]\non-save = false\n')
    event = types.FileEvent(editor.uri("kernel-lsp.toml"), types.FileChangeType.Created)
    editor.client.workspace_did_change_watched_files(types.DidChangeWatchedFilesParams([event]))
    await editor.shows("a.cpp")
    editor.change("a.cpp", GOOD)
    editor.save("a.cpp", GOOD)
    await editor.shows("a.cpp")
    await editor.actions("a.cpp", editor.range(0, 0, 0))  # The worker has then done all that it was given.
    (told,) = editor.client.messages
    assert "selct" in told.message
    assert not (editor.root / ".kernel-lsp").exists()
