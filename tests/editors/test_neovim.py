"""The repository as a plugin of real, headless Neovim. The scripts in `neovim/` are the user."""

import json
import shutil
import subprocess
from pathlib import Path

import pytest
from editor_support import HERE, ROOT, drive, make_project, make_server, private_environment, tool
from support import write


def install_plugin(home):
    """As the manual says: the clone in a `pack` folder, and one line of set-up."""
    packages = home / ".local/share/nvim/site/pack/plugins/start"
    packages.mkdir(parents=True)
    (packages / "kernel-lsp").symlink_to(ROOT)
    write(home / ".config/nvim/init.lua", 'vim.lsp.enable("kernel_lsp")\n')


def run_session(nvim, script, project):
    home = project.parent / "home"
    install_plugin(home)
    environment = private_environment(home, make_server(project.parent / "bin").parent)
    environment["LUA_PATH"] = f"{HERE}/neovim/?.lua;;"
    command = [nvim, "--headless", "-S", HERE / "neovim" / script]
    assert "the session is complete" in drive(command, cwd=project, env=environment, stdin=subprocess.DEVNULL)


@pytest.mark.parametrize(("release", "version"), [("oldest", "v0.11."), ("current", "v0.12.")])
def test_a_session_in_neovim(tmp_path, release, version):
    nvim = tool("nvim", release)
    assert version in subprocess.check_output([nvim, "--version"], text=True)
    project = make_project(tmp_path / "my prøject")
    run_session(nvim, "session.lua", project)
    manifest = json.loads((project / ".kernel-lsp/manifests/scale.cpp.json").read_text())
    assert [entry["symbol"] for entry in manifest["host"]] == ["_Z5scalei"]
    assert (project / "module.bc").read_bytes().startswith(b"BC")


def test_beside_clangd_each_finding_and_hover_shows_once(tmp_path):
    tool("clangd")
    run_session(tool("nvim"), "beside_clangd.lua", shutil.copytree(HERE / "beside_clangd", tmp_path / "project"))


def test_without_a_server_on_path_the_plugin_uses_its_own(tmp_path):
    install_plugin(tmp_path / "home")
    command = [tool("nvim"), "--headless", "+lua io.write(vim.lsp.config.kernel_lsp.cmd[1])", "+quit"]
    program = drive(command, env=private_environment(tmp_path / "home"), stdin=subprocess.DEVNULL)
    assert Path(program).samefile(ROOT / "scripts/run")
