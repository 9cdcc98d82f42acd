"""A run's trace. `runs/run.log` is the output of `runs/run.cpp` under Proteus's CPU runtime."""

import json
from pathlib import Path

import pytest
from support import write

from kernel_lsp.model.span import Span

RUNS = Path(__file__).parent / "runs"
LOG = (RUNS / "run.log").read_bytes()


def functions(run, log):
    status, out, err = run("trace", write("run.log", log), "--output-format", "json")
    assert status == 0
    return {each.pop("name"): each for each in json.loads(out)["functions"]}, err


def test_counts_and_values(run):
    found, err = functions(run, LOG)
    assert sorted((each["specializations"], each["launches"]) for each in found.values()) == [
        (1, 20),
        (2, 20),
        (20, 20),
    ]
    assert found["long tiles<long>(long, long)"]["arguments"][0]["values"] == {"i64 16": 1, "i64 8": 1}
    assert ([name for name, each in found.items() if each["compiles_anew"]], err) == (["step(int, double)"], "")
    assert "  index 2: always 0.1\n  warning: nearly every launch compiles anew: index 1" in run("trace", "run.log").out


def test_ranks_add_up_whatever_the_launcher_puts_before_a_line(run):
    lines = [b"[1,%d]<stdout>: %b\r\n" % (rank, line) for line in LOG.splitlines() for rank in range(40)]
    found, _ = functions(run, b"\xff\0" * 900_000 + b"".join(lines))
    tiles = found["long tiles<long>(long, long)"]
    assert (tiles["specializations"], tiles["launches"], tiles["ranks"], tiles["compiles_anew"]) == (80, 800, 40, False)


def test_spaces_at_the_ends_of_lines_change_nothing(run):
    assert functions(run, LOG.replace(b"\n", b" \t\n")) == functions(run, LOG)


@pytest.mark.parametrize("cut", [b"launches=2", b"=== Kernel Trace"])
def test_a_log_that_is_cut_short_says_so(run, cut):
    found, err = functions(run, LOG[: LOG.index(cut) + len(cut)])
    assert "cut short" in err
    assert not any(each["ranks"] for each in found.values())


def test_a_log_without_a_trace_is_refused(run):
    status, _, err = run("trace", write("run.log", "step 1\nstep 2\n"))
    assert (status, "PROTEUS_TRACE_OUTPUT" in err) == (2, True)


def test_lenses_hovers_and_the_warning(checker):
    path = str(RUNS / "run.cpp")
    report = checker.report(path, config={"proteus.trace": str(RUNS / "run.log")})
    (finding,) = (each for each in report.findings if each.code.startswith("jit"))
    assert (finding.code, finding.span.line, finding.span.column) == ("jit-trace-recompiles", 4, 32)
    assert "`time` had 20 values: 0, 1," in finding.message
    lenses = {(lens.span.line, lens.title) for table in report.tables for lens in table.lenses(path)}
    assert {(6, "2 specializations, 20 launches"), (9, "1 specialization, 20 launches")} <= lenses
    hovers = [hover.markdown for table in report.tables if (hover := table.hover(Span(path, 4, 35, 4, 35)))]
    assert "`rate`: always 0.1" in "".join(hovers)


def test_a_new_log_is_not_hidden_by_the_cache(run):
    words = ["check", RUNS / "run.cpp", "--config", "proteus.trace=run.log", "--output-format", "concise"]
    assert "is not used" in run(*words).out
    write("run.log", LOG)
    assert "compiled it anew" in run(*words).out
