"""Coverage-guided fuzzing of the parsers, with atheris (`pip install atheris`).

python conformance/fuzz.py TARGET [-max_total_time=600] [other options of libFuzzer]

It starts from the tests' samples. Any exception but a reader's own is a failure, as are 10 s or 1 GB for one input,
and MLIR bytecode whose findings change when it is read as a large file is.
"""

import io
import operator
import sys
import tempfile
from contextlib import suppress
from functools import cache
from pathlib import Path

import atheris
import numpy as np

with atheris.instrument_imports(include=["kernel_lsp"]):
    from kernel_lsp.areas.jit.layout import Layout
    from kernel_lsp.areas.jit.long_form import read_long_form
    from kernel_lsp.areas.launch import AREA as LAUNCH
    from kernel_lsp.areas.registry import all_rules
    from kernel_lsp.compilation.unit import Unit
    from kernel_lsp.compilation.worker_state import WorkerState
    from kernel_lsp.context import literals, outline, wrappers
    from kernel_lsp.engine.analyze import analyze, query
    from kernel_lsp.engine.text_forms import text_of
    from kernel_lsp.frontends.c.conditions import Conditionals, Macros
    from kernel_lsp.frontends.c.declarations import Index
    from kernel_lsp.frontends.c.includes import lookups_of
    from kernel_lsp.frontends.c.macros import MacroWords
    from kernel_lsp.frontends.c.template_uses import written_instances
    from kernel_lsp.frontends.c.uses import Uses
    from kernel_lsp.frontends.clang.nvcc_dialect import as_clang_spells_it
    from kernel_lsp.frontends.clang.preamble import split_preamble
    from kernel_lsp.frontends.host.cxx import CxxHost
    from kernel_lsp.frontends.llvm_ir.bitstream import find_damage
    from kernel_lsp.frontends.llvm_ir.module import Module
    from kernel_lsp.frontends.llvm_ir.newer_ir import respelled
    from kernel_lsp.frontends.mlir import container
    from kernel_lsp.frontends.mlir.bytecode_document import read_document
    from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode
    from kernel_lsp.frontends.mlir.container import Container
    from kernel_lsp.frontends.mlir.conversion import convert
    from kernel_lsp.frontends.mlir.layouts import LAYOUTS
    from kernel_lsp.frontends.mlir.wire import Malformed, TooLarge
    from kernel_lsp.frontends.proteus_trace import read_stream
    from kernel_lsp.frontends.python.host import PythonHost
    from kernel_lsp.frontends.python.kernel_calls import KernelCalls
    from kernel_lsp.frontends.python.programs import PythonFile
    from kernel_lsp.model.errors import UserError
    from kernel_lsp.model.features import Query, QueryKind
    from kernel_lsp.model.span import Span
    from kernel_lsp.model.text import SourceText, decode
    from kernel_lsp.project.disk import Disk
    from kernel_lsp.project.flags import read_command
    from kernel_lsp.project.languages import Language
    from kernel_lsp.project.snapshot import Snapshot

    all_rules()
    for name in ("debuginfo.assist", "debuginfo.bytecode_analysis", "decoration.analysis", "launch.opencl_calls"):
        __import__(f"kernel_lsp.areas.{name}")

ROOT = Path(__file__).parents[1]
NOWHERE = "/nonexistent"
COMPARISONS = (operator.lt, operator.le, operator.eq, operator.ne, operator.gt, operator.ge)


@cache
def leave_arrays_untraced():
    """atheris never frees the result of a comparison, and an array's is an array. `Fuzz` sets this hook anew."""
    trace = atheris._trace_cmp

    def compare(left, right, kind, *rest):
        is_of_arrays = type(left) is np.ndarray or type(right) is np.ndarray
        return COMPARISONS[kind](left, right) if is_of_arrays else trace(left, right, kind, *rest)

    atheris._trace_cmp = compare


def checked(language):
    def check(data):
        snapshot = Snapshot(f"{NOWHERE}/file", data, language, NOWHERE)
        list(analyze(snapshot, WorkerState()))
        line = 1 + len(data) % 16
        if language.is_binary:
            text_of(snapshot)
        with suppress(UserError):
            query(snapshot, Query(QueryKind.HOVER, Span(snapshot.path, line, 2, line, 2)), WorkerState())

    return check


