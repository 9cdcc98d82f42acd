"""Settings: where they come from, how they combine, and what a mistake costs."""

import codecs
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernel_lsp.model.errors import UserError
from kernel_lsp.project.loader import LARGEST_SOURCE, Project
from kernel_lsp.project.settings import SETTINGS


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_a_settings_file_in_utf_16_that_is_cut_short_is_reported(tmp_path):
    (tmp_path / "kernel-lsp.toml").write_bytes("[compile]\n".encode("utf-16")[:-1])
    assert "not valid UTF-16" in str(Project().problems(str(tmp_path / "a.cpp")))


def settings_of(path, **arguments):
    return Project(**arguments).snapshot(path, b"").settings


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(),
        lambda text: b"# caf\xe9\n" + text.encode(),
        lambda text: text.encode("utf-16"),
        lambda text: codecs.BOM_UTF16_BE + text.encode("utf-16-be"),
    ],
)
def test_a_settings_file_is_found_upward_however_it_was_saved(tmp_path, saved):
    (tmp_path / "kernel-lsp.toml").write_bytes(saved('[compile]\nflags = ["-Iinc"]\nprepend = ["first.h"]\n'))
    project = Project()
    snapshot = project.snapshot("src/deep/a.cpp", b"")
    assert snapshot.command.flags == (f"-I{tmp_path}/inc", "-include", f"{tmp_path}/first.h")
    assert snapshot.root == str(tmp_path)
    assert project.problems(snapshot.path) == []


def test_pyproject_counts_only_with_our_table(tmp_path):
    (tmp_path / "pyproject.toml").write_text('[tool.kernel-lsp]\nignore = ["jit"]\n')
    (tmp_path / "sub").mkdir()
    (tmp_path / "sub/pyproject.toml").write_text('[project\ndependencies = ["kernel-lsp"]')
    assert settings_of("sub/a.cpp").ignore == ("jit",)
    assert Project().problems("sub/a.cpp") == []


def test_later_sources_win_and_tables_add_up(tmp_path):
    (tmp_path / "kernel-lsp.toml").write_text(
        'ignore = ["a"]\nseverity = {a = "info", b = "info"}\n'
        '[[overrides]]\nfiles = ["gpu/**"]\nignore = ["b"]\nseverity.b = "error"\nmanifest.on-save = false\n'
    )
    assert settings_of("a.cpp").ignore == ("a",)
    gpu = settings_of("gpu/x/a.cpp", overrides={"manifest": {"on-save": True}, "severity.c": "warning", "select": None})
    assert (gpu.ignore, gpu.manifest_on_save, gpu.select) == (("b",), True, None)
    assert dict(gpu.severity) == {"a": "info", "b": "error", "c": "warning"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("compile.flgs = []", "unknown key `compile.flgs`; did you mean `compile.flags`?"),
        ("flags = []", "did you mean `compile.flags`?"),
        ("manifest.on_save = true", "did you mean `manifest.on-save`?"),
        ('manifest.on-save = "no"', "`manifest.on-save` must be true or false, not 'no'"),
        ("compile = 3", "`compile` must be a table"),
        ("compile.flags = [1]", "`compile.flags` must be a string"),
        ('compile.target = "@file"', "`compile.target` must be a triple"),
        ('severity.jit = "fatal"', '`severity.jit` must be one of "error", "warning", "info"'),
        ('select = ["jti"]', "`select` names `jti`, which is no rule or area; did you mean `jit`?"),
        ('exclude = ["!"]', "`exclude` has a pattern that is not valid"),
        ("[[overrides]]\nignore = []", "override 1 has no `files`"),
        ("[overrides]\nfiles = []", "write `[[overrides]]`"),
    ],
)
def test_a_mistake_costs_only_its_own_key(tmp_path, text, message):
    (tmp_path / "kernel-lsp.toml").write_text(f'ignore = ["jit"]\n{text}\n')
    project = Project(rule_names=lambda: ["jit"])
    (problem,) = project.problems("a.cpp")
    assert problem.startswith(f"{tmp_path}/kernel-lsp.toml: ")
    assert message in problem
    assert project.snapshot("a.cpp", b"").settings == settings_of("/a.cpp", overrides={"ignore": ["jit"]})


