"""Seeded edits, saves, renames, closes, kills and hangs, after which the diagnostics must equal a fresh `check`.

`SOAK_STEPS=5000` is the long form.
"""

import asyncio
import json
import os
import random
import subprocess
import sys
from contextlib import suppress

import psutil

STEPS = int(os.environ.get("SOAK_STEPS", "150"))
NAMES = ["a.cpp", "b.cpp", "index.h"]


def text_for(name, chance):
    if name == "index.h":
        return f"#define INDEX {chance.choice([1, 2, 5])}\n"
    key, index = chance.choice(["jit", "jit", "JIT"]), chance.choice(["1", "7", "INDEX", "INDEX", "INDEX,"])
    return f'#include "index.h"\n__attribute__((annotate("{key}", {index}))) void f(int a, int b) {{}}\n'


async def test_the_server_agrees_with_a_fresh_check_after_a_rough_session(editor, monkeypatch):
    # A worker that hangs is ended by the time limit.
    monkeypatch.setenv("KERNEL_LSP_TIME_LIMIT", "8")
    chance = random.Random(1)
    sizes = []
    await editor.start()
    texts = {name: text_for(name, chance) for name in NAMES}
    for name, text in texts.items():
        editor.open(name, text)
    for step in range(STEPS):
        name = chance.choice(NAMES)
        (action,) = chance.choices(["edit", "save", "reopen", "rename", "kill"], [30, 5, 3, 2, 1])
        if step % 500 == 100:
            action = "hang"
        if step % (STEPS // 10) == 0:
            sizes.append(editor.process.memory_info().rss)
        if action == "edit":
            texts[name] = text_for(name, chance)
            editor.change(name, texts[name])
        elif action == "save":
            editor.save(name, texts[name])
        elif action == "reopen":
            editor.close(name)
            editor.open(name, texts[name])
        elif action == "rename":
            editor.close(name)
            os.replace(editor.root / name, editor.root / f"old-{name}")
            editor.open(f"old-{name}")
            await asyncio.sleep(chance.choice([0, 0.02]))
            editor.close(f"old-{name}")
            editor.open(name, texts[name])
        else:
            for worker in editor.process.children():
                with suppress(psutil.NoSuchProcess):
                    worker.suspend() if action == "hang" else worker.kill()
        await asyncio.sleep(chance.choice([0, 0, 0.005, 0.05]))

    assert max(sizes[5:]) < 1.2 * max(sizes[:5])
    print("The server's megabytes:", [size >> 20 for size in sizes])
    for worker in editor.process.children():
        with suppress(psutil.NoSuchProcess):
            worker.resume()
    # Two kills may have hit one job, which rightly costs it its report until the next edit.
    for name, text in texts.items():
        (editor.root / name).write_text(text)
        editor.change(name, text)
    command = [sys.executable, "-m", "kernel_lsp", "check", "--no-cache", "--output-format", "json", *NAMES[:2]]
    checked = await asyncio.to_thread(subprocess.run, command, capture_output=True, cwd=editor.root)
    findings = json.loads(checked.stdout)
    assert any(finding["code"].startswith("jit-") for finding in findings)
    for name in NAMES[:2]:
        expected = [finding for finding in findings if finding["path"] == name]
        shown = await editor.shows(name, *(finding["code"] for finding in expected))
        assert [found.message for found in shown] == [finding["message"] for finding in expected]
