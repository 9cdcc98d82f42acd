"""An edit runs only the kernels that it affects, and the first report runs none."""

import subprocess
import sys
from dataclasses import replace

from kernel_lsp.areas.memory import analysis
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.engine.analyze import analyze

KERNEL = """\
__global__ void NAME(float *data) {
  __shared__ float tile[64];
  tile[threadIdx.x] = data[threadIdx.x];
  __syncthreads();
  data[threadIdx.x] = tile[63 - threadIdx.x];
}
void run_NAME(float *data) { NAME<<<1, 64>>>(data); }
"""
TEXT = "".join(KERNEL.replace("NAME", name) for name in ("first", "second", "third"))


def test_edits(checker, monkeypatch):
    snapshot, state, ran, check = checker.snapshot("a.cu", TEXT), WorkerState(interactive=True), [], analysis._check
    monkeypatch.setattr(analysis, "_check", lambda _, name, **more: ran.append(name) or check(_, name, **more))

    def report(text, state):
        ran.clear()
        *_, final = analyze(replace(snapshot, data=text.encode()), state)
        return replace(final, inputs={})

    report(TEXT, state)
    wider = TEXT.replace("second<<<1, 64", "second<<<1, 128")
    racy = wider.replace("  __syncthreads();\n", "  ;\n", 1)
    for text, name, codes in ((wider, "second", ["out-of-bounds"]), (racy, "first", ["race", "out-of-bounds"])):
        warm = report(text, state)
        assert [name in each for each in ran] == [True]
        assert [each.code.removeprefix("memory-") for each in warm.findings] == codes
        assert warm == report(text, WorkerState())
    assert report(f"// A line more.\n{racy}", state) == report(f"// A line more.\n{racy}", WorkerState())


def test_the_first_report_needs_no_numpy(tmp_path):
    (tmp_path / "a.cl").write_text("kernel void f(global int *a) { *a += get_local_id(0); }")
    script = """if True:
        import dataclasses, os, sys
        from kernel_lsp.engine import jobs
        from kernel_lsp.project.loader import Project
        snapshot = Project(folders=[os.getcwd()]).snapshot(os.path.abspath("a.cl"))
        for postpones in (True, False):
            *_, report = jobs.analyze(dataclasses.replace(snapshot, postpones_runs=postpones), False, False)
            print(len(report.findings), "numpy" in sys.modules)
    """
    done = subprocess.run([sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True)
    assert done.stdout.splitlines() == ["0 False", "1 True"]
