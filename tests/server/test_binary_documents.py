"""The text of a binary file is a document like any other."""

import shutil
from pathlib import Path

import pytest
from lsprotocol import types
from support import write

TESTS = Path(__file__).parents[1]
SAMPLES = {path.name: path for folder in ("decoration/binaries", "mlir/samples") for path in (TESTS / folder).iterdir()}
SUFFIXES = {"llvm": "ll", "spirv": "spvasm", "mlir": "mlir"}


async def start(editor):
    notices = {"status": [], "stale": []}
    for name, seen in notices.items():
        editor.client.feature(f"kernel-lsp/{name}")(lambda params, seen=seen: seen.append(params))
    await editor.start({"experimental": {"kernel-lsp": dict.fromkeys([*notices, "binaryTexts"], True)}})
    return notices


async def text_of(editor, name):
    params = types.ExecuteCommandParams("kernel-lsp.binaryText", [editor.uri(name)])
    return await editor.client.workspace_execute_command_async(params)


async def show(editor, name):
    view = await text_of(editor, name)
    uri = f"{editor.uri(name).replace('file://', 'kernel-lsp-binary:')}.{SUFFIXES[view['language']]}"
    editor.open(uri, view["text"], view["language"])
    return uri, view["text"].splitlines()


@pytest.mark.parametrize(
    ("name", "code", "marked", "hovers"),
    [
        ("lost-in-cast.bc", "decoration-hint-lost", "store", {"store": "no cache option", "@fill": "**checked**"}),
        (
            "big-endian.spv",
            "decoration-unsupported",
            "OpStore",
            {"OpLoad": "LSC_L1C_WT_L3UC", "OpEntry": "**checked**"},
        ),
        (
            "clone-22.mlirbc",
            "debuginfo-shared-subprogram",
            '"copy_clone"',
            {"#di_subprogram": "The definition of a function", '"uses.llvm.func"': "subprogram `copy`"},
        ),
        ("variable-19.mlirbc", "debuginfo-identity-lost", "dbg.", {'"uses.llvm.intr.dbg': "variable `width`"}),
    ],
)
async def test_it_has_squiggles_hovers_and_a_status(editor, name, code, marked, hovers):
    notices = await start(editor)
    shutil.copy(SAMPLES[name], editor.root)
    uri, lines = await show(editor, name)
    (found,) = await editor.shows(uri, code)
    assert marked in lines[found.range.start.line]
    assert "at byte" not in found.message + "".join(lines)
    for word, expected in hovers.items():
        line = next(number for number, each in enumerate(lines) if word in each)
        assert expected in (await editor.hover(uri, line, lines[line].index(word) + 1)).contents.value
    assert notices["status"][-1].state == "idle"
    write(editor.root / "kernel-lsp.toml", f'ignore = ["{code}"]\n')
    await editor.shows(uri)


async def test_each_finding_of_bytecode_stands_on_its_subject(editor, checker):
    await start(editor)
    shutil.copy(SAMPLES["faults-22.mlirbc"], editor.root)
    uri, lines = await show(editor, "faults-22.mlirbc")
    codes = [each.code for each in checker.report(editor.root / "faults-22.mlirbc").findings]
    for found in await editor.shows(uri, *codes):
        subject = found.message.rpartition("`")[0].rpartition("`")[2]
        assert subject in lines[found.range.start.line], found.message


async def test_a_text_that_its_file_has_outgrown_says_so(editor):
    notices = await start(editor)
    shutil.copy(SAMPLES["clone-22.mlirbc"], editor.root / "a.mlirbc")
    uri, _ = await show(editor, "a.mlirbc")
    await editor.shows(uri, "debuginfo-shared-subprogram")
    notices["stale"].clear()
    shutil.copy(SAMPLES["variable-19.mlirbc"], editor.root / "a.mlirbc")
    (note,) = await editor.shows(uri, "not-checked")
    assert "the file has changed" in note.message and notices["stale"]
    editor.change(uri, (await text_of(editor, "a.mlirbc"))["text"])
    await editor.shows(uri, "debuginfo-identity-lost")


async def test_damage_is_an_error_in_each_format(editor):
    notices = await start(editor)
    for name in ("lost-in-cast.bc", "big-endian.spv", "clone-22.mlirbc"):
        write(editor.root / name, SAMPLES[name].read_bytes()[:164])
        uri, lines = await show(editor, name)
        (found,) = await editor.shows(uri, "syntax-error")
        assert found.message in lines[found.range.start.line]
        await editor.until(lambda: notices["status"][-1].state == "not-checked")
