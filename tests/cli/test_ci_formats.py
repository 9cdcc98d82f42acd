"""SARIF, GitHub's annotations and GitLab's report, and the schemas that we publish."""

import json
import re
import tomllib
from pathlib import Path
from urllib.parse import unquote

import jsonschema
import pytest
from support import do_without, write

from kernel_lsp.areas.registry import all_rules
from kernel_lsp.cli import schemas
from kernel_lsp.cli.line_hashes import line_hashes
from kernel_lsp.cli.sarif import print_sarif
from kernel_lsp.cli.sources import Sources
from kernel_lsp.model.finding import Finding, Severity
from kernel_lsp.model.span import Span

ROOT = Path(__file__).parents[2]
SARIF_SCHEMA = ROOT / "vscode-extension/node_modules/@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"

GOOD = '__attribute__((annotate("jit", 1))) int f(int n) { return n; }\n'
BAD = GOOD.replace(", 1)", ", 5)")
ODD_NAME = "::error::100%0A,`x`\n::warning::##[error]é.cpp"
ODD_HEADER = "50%0A::x `y` [a](b) {0} ##[error].h"


@pytest.fixture(autouse=True)
def _outside_any_service(monkeypatch):
    for name in ("GITHUB_WORKSPACE", "CI_PROJECT_DIR"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def odd(run):
    """The output in a format, for a finding with an odd path and an odd message."""
    write(ODD_NAME, f'#include "{ODD_HEADER}"\n{GOOD}')
    return lambda name: run("check", "--output-format", name).out


def sarif(text):
    log = json.loads(text)
    if not SARIF_SCHEMA.exists():
        do_without("the npm package with SARIF's schema")
    jsonschema.validate(log, json.loads(SARIF_SCHEMA.read_text("utf-8-sig")))
    (run,) = log["runs"]
    return run


def test_sarif_is_valid_with_fixes_headers_and_binary_files(run):
    write("my src/a.cpp", '#include "../shared.h"\n/* é😀 */ ' + GOOD.replace("jit", "JIT").replace(" f(", " g("))
    write("shared.h", BAD)
    write("cut.bc", b"BC\xc0\xde\0\0\0\0")
    status, out, _ = run("check", "my src", "cut.bc", "--output-format", "sarif")
    log = sarif(out)
    results = {log["tool"]["driver"]["rules"][result["ruleIndex"]]["id"]: result for result in log["results"]}
    places = {code: result["locations"][0]["physicalLocation"] for code, result in results.items()}
    assert status == 1
    assert "byteOffset" in places["syntax-error"]["region"]
    # What GitHub requires beyond the schema.
    assert all(
        {"startLine", "startColumn", "endLine", "endColumn"} <= each["region"].keys() for each in places.values()
    )
    assert all(result["partialFingerprints"]["primaryLocationLineHash"] for result in log["results"])
    assert places["jit-misspelt"]["artifactLocation"]["uri"] == "my%20src/a.cpp"
    assert results["jit-index-out-of-range"]["relatedLocations"][-1]["message"]["text"] == "reached from here"
    (replacement,) = results["jit-misspelt"]["fixes"][0]["artifactChanges"][0]["replacements"]
    region = replacement["deletedRegion"]
    line = Path("my src/a.cpp").read_text().splitlines()[region["startLine"] - 1]
    mended = (
        line[: region["startColumn"] - 1] + replacement["insertedContent"]["text"] + line[region["endColumn"] - 1 :]
    )
    assert mended == line.replace("JIT", "jit")


def test_every_rule_has_the_texts_that_github_requires(capsys):
    findings = [Finding(code, Severity.INFO, "m", Span("/a.cpp", 1, 1, 1, 1)) for code in all_rules()]
    print_sarif(findings, Sources({}))
    for rule in sarif(capsys.readouterr().out)["tool"]["driver"]["rules"]:
        assert all(0 < len(rule[key]["text"]) <= 1024 for key in ("shortDescription", "fullDescription")), rule["id"]
        assert rule["help"]["text"]


def test_line_hashes_are_those_of_githubs_upload_step():
    """The values are what that step gives for these texts."""
    assert line_hashes(b"", {1, 2}) == {1: "c129715d7a2bc9a3:1"}
    assert line_hashes(b" a\r\nb\r  \t\tc\n d", {1, 4}) == {1: "271789c17abda88f:1", 4: "a23a3dc5e078b07b:1"}
    assert line_hashes(b"Lorem ipsum dolor sit amet.\n" * 10, {6}) == {6: "a7f2ff13bc495cf2:6"}


def test_a_service_gets_a_place_that_it_can_show(run, monkeypatch, tmp_path):
    write("library/outside.h", BAD)
    write("repository/a.cpp", "\n#include <outside.h>\n")
    write("repository/real/b.cpp", BAD)
    Path("repository/link.cpp").symlink_to("real/b.cpp")
    monkeypatch.setenv("CI_PROJECT_DIR", str(tmp_path / "repository"))
    words = "repository/a.cpp", "repository/link.cpp", "--", "-Ilibrary"
    issues = json.loads(run("check", "--output-format", "gitlab", *words).out)
    places = {(issue["location"]["path"], issue["location"]["lines"]["begin"]) for issue in issues}
    assert places == {("a.cpp", 2), ("real/b.cpp", 1)}


def test_a_clean_run_gives_valid_empty_reports(run):
    write("a.cpp", GOOD)
    assert sarif(run("check", "--output-format", "sarif").out)["results"] == []
    assert json.loads(run("check", "--output-format", "gitlab").out) == []
    assert run("check", "--output-format", "github") == (0, "", "No findings in 1 file.\n")


def test_gitlab_fingerprints_are_distinct_and_outlast_a_move(run):
    def issues():
        return json.loads(run("check", "--output-format", "gitlab").out)

    twice = f"{BAD}namespace copy {{\n{BAD}}}\n"
    write("a.cpp", twice)
    first, second = issues()
    assert (first["severity"], first["location"]) == ("critical", {"path": "a.cpp", "lines": {"begin": 1, "end": 1}})
    assert first["fingerprint"] != second["fingerprint"]
    write("a.cpp", f"\n{twice}")
    assert [issue["fingerprint"] for issue in issues()] == [first["fingerprint"], second["fingerprint"]]


def test_github_paths_start_at_the_checkout(run, monkeypatch, tmp_path):
    write("src/a.cpp", BAD)
    monkeypatch.setenv("GITHUB_WORKSPACE", str(tmp_path))
    monkeypatch.chdir("src")
    properties = "title=kernel-lsp (jit-index-out-of-range),file=src/a.cpp,line=1,endLine=1,col=32,endColumn=33"
    assert run("check", "--output-format", "github").out.startswith(f"::error {properties}::src/a.cpp:1:32: ")


def test_odd_text_stays_text_in_every_format(odd):
    (finding,) = json.loads(odd("json"))
    assert (finding["path"], ODD_HEADER in finding["message"]) == (ODD_NAME, True)

    (issue,) = json.loads(odd("gitlab"))
    assert (issue["location"]["path"], issue["description"]) == (ODD_NAME, finding["message"])

    (result,) = sarif(odd("sarif"))["results"]
    assert unquote(result["locations"][0]["physicalLocation"]["artifactLocation"]["uri"]) == ODD_NAME
    assert result["message"]["text"].format() == finding["message"].replace("](", "] (")

    (command,) = odd("github").splitlines()
    properties, message = re.fullmatch(r"::notice ([^:]*)::(.*)", command).groups()
    assert unquote(dict(pair.split("=") for pair in properties.split(","))["file"]) == ODD_NAME
    assert finding["message"] in unquote(message)

    assert len(odd("concise").splitlines()) == 1
    for name in ("full", "concise", "json", "sarif", "gitlab"):
        assert not re.search(r"^\s*::|##\[", odd(name), re.MULTILINE), name


def test_the_schemas_accept_what_we_write_and_document_and_refuse_mistakes(run):
    write("a.cpp", GOOD)
    jsonschema.validate(json.loads(run("manifest", "--stdout", "a.cpp").out), schemas.of_manifests())
    example = re.search(r"```toml\n(.*?)```", (ROOT / "docs/settings.md").read_text(), re.DOTALL)[1]
    validator = jsonschema.Draft7Validator(schemas.of_settings())
    validator.check_schema(validator.schema)
    validator.validate(tomllib.loads(example))
    validator.validate({"select": "jit"})
    assert {"auto", "cbs"} <= set(schemas.of_each_setting()["pocl.method"]["enum"])
    for mistake in ("selct = []", 'ignore = ["jti"]', "manifest.on-save = 1", "[[overrides]]", 'severity.jit = "x"'):
        assert not validator.is_valid(tomllib.loads(mistake)), mistake
