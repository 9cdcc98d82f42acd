"""The status says what holds now."""

import pytest

KERNEL = "kernel void fill(global int *out) { out[get_global_id(0)] = 0; }\n"


async def start(editor):
    statuses = []
    editor.client.feature("kernel-lsp/status")(lambda params: statuses.append(params))
    await editor.start({"experimental": {"kernel-lsp": {"status": True}}})
    return statuses


@pytest.mark.parametrize(("broken", "words"), [("select = = 1", "not used"), ("[compile]\nflagz = []", "unknown key")])
async def test_broken_settings_show_for_as_long_as_they_last(editor, broken, words):
    def on_the_file():
        return next((each.diagnostics for each in reversed(editor.published) if each.uri.endswith(".toml")), None)

    statuses = await start(editor)
    editor.open("k.cl", KERNEL, "opencl")
    for _ in range(2):
        (editor.root / "kernel-lsp.toml").write_text(f"# Ours.\n{broken}\n")
        editor.save("k.cl", KERNEL)
        (found,) = await editor.until(on_the_file)
        assert words in found.message and found.range.start.line == 1 + broken.count("\n")
        await editor.until(lambda: statuses[-1].state == "not-checked" and words in statuses[-1].message)
        (editor.root / "kernel-lsp.toml").unlink()
        editor.save("k.cl", KERNEL)
        await editor.until(lambda: not on_the_file() and statuses[-1].state == "idle")


async def test_a_syntax_error_is_the_reason(editor):
    statuses = await start(editor)
    editor.open("k.cl", KERNEL.replace("0;", "0"), "opencl")
    await editor.until(lambda: statuses and statuses[-1].state == "not-checked")
    assert "does not compile" in statuses[-1].message and "expected ';'" in statuses[-1].message
