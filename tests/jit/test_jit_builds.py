"""What a project's build says: the plugin, the release, the configurations, and manifests that must still fit."""

import json
import shutil
from pathlib import Path

import pytest
from support import write

from kernel_lsp.model.span import Span

LIBRARY = Path(__file__).parents[2] / "examples/library"
KERNELS = """
__global__ __attribute__((annotate("jit", 2))) void fill(int *out, int size) { *out = size; }
__global__ void plain(float *out) {}
"""
PLUGIN = "-fpass-plugin=/opt/lib/libProteusPass.so"


def build(folder, *commands, name="a.cu"):
    entries = [{"directory": str(folder), "file": name, "command": f"clang++ {each} -c {name}"} for each in commands]
    write(folder / "compile_commands.json", json.dumps(entries))


@pytest.mark.parametrize(
    ("flags", "codes"),
    [(PLUGIN, []), ("-O2", ["jit-no-plugin"]), ("-fpass-plugin=/proteus/libOther.so", ["jit-no-plugin"])],
)
def test_a_build_without_the_pass_is_told_once(checker, flags, codes):
    build(checker.folder, flags)
    assert checker.codes("a.cu", KERNELS) == codes
    assert checker.codes("borrows.cu", KERNELS) == []


def test_annotate_all_overrides_findings_and_manifest(checker):
    build(checker.folder, f"{PLUGIN} -Xclang -mllvm -Xclang -force-proteus-jit-annotate-all")
    report = checker.report("a.cu", KERNELS.replace('"jit", 2', '"jit", 9'))
    assert [finding.code for finding in report.findings] == ["jit-overridden"]
    recorded = next(filter(None, (table.manifest() for table in report.tables)))
    assert recorded["manifest"] == [{"symbol": "_Z4fillPii", "rc": []}, {"symbol": "_Z5plainPf", "rc": []}]
    with_call = "#include <proteus/JitInterface.h>\nvoid f(int n) { proteus::jit_arg(n); }"
    assert "error" in [finding.severity for finding in checker.report("a.cu", with_call).findings]


def test_a_manifest_holds_each_configuration_in_any_order(run, tmp_path):
    write("a.cu", KERNELS + '#ifdef __HIP__\n__global__ __attribute__((annotate("jit"))) void amd() {}\n#endif\n')
    printed = []
    for languages in (("cuda", "hip"), ("hip", "cuda")):
        build(tmp_path, *(f"-x {language} {PLUGIN}" for language in languages))
        printed.append(run("manifest", "--stdout", "a.cu", "--config", "compile.sdk=none").out)
    held = {each["language"]: len(each["manifest"]) for each in json.loads(printed[0])["configurations"]}
    assert (held, printed[1]) == ({"cuda": 1, "hip": 2}, printed[0])
    status, _, err = run("manifest", "--verify", write("m.json", printed[0]), "a.cu", "--config", "compile.sdk=none")
    assert (status, "3 symbols matched" in err) == (0, True)


@pytest.mark.parametrize(
    ("symbol", "constant", "misfit"),
    [
        ("_Z4fillPii", {"arg": 1, "type": 3}, None),
        ("_Z4fillPil", {"arg": 1, "type": 4}, "no such host stub; it has `fill(int*, int)`"),
        ("_Z4fillPii", {"arg": 2, "type": 3}, "argument 2 does not exist"),
        ("_Z4fillPii", {"arg": 1, "type": 6}, "argument 1 is `size`, which is INT32 and not DOUBLE"),
        ("_Z5plainPf", {"arg": 0, "type": 8}, "no longer annotated"),
    ],
)
def test_verify_names_what_no_longer_fits(run, symbol, constant, misfit):
    write("m.json", json.dumps({"manifest": [{"symbol": symbol, "rc": [constant]}]}))
    status, out, _ = run("manifest", "--verify", "m.json", write("a.hip", KERNELS))
    assert (status, out == "") == (int(bool(misfit)), not misfit)
    assert (misfit or "") in out


@pytest.mark.parametrize("content", ["{", "[]", '{"manifest": [{"symbol": 1}]}', '{"version": 2, "manifest": []}'])
def test_verify_refuses_what_is_no_manifest(run, content):
    status, _, err = run("manifest", "--verify", write("m.json", content), write("a.hip", KERNELS))
    assert (status, err.startswith("kernel-lsp: m.json: ")) == (2, True)


@pytest.mark.parametrize("version", ["2026.03.0", "2026.07.0", "c4627911"])
def test_a_librarys_kernel_shows_on_the_users_lambda(checker, version):
    path = str(LIBRARY / "scale.cpp")
    report = checker.report(path, config={"proteus.version": version})
    assert report.findings == ()
    hover = "".join(found.markdown for table in report.tables if (found := table.hover(Span(path, 5, 35, 5, 35))))
    assert "| `stride` | INT32 |" in hover and "`loops::kernel` (`loops.h:11`)" in hover and "its own `count`" in hover
    assert "Proteus: folds stride in loops::kernel" in [
        lens.title for each in report.tables for lens in each.lenses(path)
    ]


def test_a_mistake_in_a_librarys_kernel_lands_on_the_lambda(checker):
    shutil.copytree(LIBRARY, checker.folder, dirs_exist_ok=True)
    header = checker.folder / "include/loops.h"
    header.write_text(header.read_text().replace("/*count=*/2", "3"))
    (finding,) = checker.report("scale.cpp").findings
    assert (finding.code, Path(finding.span.path).name, finding.span.line) == ("jit-index-out-of-range", "scale.cpp", 5)
    assert finding.related[0].span.path == str(header)


@pytest.mark.parametrize(
    ("mark", "codes"), [("LambdaFunctorWrapper", []), ("__proteus_take_address", ["jit-not-a-kernel"])]
)
def test_the_header_tells_the_release(checker, mark, codes):
    write(checker.folder / "include/proteus/JitInterface.h", f"struct {mark}; void register_lambda();")
    text = '__device__ __attribute__((annotate("profile"))) int one() { return 1; }\n' + KERNELS.replace(
        "= size", "= one()"
    )
    assert checker.codes("a.cu", text, flags=["-Iinclude"]) == codes
