"""What programs and files that were made for a release rely on. The files in `released/` were written by f1f2252."""

import dataclasses
import json
import re
import shutil
from pathlib import Path

import pytest
from support import write

from kernel_lsp.areas.registry import all_rules
from kernel_lsp.cli.main import main
from kernel_lsp.project.settings import Settings
from kernel_lsp.server.commands import COMMANDS

RELEASED = Path(__file__).parent / "released"
ROOT = RELEASED.parents[2]
INTERFACE = json.loads((RELEASED / "interface.json").read_text())


@pytest.fixture
def project(run):
    shutil.copytree(RELEASED, ".", dirs_exist_ok=True)
    shutil.copy(ROOT / "tests/decoration/binaries/lost-in-cast.bc", ".")


def keys_of(value, prefix=""):
    if isinstance(value, dict):
        return {key for name, each in value.items() for key in (prefix + name, *keys_of(each, f"{prefix}{name}."))}
    return {key for each in value for key in keys_of(each, prefix)} if isinstance(value, list) else set()


@pytest.mark.parametrize(("command", "flags"), INTERFACE["flags"].items())
def test_flags(capsys, command, flags):
    with pytest.raises(SystemExit):
        main([command, "--help"])
    assert set(flags) <= set(re.findall(r"--?[\w-]+", capsys.readouterr().out))


def test_settings_rules_and_lsp_commands():
    settings = {field.metadata["setting"].key for field in dataclasses.fields(Settings) if field.metadata}
    assert set(INTERFACE["settings"]) <= settings
    assert set(INTERFACE["rules"]) <= all_rules().keys()
    assert set(INTERFACE["commands"]) <= COMMANDS.keys()


@pytest.mark.parametrize(("name", "keys"), INTERFACE["keys"].items())
def test_json_keys(run, name, keys):
    result = run("inspect", "--output-format", "json", "--config", "compile.sdk=none", ROOT / name)
    assert set(keys) <= keys_of(json.loads(result.out))


def test_its_settings_manifest_and_baseline_open(run, project):
    assert run("manifest", "--check", "scale.cpp").status == 0
    result = run("check", "--strict", "--baseline", "baseline.json")
    assert (result.status, result.out) == (0, "")
    assert "3 findings are in the baseline" in result.err


def test_a_baseline_accepts_what_got_milder_or_was_reworded_in_a_binary(run, project):
    path = Path("baseline.json")
    write(path, path.read_text().replace("this store gets", "older words"))
    milder = ("--config", "severity.workitem-barrier-divergent=warning")
    result = run("check", "--strict", "--baseline", path, *milder)
    assert (result.status, result.out) == (0, "")
    assert "gone" not in result.err
    run("check", "--baseline", path, "--update-baseline", *milder)
    assert [each["severity"] for each in json.loads(path.read_text())["findings"]] == ["warning"] * 3
    assert run("check", "--baseline", path).status == 1