def mlir_bytecode(data):
    leave_arrays_untraced()
    # The inputs are too small to be read in columns and prefiltered of their own accord.
    results = []
    for container.LARGE in (0, len(data) + 1):
        (report,) = analyze(Snapshot(f"{NOWHERE}/file", data, Language.MLIR_BYTECODE, NOWHERE), WorkerState())
        is_damaged = any(finding.code == "syntax-error" for finding in report.findings)
        results.append(is_damaged or (report.findings, report.tables))
    assert results[0] == results[1]
    container.LARGE *= sum(data) % 2
    checked(Language.MLIR_BYTECODE)(data)
    with suppress(Malformed, TooLarge, UserError):
        bytecode = Bytecode(Container(data))
        read_document(bytecode)
        convert(bytecode, list(LAYOUTS.values())[sum(data) % len(LAYOUTS)])


def llvm_text(data):
    """Our own reader alone: LLVM's runs in a worker, which may die."""
    respelled(decode(data))
    module = Module(SourceText("file", data))
    for function in module.functions.values():
        for holder in (function.signature, *function.instructions):
            module.location(holder.metadata)
    for name in module.ranges:
        _ = module.node(name), module.variable(name[1:])


def trace(data):
    with suppress(UserError):
        for run in read_stream(io.BytesIO(data)).runs.values():
            _ = run.counts, run.most_varied, *map(run.values_in_words, run.values)


def small_parsers(data):
    split_preamble(data)
    read_long_form(decode(data), Layout(()))
    read_command(decode(data).replace("/", "").split(), "a.cpp", NOWHERE, Disk())


def c_text(data):
    index = Index.of(data)
    assert b"".join(each.text for each in index.declarations) == data
    uses = Uses(MacroWords([data], ()), index.declarations)
    for each in index.declarations:
        _ = each.signature, each.is_class, each.namespaces, each.dropped, each.can_be_hollow and each.hollow
        assert len(each.erased) == len(each.text)
        if each.heads and b"template" in each.head_words:
            written_instances(uses, each)
    cut = sum(data) % (len(data) + 1)
    assert (
        b"".join(each.text for each in index.edited(data[:cut] + data[cut + 1 :]).declarations)
        == data[:cut] + data[cut + 1 :]
    )
    assert len(as_clang_spells_it(data)) == len(data)
    lookups_of(data)
    outline.declarations_in(data)
    macros = Macros((), [data])
    for _, _, conditions in Conditionals(data).regions:
        macros.switches(conditions)
    wrappers.unwrapped(data)
    for start, end in literals.runs(data):
        _ = literals.value_of(data[start:end]), literals.in_place(data[start:end])


def read_macros(host):
    _ = host.literals(), list(host.strings_with("k")), list(host.paired_with("n"))


def cxx_host(data):
    """With its kernels in its own strings. No compiler runs."""
    read_macros(CxxHost(data))
    unit = Unit(Snapshot(f"{NOWHERE}/file", data, Language.CPP, NOWHERE), WorkerState())
    list(LAUNCH.findings(LAUNCH.analyze(unit)))


def python_host(data):
    read_macros(PythonHost(data))
    file = PythonFile(SourceText("file", data))
    file.string_extents()
    _ = KernelCalls(file).out_of_sight


TARGETS = {
    "cxx-host": (cxx_host, "launch/*.c*"),
    "python": (python_host, "test_python_*.py"),
    "c-text": (c_text, "*.cu"),
    "mlir-bytecode": (mlir_bytecode, "*.mlirbc"),
    "mlir-text": (checked(Language.MLIR), "*.mlir"),
    "spirv": (checked(Language.SPIRV), "*.spv"),
    "spirv-text": (checked(Language.SPIRV_TEXT), "*.spvasm"),
    "llvm-text": (llvm_text, "*.ll"),
    "bitstream": (find_damage, "*.bc"),
    "trace": (trace, "run.log"),
    "small": (small_parsers, "long_form.cpp"),
}

if __name__ == "__main__":
    if len(sys.argv) < 2 or sys.argv[1] not in TARGETS:
        sys.exit(f"{__doc__}\nTargets: {', '.join(TARGETS)}")
    target, pattern = TARGETS[sys.argv[1]]
    corpus = Path(tempfile.mkdtemp(prefix="kernel-lsp-fuzz-"))
    for number, sample in enumerate(ROOT.joinpath("tests").rglob(pattern)):
        (corpus / str(number)).write_bytes(sample.read_bytes())
    limits = ["-timeout=10", "-rss_limit_mb=1024", "-max_total_time=60", f"-artifact_prefix={corpus}/"]
    atheris.Setup([sys.argv[0], str(corpus), *limits, *sys.argv[2:]], target)
    atheris.Fuzz()