@pytest.mark.parametrize(
    ("text", "cause"), [("x = 1\nselect = [,]", "line 2"), ("x = " + "[" * 5000, "nested")], ids=["syntax", "depth"]
)
def test_a_file_that_is_not_toml_is_one_problem(tmp_path, text, cause):
    (tmp_path / "kernel-lsp.toml").write_text(text)
    (problem,) = Project().problems("a.cpp")
    assert "these settings are not used" in problem
    assert cause in problem


def test_rule_names_are_asked_for_only_when_settings_name_rules():
    assert Project(overrides={"compile.sdk": "none"}, rule_names=lambda: pytest.fail("asked")).problems("a.cpp") == []


KEYS = st.sampled_from([*SETTINGS, "compile", "flags", "overrides", "files", "severity.jit", "languages.*.x"])
VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.text("ab*[]!\\/@~-\0 ", max_size=6),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(KEYS, inner, max_size=3),
    max_leaves=6,
)


@settings(derandomize=True, deadline=None, database=None, max_examples=150)
@given(st.dictionaries(KEYS, VALUES, max_size=3))
def test_any_editor_settings_give_a_snapshot(overrides):
    project = Project(overrides=overrides, rule_names=lambda: ["jit"])
    assert project.snapshot("a.cpp", b"x").data == b"x"
    assert all(isinstance(problem, str) for problem in project.problems("a.cpp"))


def test_exclude_is_read_like_gitignore(tmp_path):
    (tmp_path / "kernel-lsp.toml").write_text('exclude = ["vendor", "./top.cpp", "*.gen.cu", "!keep.gen.cu"]')
    names = ["vendor/x/a.cpp", "top.cpp", "src/top.cpp", "src/a.gen.cu", "keep.gen.cu"]
    assert [name for name in names if Project().is_excluded(name)] == ["vendor/x/a.cpp", "top.cpp", "src/a.gen.cu"]


def test_the_root_is_the_settings_folder_then_git_then_the_workspace(tmp_path):
    (tmp_path / "one/repo/part").mkdir(parents=True)
    project = Project(folders=[str(tmp_path / "two"), str(tmp_path / "one")])
    for mark, root in [
        (None, "one"),
        ("one/repo/.git", "one/repo"),
        ("one/repo/part/kernel-lsp.toml", "one/repo/part"),
    ]:
        if mark:
            (tmp_path / mark).touch()
        assert project.refresh() is bool(mark)
        assert project.snapshot("one/repo/part/a.cpp", b"").root == str(tmp_path / root)


def test_refresh_sees_a_new_database_and_not_a_new_source(tmp_path):
    project = Project()
    assert project.snapshot("a.cpp", b"").command.flags == ()
    (tmp_path / "b.cpp").touch()
    assert not project.refresh()
    (tmp_path / "build-debug").mkdir()
    (tmp_path / "build-debug/compile_commands.json").write_text('[{"file": "../a.cpp", "command": "c++ -DNEW"}]')
    assert project.refresh()
    assert project.snapshot("a.cpp", b"").command.flags == ("-DNEW",)


def test_files_that_cannot_be_checked_are_refused_by_name(tmp_path):
    (tmp_path / "notes.txt").touch()
    os.mkfifo(tmp_path / "pipe.cpp")
    with (tmp_path / "huge.cpp").open("wb") as file:
        file.truncate(LARGEST_SOURCE + 1)
    causes = {
        "notes.txt": "language",
        "pipe.cpp": "not a regular file",
        "huge.cpp": "64 MB",
        "gone.cpp": "No such file",
    }
    for name, cause in causes.items():
        with pytest.raises(UserError, match=f"^{name}: .*{cause}"):
            Project().snapshot(name)
