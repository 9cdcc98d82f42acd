"""The built .vsix in real VS Code. `vscode-extension/test/session.mjs` is the user."""

import json
import os
import shlex
import sys
import tempfile

from editor_support import ROOT, drive, make_project, make_server, private_environment, tool
from support import write

EXTENSION = ROOT / "vscode-extension"


def test_a_session_in_vs_code(tmp_path):
    node, vsix = tool("node"), tmp_path / "kernel-lsp.vsix"
    drive([node, EXTENSION / "build.mjs", sys.executable, vsix])
    pictures = os.environ.get("KERNEL_LSP_PICTURES")
    project = make_project(tmp_path / "my kernels")
    # code-server puts a socket there, and the path of one must be short.
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as scratch:
        given = {
            "codeServer": tool("code-server"),
            "browser": tool("chromium"),
            "server": make_server(tmp_path / "bin"),
            "vsix": vsix,
            "project": project,
            "examples": ROOT / "examples",
            "scratch": scratch,
            "failure": tmp_path / "failure.png",
            "pictures": pictures and os.path.abspath(pictures),
        }
        environment = private_environment(tmp_path / "home", os.path.dirname(node))
        # VS Code would take PATH from a login shell, and so find a server that the machine has, as this profile's is.
        write(tmp_path / "home/.profile", f"PATH={shlex.quote(str(tmp_path / 'bin'))}:$PATH\n")
        environment |= {"VSCODE_CLI": "1", "SHELL": "/bin/sh"}
        output = drive([node, EXTENSION / "test/session.mjs", json.dumps(given, default=str)], env=environment)
    assert "the session is complete" in output
