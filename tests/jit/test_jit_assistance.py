"""Code actions and results of the jit area."""

from pathlib import Path

import pytest

from kernel_lsp.model.features import QueryKind
from kernel_lsp.model.text import SourceText

EXAMPLES = Path(__file__).parents[2] / "examples"


@pytest.mark.parametrize(
    ("text", "specialized"),
    [
        ("int f(int a, int @@b) { return a; }", [1]),
        ('__attribute__((annotate("jit", 1))) int f(int a, int @@b) { return a; }', [0, 1]),
        ('__attribute__((annotate("jit", 1, 2))) int f(int @@a, int b) { return a; }', [1]),
        ("struct S { int f(int a); };\nint S::f(int @@a) { return a; }", [1]),
    ],
)
def test_a_parameters_action_adds_or_removes_it(checker, text, specialized):
    (fix,) = checker.ask(QueryKind.ACTIONS, "a.cpp", text).fixes
    path = checker.folder / "a.cpp"
    edited = SourceText(str(path), path.read_bytes()).edited(fix.edits)
    assert checker.codes("a.cpp", edited) == []
    (function,) = checker.inspect("a.cpp")["specializations"]
    assert sorted(constant["arg"] for constant in function["rc"]) == specialized


def test_a_kernel_is_matched_to_its_stub(checker):
    (kernel,) = checker.inspect(EXAMPLES / "blur.cu")["specializations"]
    assert (kernel["symbol"], kernel["stub"]) == ("_Z4bluriiPKfPf", "_Z19__device_stub__bluriiPKfPf")
    assert kernel["rc"] == [{"arg": 0, "type": 3}, {"arg": 1, "type": 3}]


@pytest.mark.parametrize(
    "resave",
    [
        lambda data: data.replace(b"\n", b"\r\n"),
        lambda data: b"\xef\xbb\xbf" + data,
        lambda data: data.replace(b"Two mistakes", b"Tw\xf6 mistakes"),
    ],
    ids=["crlf", "bom", "latin-1"],
)
def test_a_file_as_people_save_it_gives_the_same_findings(checker, resave):
    data = (EXAMPLES / "axpy.cpp").read_bytes()
    clean, resaved = checker.report("a.cpp", data), checker.report("my files/A.CPP", resave(data))
    assert [finding.code for finding in clean.findings] == ["jit-index-out-of-range", "jit-index-shifted"]
    assert [(f.span[1:], f.message) for f in resaved.findings] == [(f.span[1:], f.message) for f in clean.findings]
