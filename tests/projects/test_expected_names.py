"""Names that a kernel file gets from its host or its vendor's driver, beside those that are mistakes."""

import json
import os
import subprocess
import sys

import pytest
from support import write

NOTE, ERROR = ("not-checked", "info"), ("syntax-error", "error")


def said(checker, text, name="scale.cl"):
    return [(finding.code, finding.severity) for finding in checker.report(name, text).findings]


def kernels(checker, name="scale.cl"):
    return {row["name"]: row["certainty"] for row in checker.inspect(name).get("kernels", ())}


@pytest.mark.parametrize(
    ("path", "host"),
    [
        ("scale.hpp", "auto options = {DefineKeyValue(factor, 2 * n)};"),
        ("host.py", 'build("scale.cl", {"factor": n})'),
        ("far/away/device.cpp", 'auto options = format(" -D factor={}", name);'),
    ],
)
def test_a_small_name_that_the_host_gives_is_no_typo(checker, tmp_path, path, host):
    text = "kernel void k(global float *out) { *out = *out * factor; }\n"
    write(tmp_path / "CMakeLists.txt", "embed(scale.cl)\n")
    write(tmp_path / "main.c", 'int factor = 2; const char *name = "scale.cl";\n')
    assert said(checker, text) == [ERROR]
    write(tmp_path / path, host + "\n")
    assert said(checker, text) == [NOTE]


def test_what_follows_from_a_missing_type_is_no_error(checker):
    text = (
        "int at(dim_t *dims, int ids[2]) { return ids[0] + dims[1] * ids[1]; }\nconstant int scale = SCALE;\n"
        "kernel void k(global outType *out, global dim_t *where) {\n"
        "  outType sum = out[where[0]];\n"
        "  *out = sum + sqrt((outType)sum);\n"
        "}\n"
    )
    assert (said(checker, text), kernels(checker)) == ([NOTE], {"k": "guessed"})
    assert said(checker, text.replace("= sum +", "= total +")) == [NOTE, ERROR]


def test_a_kernel_that_needs_no_guess_is_exact_beside_one_that_does(checker):
    text = "kernel void a(global T *out) { *out = 1; }\nkernel void b(global int *out) { *out = 1; }\n"
    assert (said(checker, text), kernels(checker)) == ([NOTE], {"a": "guessed", "b": "exact"})


def test_a_header_for_both_sides_is_read_first(checker, tmp_path):
    write(
        tmp_path / "shape.hpp",
        "#ifndef __OPENCL_VERSION__\n#include <vector>\n#endif\ntypedef struct { int n; } Shape;\n",
    )
    text = "kernel void k(global int *out, Shape shape) { *out = shape.n; }\n"
    assert (said(checker, text), kernels(checker)) == ([], {"k": "exact"})


def test_the_other_branch_of_the_hosts_conditional_is_not_pasted(checker, tmp_path):
    write(tmp_path / "common.cl", "typedef float real;\nkernel void first(void) {}\n")
    write(tmp_path / "fast.cl", "kernel void k(global int *a, int b) {}\n")
    parts = ['read("common.cl")', '"#if FAST\\n"', 'read("fast.cl")', '"\\n#else\\n"', 'read("scale.cl")', '"#endif"']
    write(tmp_path / "host.cpp", f"auto text = {' + '.join(parts)};\n")
    assert (said(checker, "kernel void k(global real *a) {}\n"), kernels(checker)) == ([], {"k": "exact"})


@pytest.mark.parametrize(
    ("body", "findings"),
    [
        ('asm("mov.u32 %0, %%laneid;" : "=r"(out[get_global_id(0)]));', []),
        ("int own; private int *at = (int *)&own; *out = *at;", []),
        ("int pipe = 1; *out = pipe;", []),
        ("out = (global float *)out;", [("opencl-warning", "warning")]),
        ("*out = qcom_get_physical_sub_group_id();", [NOTE]),
        ("*out = img_width;", [ERROR]),
        ("float32 wide = (float32)(0); *out = wide.s0;", [NOTE]),
    ],
)
def test_what_drivers_accept_is_no_error(checker, body, findings):
    text = (
        f"#pragma OPENCL EXTENSION cl_qcom_extra_vector_types : enable\nkernel void k(global int *out) {{ {body} }}\n"
    )
    assert said(checker, text) == findings


def test_a_file_for_some_vendors_only_is_checked_for_the_first(checker):
    text = (
        "#ifdef cl_intel_required_subgroup_size\n#define LANES 16\n#elif defined(cl_qcom_reqd_sub_group_size)\n"
        "#define LANES 64\n#endif\nkernel void k(global int *out) { *out = LANES; }\n"
    )
    assert (said(checker, text), kernels(checker)) == ([], {"k": "exact"})


def test_a_header_that_the_host_reads_first(checker, tmp_path):
    write(tmp_path / "settings.h", "#define TILE 8\n")
    write(tmp_path / "host.h", "#include <stdio.h>\n")
    write(tmp_path / "host.c", '#include "host.h"\nconst char *files[] = {"settings.h", "scale.cl"};\n')
    text = "kernel void k(global int *out) { local int tile[TILE]; *out = sizeof tile; }\n"
    assert (said(checker, text), kernels(checker)) == ([], {"k": "exact"})


def test_a_missing_type_excuses_nothing_in_a_kernel_that_does_not_use_it(checker):
    text = "kernel void a(global T *out) { *out = out->x; }\n"
    text += "kernel void b(global int *out) { { int sum = 1; } *out = sum; }\n"
    assert said(checker, text) == [NOTE, ERROR]


def test_no_break_spaces_do_not_join_two_kernels(checker):
    text = "kernel void a(global T *out)\u00a0{ *out = 1; }\nkernel void b(global int *out) { *out = 1; }\n"
    assert (said(checker, text), kernels(checker)) == ([NOTE], {"a": "guessed", "b": "exact"})


@pytest.mark.parametrize(("name", "code"), [("größe", "syntax-error"), ("GRÖSSE", "not-checked")])
def test_a_name_with_accents_under_an_ascii_locale(tmp_path, name, code):
    write(tmp_path / "a.cl", f"kernel void k(global int *out) {{ *out = {name}; }}\n")
    write(tmp_path / "host.c", 'const char *file = "a.cl";\n')
    locale = {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    command = [sys.executable, "-m", "kernel_lsp", "check", "--no-cache", "--output-format", "json", "a.cl"]
    done = subprocess.run(command, cwd=tmp_path, env=os.environ | locale, capture_output=True, check=False)
    (finding,) = json.loads(done.stdout)
    assert (finding["code"], name in finding["message"]) == (code, True)
