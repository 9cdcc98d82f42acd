"""The recipes of docs/ci.md, each in the real tool."""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml
from editor_support import ROOT, tool
from support import write

from kernel_lsp.project.languages import LANGUAGE_OF_SUFFIX

GOOD = '__attribute__((annotate("jit", 1))) int scale(int count) { return 2 * count; }\n'
BAD = GOOD.replace(", 1)", ", 5)")


def recipe(heading):
    section = (ROOT / "docs/ci.md").read_text().partition(f"\n## {heading}\n")[2]
    return re.search(r"```\w+\n(.*?)```", section, re.DOTALL)[1]


def call(*command, cwd, **variables):
    environment = {**os.environ, **{name: str(value) for name, value in variables.items()}}
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True, check=False)
    return done.returncode, done.stdout + done.stderr


@pytest.fixture
def repository(tmp_path):
    subprocess.run(["git", "init", "-q", tmp_path / "project"], check=True)
    return tmp_path / "project"


def committed_copy(folder):
    """pre-commit clones a hook's repository, and would miss the files of this tree that git does not know yet."""
    shutil.copytree(ROOT / "kernel_lsp", folder / "kernel_lsp", ignore=shutil.ignore_patterns("__pycache__"))
    for name in (".pre-commit-hooks.yaml", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, folder)
    for words in ("init -q", "add .", "-c user.name=test -c user.email= commit -q --no-gpg-sign -m hook"):
        subprocess.run(["git", *words.split()], cwd=folder, check=True)
    return folder


def test_pre_commit_installs_and_runs_the_hook(repository, tmp_path):
    write(repository / "my kernel.hip", "__global__ " + BAD.replace("int scale", "void k").replace("return", "(void)"))
    write(repository / "vendor/a.cpp", BAD)
    write(repository / "notes.txt", BAD)
    write(repository / "kernel-lsp.toml", 'exclude = ["vendor/"]\ncompile.sdk = "none"')
    call("git", "add", ".", cwd=repository)
    command = [
        sys.executable,
        "-m",
        "pre_commit",
        "try-repo",
        committed_copy(tmp_path / "hook"),
        "kernel-lsp",
        "--all-files",
    ]
    # Compiling every module that pip installs would take longer than the rest of the test.
    status, said = call(*command, cwd=repository, PRE_COMMIT_HOME=tmp_path / "pre-commit", PIP_COMPILE="false")
    assert (status, "my kernel.hip:1:43: error[jit-index-out-of-range]" in said) == (1, True), said
    assert " in 1 file." in said


def test_the_hook_takes_every_file_that_check_does():
    (hook,) = yaml.safe_load((ROOT / ".pre-commit-hooks.yaml").read_text())
    assert [suffix for suffix in LANGUAGE_OF_SUFFIX if not re.search(hook["files"], f"a{suffix.upper()}")] == []
    assert yaml.safe_load(recipe("pre-commit"))["repos"][0]["hooks"][0]["id"] == hook["id"]


def test_actionlint_accepts_the_workflow_and_knows_the_actions_inputs(repository):
    def lint(workflow):
        write(repository / ".github/workflows/kernels.yml", workflow)
        return call(tool("actionlint"), cwd=repository)

    shutil.copy(ROOT / "action.yml", repository)
    local = recipe("GitHub Actions").replace("OWNER/kernel-lsp@main", "./")
    assert lint(recipe("GitHub Actions")) == lint(local) == (0, "")
    assert 'input "path" is not defined' in lint(local.replace("paths:", "path:"))[1]


def test_the_actions_check_annotates_writes_sarif_and_expands_nothing(repository, tmp_path):
    write(repository / "my src/a.cpp", GOOD.replace(", 1)", ", INDEX)"))
    python = write(tmp_path / "kernel-lsp/bin/python", f'#!/bin/sh\nexec "{sys.executable}" "$@"\n')
    python.chmod(0o755)
    step = yaml.safe_load((ROOT / "action.yml").read_text())["runs"]["steps"][-1]
    inputs = {"paths": "my src\n", "args": "--strict -- -DINDEX=5 '-DX=$(touch ran)'", "sarif-file": "out/a.sarif"}
    variables = {
        name: inputs[value.removeprefix("${{ inputs.").removesuffix(" }}")] for name, value in step["env"].items()
    }
    runner = {"RUNNER_TEMP": tmp_path, "GITHUB_ACTION_PATH": ROOT, "GITHUB_WORKSPACE": repository}
    status, said = call("bash", "-eo", "pipefail", "-c", step["run"], cwd=repository, **variables, **runner)
    assert (status, said.startswith("::error "), "file=my src/a.cpp,line=1" in said) == (1, True, True), said
    assert len(json.loads((repository / "out/a.sarif").read_text())["runs"][0]["results"]) == 1
    assert not (repository / "ran").exists()
    (repository / "out/a.sarif").unlink()
    variables["PATHS"] += "typo"
    assert call("bash", "-c", step["run"], cwd=repository, **variables, **runner)[0] == 2
    assert not (repository / "out/a.sarif").exists()


def test_the_cmake_target_checks_with_the_builds_flags(repository, tmp_path):
    write(repository / "a.c", GOOD.replace(", 1)", ", INDEX)"))
    targets = "add_library(a a.c)\ntarget_compile_definitions(a PRIVATE INDEX=5)\n"
    write(
        repository / "CMakeLists.txt", f"cmake_minimum_required(VERSION 3.20)\nproject(a C)\n{recipe('CMake')}{targets}"
    )
    build, programs = tmp_path / "my build", f"-DCMAKE_PROGRAM_PATH={Path(sys.executable).parent}"
    assert call(tool("cmake"), "-B", build, programs, cwd=repository)[0] == 0
    status, said = call(tool("cmake"), "--build", build, "--target", "check-kernels", cwd=repository)
    assert (status != 0, "a.c:1:32: error[jit-index-out-of-range]" in said) == (True, True), said
