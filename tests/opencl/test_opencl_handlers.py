"""The handler for each release and setting."""

import json

import pytest
from support import write

KERNELS = """\
#define SYNC barrier(CLK_GLOBAL_MEM_FENCE)
#define WORK data[get_global_id(0)] += r
#define KERNEL(name) kernel void name(global int *data, constant int *stop, int n, int m)
KERNEL(plain) { data[0] = 1; }
KERNEL(one_exit) { for (int r = 0; r < n; r++) { SYNC; WORK; } }
KERNEL(two_exits) { for (int r = 0; r < n; r++) { SYNC; if (stop[r]) break; WORK; } }
KERNEL(merged_exits) { for (int r = 0; r < n; r++) { if (r >= m) break; SYNC; WORK; } }
__attribute__((reqd_work_group_size(2, 1, 1))) KERNEL(pair) { SYNC; }
"""
HANDLERS = {"R": "FULL_REPLICATION", "L": "LOOPS", "C": "CBS"}


@pytest.mark.parametrize(
    ("version", "method", "more", "expected", "warnings"),
    [
        ("7.1", "auto", {}, "LLCLL", []),
        ("7.1", "loops", {}, "LLCLL", ["workitem-method-overridden"]),
        ("7.1", "cbs", {}, "LCCCC", ["workitem-method-overridden"]),
        ("7.1", "repl", {"pocl.local-size": [1, 1, 1]}, "LLCLL", ["workitem-method-unknown"] * 5),
        ("6.0", "auto", {}, "LLLLR", []),
        ("6.0", "auto", {"pocl.local-size": [4, 2, 1], "pocl.replication-threshold": 8}, "RRRRR", []),
        ("6.0", "auto", {"pocl.local-size": [3, 3, 1], "pocl.replication-threshold": 8}, "LLLLR", []),
        ("6.0", "repl", {"pocl.local-size": "dynamic"}, "LLLLL", ["workitem-method-unknown"] * 5),
        ("5.0", "workitemrepl", {}, "RRRRR", []),
        ("5.0", "loopvec", {"pocl.local-size": [1, 1, 1]}, "LLLLL", []),
    ],
)
def test_choice(checker, version, method, more, expected, warnings):
    report = checker.report("k.cl", KERNELS, config={"pocl.version": version, "pocl.method": method, **more})
    kernels = next(table.inspect()["kernels"] for table in report.tables if "kernels" in table.inspect())
    assert [kernel["handler"] for kernel in kernels] == [HANDLERS[letter] for letter in expected]
    assert [finding.code for finding in report.findings] == warnings


def test_without_optimization_a_last_break_is_a_second_exit(checker):
    text = "kernel void k(int n, int m) { for (int r = 0; r < n; r++) { barrier(1); if (r >= m) break; } }"
    handlers = [
        checker.inspect("k.cl", text, flags=flags)["kernels"][0]["handler"] for flags in ([], ["-cl-opt-disable"])
    ]
    assert handlers == ["LOOPS", "CBS"]


def test_regions_and_saved_values(run):
    write(
        "k.cl",
        """\
__attribute__((reqd_work_group_size(8, 4, 1)))
kernel void k(global float4 *data, int n) {
    int id = get_global_id(0), uniform = n * 2;
    float4 kept = data[id], used_up = data[id + 1];
    float window[8];
    window[n] = used_up.x;
    barrier(CLK_GLOBAL_MEM_FENCE);
    char flag = data[id].y > window[id];
    if (uniform)
        barrier(CLK_GLOBAL_MEM_FENCE);
    data[id] = kept + flag;
}
""",
    )
    (kernel,) = json.loads(run("inspect", "k.cl", "--output-format", "json").out)["kernels"]
    assert kernel["regions"] == [{"from": None, "to": [7]}, {"from": 7, "to": [10, None]}, {"from": 10, "to": [None]}]
    assert [(each["name"], each["bytes"], each["across"]) for each in kernel["saved"]] == [
        ("window", 32, [7]),
        ("kept", 16, [7, 10]),
        ("flag", 1, [10]),
    ]
    assert kernel["saved_bytes"] == {"work_item": 49, "work_group": 49 * 32}


def test_the_path_from_the_id_to_the_condition(checker):
    text = """\
kernel void k(global int *data) {
    size_t id = get_global_id(0);
    int mine = data[id];
    int doubled = 2 * mine;
    if (doubled > 3)
        barrier(CLK_GLOBAL_MEM_FENCE);
}
"""
    (finding,) = checker.report("k.cl", text).findings
    assert [step.span.line for step in finding.related] == [2, 3, 4, 5]


def test_a_jump_into_a_loop_is_said_to_be_unchecked(checker):
    text = "kernel void k(int n) { if (n) goto inside; while (n < 9) { barrier(1); inside: n++; } }"
    assert checker.codes("k.cl", text) == ["not-checked"]


def test_calls_that_double_at_each_level_are_refused(checker):
    levels = "".join(f"void f{n + 1}(void) {{ f{n}(); f{n}(); }}\n" for n in range(40))
    (note,) = checker.report("k.cl", f"void f0(void) {{ barrier(1); }}\n{levels}kernel void k() {{ f40(); }}").findings
    assert "larger than the limit" in note.message


def test_a_kernel_that_is_too_large_does_not_hide_another(checker):
    levels = "".join(f"void f{n + 1}(void) {{ f{n}(); f{n}(); }}\n" for n in range(40))
    kernels = "kernel void huge() { f40(); }\nkernel void small() { if (get_local_id(0)) f0(); }"
    codes = checker.codes("k.cl", f"void f0(void) {{ barrier(1); }}\n{levels}{kernels}")
    assert codes == ["not-checked", "workitem-barrier-divergent"]


def test_a_cuda_kernel_that_does_not_compile_is_noted_even_if_it_names_no_barrier(checker):
    assert checker.codes("k.cu", "__global__ void k() { undeclared(); }\n") == ["not-checked"]


@pytest.mark.parametrize("setting", ["pocl.local-size=[0]", "pocl.version=8.0", "pocl.replication-threshold=-1"])
def test_a_wrong_setting_is_named(run, setting):
    write("k.cl", KERNELS)
    status, _, err = run("check", "k.cl", "--config", setting)
    assert (status, setting.partition("=")[0] in err) == (2, True)
