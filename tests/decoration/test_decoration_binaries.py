"""Bitcode and SPIR-V binaries, whole and damaged."""

import random
from array import array
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.engine.analyze import analyze
from kernel_lsp.engine.text_forms import text_of
from kernel_lsp.frontends.llvm_ir.bitstream import find_damage
from kernel_lsp.project.languages import Language
from kernel_lsp.project.snapshot import Snapshot

BINARIES = Path(__file__).parent / "binaries"
WRAPPED = (BINARIES / "wrapped-entry.spv").read_bytes()
ASSEMBLY = (Path(__file__).parents[1] / "fixtures" / "decoration" / "kernel.spvasm").read_text()
QUICK = settings(derandomize=True, database=None, deadline=None, max_examples=250)


def options(inspected):
    return [(access["kind"], access["value"]) for access in inspected["accesses"]]


def findings(data, language=Language.SPIRV):
    """SPIR-V needs no native code, so it can do without a worker."""
    snapshot = Snapshot("/project/a.spv", data, language, "/project")
    text_of(snapshot)
    (report,) = analyze(snapshot, WorkerState())
    return report.findings


@pytest.mark.parametrize(
    ("name", "expected", "codes"),
    [
        ("wrapped-entry.spv", [("load", 5), ("store", 4)], []),
        ("big-endian.spv", [("load", 3), ("store", None)], ["decoration-unsupported"]),
        ("store-pairs-typed.bc", [("store", 3), ("store", 6), ("store", 7)], []),
        ("lost-in-cast.bc", [("store", None)], ["decoration-hint-lost"]),
    ],
)
def test_binaries(checker, name, expected, codes):
    inspected = checker.inspect(name, (BINARIES / name).read_bytes())
    assert options(inspected) == expected
    assert {access["line"] for access in inspected["accesses"]} == {0}
    assert checker.codes(name) == codes


def test_both_byte_orders_and_the_text_view_agree(checker):
    swapped = array("I", WRAPPED)
    swapped.byteswap()
    snapshot = checker.snapshot("swapped.spv", swapped.tobytes())
    text = text_of(snapshot)
    assert 'OpEntryPoint Kernel %12 "negate"' in text
    assert (
        options(checker.inspect("swapped.spv"))
        == options(checker.inspect("view.spvasm", text))
        == [("load", 5), ("store", 4)]
    )
    assert checker.codes("view.spvasm") == []


def test_every_truncation_is_an_error_with_an_offset():
    # Cut before its entry point, the module is a valid and empty library.
    for size in set(range(len(WRAPPED))) - {116}:
        errors = [finding for finding in findings(WRAPPED[:size]) if finding.code == "syntax-error"]
        assert errors and all(0 <= error.span.offset <= size for error in errors), size


@pytest.mark.parametrize("size", [4, 30, 700, 1001])
def test_truncated_bitcode_is_an_error_with_an_offset(checker, size):
    (finding,) = checker.report("a.bc", (BINARIES / "lost-in-cast.bc").read_bytes()[:size]).findings
    assert finding.code == "syntax-error"
    assert 0 < finding.span.offset <= size


def test_corrupt_bitcode_never_costs_the_worker(checker):
    whole = (BINARIES / "lost-in-cast.bc").read_bytes()
    assert find_damage(whole) == (32, "the fault is in the module that starts here")
    chance = random.Random(1)
    offsets = set()
    for _ in range(100):
        data = bytearray(whole)
        data[chance.randrange(4, len(data))] ^= 1 << chance.randrange(8)
        findings = checker.report("a.bc", bytes(data)).findings
        offsets |= {finding.span.offset for finding in findings if finding.code == "syntax-error"}
    assert len(offsets) > 10


@QUICK
@given(st.lists(st.tuples(st.integers(0, len(WRAPPED) - 1), st.integers(0, 255)), min_size=1, max_size=6))
def test_corrupt_binaries_get_findings_inside_the_file(damage):
    data = bytearray(WRAPPED)
    for offset, byte in damage:
        data[offset] = byte
    assert all(0 <= finding.span.offset <= len(data) for finding in findings(bytes(data)))


@QUICK
@given(st.data())
def test_scrambled_assembly_gets_findings_inside_the_file(data):
    words = "\n".join(line for line in ASSEMBLY.splitlines() if line[0] != ";").replace("\n", " \n ").split(" ")
    others = st.sampled_from([*words, "", '"', "=", "!7", "-1", "1.5", "!0x00020011"])
    for index, word in data.draw(st.lists(st.tuples(st.integers(0, len(words) - 1), others), max_size=5)):
        words[index] = word
    text = " ".join(words)
    assert all(1 <= each.span.line <= text.count("\n") + 1 for each in findings(text.encode(), Language.SPIRV_TEXT))


def test_nonsemantic_debug_info_names_the_source_line():
    imports = '%debug = OpExtInstImport "NonSemantic.Shader.DebugInfo.200"\n'
    source = "%source = OpExtInst %void %debug 35 %file\n"
    line = "%line = OpExtInst %void %debug 103 %source %four %four %one %one"
    text = ASSEMBLY.replace("%std =", imports + "%std =").replace("%count =", source + "%count =")
    found = findings(text.replace("OpLine %file 12 3", line).encode(), Language.SPIRV_TEXT)
    assert [each.message[-12:] for each in found if each.code == "decoration-hint-lost"] == ["(tiles.cl:4)"]
