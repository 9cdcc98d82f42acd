"""`check`, `inspect` and `convert` on files that LLVM 19, LLVM 22 and jaxlib wrote."""

import json
import shutil
from pathlib import Path

import pytest
from support import write

from kernel_lsp.frontends.mlir import properties
from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode
from kernel_lsp.frontends.mlir.container import Container
from kernel_lsp.frontends.mlir.layouts import LAYOUTS

SAMPLES = Path(__file__).parent / "samples"
GRIDS = sorted(path.name for path in SAMPLES.glob("grid*"))
READABLE = sorted(path.name for path in SAMPLES.glob("*.mlirbc") if "corrupt" not in path.name)


def listed(run, path):
    status, out, _ = run("convert", path, "-o", "-")
    assert status == 0
    return out.splitlines()[1:]


@pytest.mark.parametrize("name", GRIDS)
def test_one_module_reads_alike_in_every_form(checker, name):
    report = checker.report(SAMPLES / name)
    summary = report.tables[0].inspect()["mlir"]
    assert report.findings == ()
    assert summary["subprograms"] == [{"name": "fill", "file": "grid.cpp", "line": 5}]
    assert (summary["attributes"]["di_local_variable"], summary["attributes"]["loop_annotation"]) == (2, 1)


@pytest.mark.parametrize(
    "name", ["gpu-func-arith.mlir", "gpu-func-arith.mlirbc", "list-imported.mlir", "count-19.mlirbc"]
)
def test_valid_files_are_clean(checker, name):
    assert checker.codes(SAMPLES / name) == []


def test_a_finding_in_bytecode_names_its_function_and_source_line(run):
    status, out, _ = run("check", SAMPLES / "clone-22.mlirbc", "--output-format", "json")
    (finding,) = json.loads(out)
    assert (status, finding["code"], finding["line"]) == (1, "debuginfo-shared-subprogram", 0)
    assert finding["offset"] > 0
    assert "(in `@copy" in finding["message"] and "at copy.c:" in finding["message"]


@pytest.mark.parametrize("release", ["0.9.1", "0.10.0"])
def test_functions_are_named_though_two_releases_have_as_many_properties(checker, release):
    (finding,) = checker.report(SAMPLES / f"call-jaxlib-{release}.mlirbc").findings
    assert finding.code == "debuginfo-call-location"
    assert "call to `@g`" in finding.message and "(in `@f`" in finding.message


def test_llvm_19_has_one_expression_for_a_global_and_ignores_the_array(checker):
    (finding,) = checker.report(SAMPLES / "globals-19.mlirbc").findings
    assert (finding.code, "outside global variable `read`" in finding.message) == ("debuginfo-fragment", True)


@pytest.mark.parametrize("name", READABLE)
def test_rewriting_in_the_same_layout_gives_the_same_bytes(run, name):
    assert run("convert", SAMPLES / name, "-o", "out.mlirbc") == (0, "", "")
    assert Path("out.mlirbc").read_bytes() == (SAMPLES / name).read_bytes()


@pytest.mark.parametrize("layout", ["jaxlib-0.9.1", "jaxlib-0.10.0", "jaxlib-0.10.2", "llvm-21"])
@pytest.mark.parametrize("name", ["grid-22.mlirbc", "grid-22-v5.mlirbc", "grid-22-v0.mlirbc"])
def test_there_and_back_keeps_the_debug_info(run, name, layout):
    assert run("convert", SAMPLES / name, "-o", "there.mlirbc", "--layout", layout).status == 0
    assert run("convert", "there.mlirbc", "-o", "back.mlirbc", "--layout", "llvm-22") == (0, "", "")
    assert listed(run, "back.mlirbc")[-10:] == listed(run, SAMPLES / name)[-10:]
    assert run("check", "back.mlirbc", "--strict").status == 0


def test_what_a_layout_cannot_hold_is_reported(run):
    status, _, err = run("convert", SAMPLES / "grid-jaxlib-0.10.0.mlirbc", "-o", "a.mlirbc", "--layout", "llvm-22")
    assert status == 0
    assert "`llvm-22` cannot hold `flags` of `di_derived_type` (once)" in err


def test_text_entries_lose_identity_and_converting_restores_it(run, checker):
    (finding,) = checker.report(SAMPLES / "variable-19.mlirbc").findings
    assert (finding.code, finding.severity) == ("debuginfo-identity-lost", "error")
    run("convert", SAMPLES / "variable-19.mlirbc", "-o", "mended.mlirbc", "--layout", "llvm-22")
    assert checker.codes("mended.mlirbc") == []
    assert "identity" in run("convert", "mended.mlirbc", "-o", "portable.mlirbc", "--layout", "portable").err
    assert [finding.severity for finding in checker.report("portable.mlirbc").findings] == ["warning"]


def test_operations_get_the_properties_of_the_target_release(run):
    assert run("convert", SAMPLES / "calls-19.mlirbc", "-o", "a.mlirbc", "--layout", "llvm-22") == (0, "", "")
    file, table = Bytecode(Container(Path("a.mlirbc").read_bytes())), properties.tables()["llvm-22"]
    stored = {
        file.names[each[1]]: file.container.properties(each[4]) for each in file.operations.stored() if each[4] >= 0
    }
    read = {name: properties.read(cursor, table[name], 6) for name, cursor in stored.items()}
    assert read["llvm.call"]["operandSegmentSizes"] == (2, 0)
    assert read["llvm.getelementptr"]["noWrapFlags"] == properties.Number(3)
    assert read["llvm.add"]["overflowFlags"] == properties.Number(1)
    assert "`overflowFlags` of `llvm.add`" in run("convert", "a.mlirbc", "-o", "b.mlirbc", "--layout", "portable").err


def test_refusals_name_the_reason_and_write_nothing(run):
    shutil.copy(SAMPLES / "grid-22.mlirbc", "in.mlirbc")
    for words, status, reason in [
        (["in.mlirbc", "-o", "./in.mlirbc", "--layout", "portable"], 2, "is the input"),
        (["in.mlirbc", "-o", "out", "--layout", "rocm-8e8838ae67"], 2, "up to version 4"),
        ([SAMPLES / "gpu-func-arith.mlirbc", "-o", "out", "--layout", "llvm-19"], 2, "only the LLVM dialect's"),
        ([SAMPLES / "grid.mlir", "-o", "out"], 2, "this is text"),
        ([SAMPLES / "corrupt-index.mlirbc", "-o", "out"], 1, "at byte"),
        (["in.mlirbc", "-o", "out", "--layout", "llvm-2"], 2, min(LAYOUTS)),
    ]:
        result = run("convert", *words)
        assert (result.status, reason in result.err) == (status, True), result.err
    assert [path.name for path in Path().iterdir()] == ["in.mlirbc"]
    assert Path("in.mlirbc").read_bytes() == (SAMPLES / "grid-22.mlirbc").read_bytes()


def test_the_listing_is_valid_text_with_the_same_attributes(run, checker):
    run("convert", SAMPLES / "grid-22.mlirbc", "-o", "a.mlir")
    assert checker.codes("a.mlir") == []
    assert (
        checker.inspect("a.mlir")["mlir"]["attributes"] == checker.inspect(SAMPLES / "grid.mlir")["mlir"]["attributes"]
    )


def test_nesting_past_the_limit_is_refused(checker):
    write(checker.folder / "deep.mlir", "#a = " + "[" * 100_000)
    (finding,) = checker.report("deep.mlir").findings
    assert (finding.code, "nests more than" in finding.message) == ("not-checked", True)
