"""The prefilters, which large files go through, change no result."""

import random
from collections import Counter
from pathlib import Path

import pytest
from mutants import Mutator

from kernel_lsp.areas.debuginfo import bytecode_analysis
from kernel_lsp.areas.debuginfo.rules import tag
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.engine.analyze import analyze
from kernel_lsp.frontends.mlir import container, graph
from kernel_lsp.project.languages import Language
from kernel_lsp.project.snapshot import Snapshot

SAMPLES = Path(__file__).parent / "samples"


def outcome(data, *, is_large):
    """The findings and tables, and what the prefilters kept: None if they were not used."""
    excerpts, real = [None], bytecode_analysis.excerpt_of
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(container, "LARGE", 0 if is_large else 10**9)
        patch.setattr(graph, "_WIDE_LEVELS", 6)
        patch.setattr(bytecode_analysis, "excerpt_of", lambda *given: excerpts.append(real(*given)) or excerpts[-1])
        (report,) = analyze(Snapshot("/nowhere/a.mlirbc", data, Language.MLIR_BYTECODE, "/nowhere"), WorkerState())
    return (report.findings, report.tables), excerpts[-1]


def compare(data):
    """The codes of the findings, if they came through the prefilters."""
    result, excerpt = outcome(data, is_large=True)
    assert result == outcome(data, is_large=False)[0]
    return {finding.code for finding in result[0]} if excerpt else set()


def test_a_rule_without_a_prefilter_gets_the_whole_file(monkeypatch):
    data = (SAMPLES / "faults-22.mlirbc").read_bytes()
    filtered, excerpt = outcome(data, is_large=True)
    assert excerpt and "debuginfo-tag" in {finding.code for finding in filtered[0]}
    monkeypatch.delattr(tag, "prefilter")
    assert outcome(data, is_large=True) == (filtered, None)


@pytest.mark.parametrize("path", sorted(SAMPLES.glob("*.mlirbc")), ids=lambda path: path.name)
def test_samples(path):
    compare(path.read_bytes())


@pytest.mark.parametrize("name", ["rich-22.mlirbc", "loops-22.mlirbc", "grid-jaxlib-0.10.2.mlirbc"])
def test_nothing_of_a_clean_file_is_kept(name):
    (findings, _), excerpt = outcome((SAMPLES / name).read_bytes(), is_large=True)
    assert (findings, excerpt.operations.sum(), len(excerpt.attributes)) == ((), 0, 0)


def test_each_fault_passes_the_prefilters():
    (findings, _), excerpt = outcome((SAMPLES / "faults-22.mlirbc").read_bytes(), is_large=True)
    (text,) = analyze(
        Snapshot("/nowhere/a.mlir", (SAMPLES / "faults.mlir").read_bytes(), Language.MLIR, "/nowhere"), WorkerState()
    )
    assert excerpt and len(findings) == 37
    assert Counter(finding.code for finding in findings) == Counter(finding.code for finding in text.findings)


def test_mutants_of_compiled_code():
    mutator = Mutator((SAMPLES / "rich-22.mlirbc").read_bytes(), random.Random(1))
    found = {code for _ in range(400) for code in compare(mutator.mutant())}
    # `mlir-opt` does not write a file with these faults.
    assert found > {"debuginfo-call-location", "debuginfo-wrong-kind"}


@pytest.mark.parametrize("name", ["grid-22-v0.mlirbc", "grid-jaxlib-0.10.2.mlirbc", "call-jaxlib-0.10.0.mlirbc"])
def test_mutants_in_other_versions_and_layouts(name):
    mutator = Mutator((SAMPLES / name).read_bytes(), random.Random(1))
    assert len({code for _ in range(80) for code in compare(mutator.mutant())}) > 3


@pytest.mark.parametrize("name", ["calls-19.mlirbc", "call-jaxlib-0.10.0.mlirbc", "rich-22.mlirbc"])
def test_damaged_properties_are_not_filtered_out(name):
    data, damaged = (SAMPLES / name).read_bytes(), 0
    whole = container.Container(data)
    for start, end in zip(whole.property_starts, whole.property_ends, strict=True):
        # All properties are absent but the last, which is cut short.
        mutant = data[:start] + b"\1" * (end - start - 1) + b"\x80" + data[end:]
        findings, _ = result = outcome(mutant, is_large=False)[0]
        assert outcome(mutant, is_large=True)[0] == result
        damaged += any(finding.code == "syntax-error" for finding in findings)
    assert damaged
