"""Each file in a folder of `fixtures/` marks what it expects in comments, under the line that it is about.

    int f(int n);
    //  ^ error: jit-undefined: part of the message    a finding starts here; several carets give its extent too
    //<- info: not-checked                             a finding starts somewhere on the line
    //  ^ hover: part of the text
    //  ^ hint: the label                              an inlay hint stands before this column
    //  ^ fix: part of the title => part of the fixed text
    // flags: -DTILE=4
    // config: pocl.version = "6.0"

Findings that are not marked fail the test. Files in subfolders are only there to be included.
"""

import re
import shlex
import tomllib
from pathlib import Path

import pytest

from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText
from kernel_lsp.project.sdk import find_sdks

FIXTURES = Path(__file__).parent / "fixtures"
MARK = re.compile(r"\s*(?://|;)\s*(\^+|<-) (error|warning|info|hover|hint|fix): (.*)")
OPTION = re.compile(r"^(?://|;) (flags|config): (.*)", re.MULTILINE)


def marks(source):
    line = 0
    for number in range(1, source.line_count + 1):
        if mark := MARK.fullmatch(source.line(number)):
            columns = (0, 0) if mark[1] == "<-" else (mark.start(1) + 1, mark.end(1) + 1)
            yield Span(source.path, line, columns[0], line, columns[1]), mark[2], mark[3]
        else:
            line = number


def options(text):
    found = OPTION.findall(text)
    flags = [flag for kind, value in found if kind == "flags" for flag in shlex.split(value)]
    config = tomllib.loads("\n".join(value for kind, value in found if kind == "config"))
    return {"flags": flags, "config": config}


def stands_at(finding, mark):
    span = finding.anchor or finding.span
    if mark.end_column - mark.column > 1:
        return span == mark
    return span.line == mark.line and mark.column in (0, span.column)


@pytest.mark.parametrize(
    "path", sorted(filter(Path.is_file, FIXTURES.glob("*/*"))), ids=lambda path: f"{path.parent.name}/{path.name}"
)
def test_fixture(path, checker, monkeypatch, sdk="none"):
    monkeypatch.chdir(path.parent)
    source = SourceText(str(path), path.read_bytes())
    given = options(source.text)
    report = checker.report(path, flags=given["flags"], config={"compile.sdk": sdk, **given["config"]})
    unmarked = list(report.findings)
    for mark, kind, expected in marks(source):
        where = f"{path.name}:{mark.line}:{mark.column}"
        cursor = Span.at(mark.path, mark.start)
        if kind == "hover":
            shown = [hover.markdown for table in report.tables if (hover := table.hover(cursor))]
            assert expected in "\n".join(shown), where
        elif kind == "hint":
            hints = [hint for table in report.tables for hint in table.inlay_hints(source.span_of_line(mark.line))]
            assert (mark.start, expected) in [(hint.position, hint.label.strip()) for hint in hints], where
        elif kind == "fix":
            title, _, result = expected.partition(" => ")
            offered = [fix for finding in report.findings if stands_at(finding, mark) for fix in finding.fixes]
            fixed = [source.edited(fix.edits).decode() for fix in offered if title in fix.title]
            assert fixed, f"{where}: {[fix.title for fix in offered]}"
            assert result in re.sub(rf"\n{MARK.pattern}", "", fixed[0]).replace("\n", r"\n"), where
        else:
            code, _, words = expected.partition(": ")
            same = (each for each in unmarked if (each.severity, each.code) == (kind, code) and words in each.message)
            finding = next((each for each in same if stands_at(each, mark)), None)
            assert finding, f"{where}: no {kind} {expected} in\n{listed(unmarked)}"
            unmarked.remove(finding)
    assert not unmarked, listed(unmarked)


@pytest.mark.skipif(not any(sdk.name == "CUDA" for sdk in find_sdks("auto")), reason="needs a CUDA SDK")
@pytest.mark.parametrize("name", ["groups.cu", "with_sdk/collectives.cu"])
def test_barriers_with_the_real_sdk(name, checker, monkeypatch):
    test_fixture(FIXTURES / "workitem" / name, checker, monkeypatch, "auto")


def listed(findings):
    return "\n".join(f"{f.span.line}:{f.span.column} {f.severity}: {f.code}: {f.message}" for f in findings)
