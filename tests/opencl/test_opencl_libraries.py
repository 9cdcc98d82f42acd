"""Checking against libraries, and linking with them."""

import json
import random
import re
import subprocess
import sys
from pathlib import Path

import pytest
from support import write

HEAD = 'target datalayout = "e-i64:64"\ntarget triple = "spir64-unknown-unknown"\n'
MODULE = f"""{HEAD}
define spir_kernel void @blend(ptr addrspace(1) %data, float %x) {{
  %y = call spir_func float @_Z3mixfff(float %x, float 1.0, float 0.25)
  store float %y, ptr addrspace(1) %data
  ret void
}}
declare spir_func float @_Z3mixfff(float, float, float)
"""
MIX = """
%pair = type { float, float }
$_Z3mixfff = comdat any
@0 = private addrspace(2) constant i8 0
@1 = private addrspace(2) constant %pair { float 1.0, float 2.0 }
define linkonce_odr spir_func float @_Z3mixfff(float %a, float %b, float %t) #0 comdat {
  %d = call spir_func float @"the difference"(float %b, float %a)
  %r = call spir_func float @_Z3madfff(float %d, float %t, float %a)
  ret float %r
}
define internal spir_func float @"the difference"(float %a, float %b) {
  %one = load float, ptr addrspace(2) @1, !invariant.load !0
  %r = fsub float %a, %one
  ret float %r
}
define spir_func float @_Z7radiansf(float %d) {
  %r = call spir_func float @lacking(float %d)
  ret float %r
}
declare spir_func float @lacking(float)
attributes #0 = { nounwind }
!0 = !{}
"""
MAD = "define spir_func float @_Z3madfff(float %a, float %b, float %c) {\n  ret float %c\n}\n"
WITHOUT_MAD = "declare spir_func float @_Z3madfff(float, float, float)\n"
ASSEMBLE = "import sys, llvmlite.binding as l; sys.stdout.buffer.write(l.parse_assembly(sys.stdin.read()).as_bitcode())"


@pytest.fixture(scope="module")
def bitcode():
    command = [sys.executable, "-c", ASSEMBLE]
    return subprocess.run(command, input=(HEAD + MIX + MAD).encode(), capture_output=True, check=True).stdout


@pytest.fixture(autouse=True)
def _files(run, bitcode):
    write("blend.ll", MODULE)
    write("whole.bc", bitcode)
    write("cut.bc", bitcode[: len(bitcode) // 8 * 4])
    write("mix.ll", HEAD + MIX + WITHOUT_MAD)
    write("mad.ll", HEAD + MAD)
    write("narrow.ll", 'target datalayout = "e-p:32:32"\n' + MIX + MAD)
    write("doubles.ll", HEAD + "define double @_Z3mixfff(float %a, float %b, float %t) {\n  ret double 0.0\n}\n")


def definitions(path):
    return dict(map(reversed, re.findall(r'^define (internal|).*? @"?([^("]+)', Path(path).read_text(), re.MULTILINE)))


@pytest.mark.parametrize(
    ("libraries", "needed", "unresolved", "finding"),
    [
        (["whole.bc"], ["_Z3madfff", "_Z3mixfff"], [], None),
        (["mad.ll", "mix.ll"], ["_Z3madfff", "_Z3mixfff"], [], None),
        (["narrow.ll", "whole.bc"], ["_Z3madfff", "_Z3mixfff"], [], None),
        (["mix.ll"], ["_Z3mixfff"], ["_Z3madfff"], "builtin-unresolved: .*needs `mad"),
        (["mad.ll"], [], ["_Z3mixfff"], "builtin-unresolved: .*not defined by `mad.ll`"),
        (["doubles.ll"], ["_Z3mixfff"], [], "builtin-mistyped: .*defines it as `double"),
        (["narrow.ll"], ["_Z3mixfff"], [], "builtin-library-unusable: .*32-bit pointers"),
        (["cut.bc"], ["_Z3mixfff"], [], "builtin-library-unusable: .*`cut.bc` is damaged"),
    ],
)
def test_check(checker, libraries, needed, unresolved, finding):
    report = checker.report("blend.ll", config={"builtins.libraries": libraries})
    builtins = next(table.inspect()["builtins"] for table in report.tables if "builtins" in table.inspect())
    assert (builtins["needed"], builtins["unresolved"]) == (needed, unresolved)
    said = [f"{each.code}: {each.message}" for each in report.findings]
    assert (len(said) == 1 and re.match(finding, said[0])) if finding else said == []


def test_no_damage_to_a_library_costs_the_report(checker, bitcode):
    generator = random.Random(4)
    for number in range(8):
        write(
            f"{number}.bc",
            bytes(byte ^ (index > 40 and generator.random() < 0.02) for index, byte in enumerate(bitcode)),
        )
    codes = checker.codes("blend.ll", config={"builtins.libraries": [f"{number}.bc" for number in range(8)]})
    assert codes == ["builtin-library-unusable"] * 8


def test_a_changed_library_is_read_again(run):
    words = "check", "blend.ll", "--config", "builtins.libraries=mix.ll"
    assert run(*words).status == 1
    write("mix.ll", HEAD + MIX + MAD)
    assert run(*words).status == 0


def test_source_finds_an_overload_under_pocls_name(checker):
    write("pocl.ll", 'target triple = "x86_64"\ndefine double @_Z7_cl_cosDv2_f(double %v) {\n  ret double %v\n}\n')
    text = "kernel void k(global float2 *p) { p[get_local_id(0)] = cos(p[1]); barrier(1); }"
    found = checker.inspect("k.cl", text, config={"builtins.libraries": ["pocl.ll"]})["builtins"]
    assert (found["needed"], found["unresolved"]) == (["_Z7_cl_cosDv2_f"], [])


def test_another_kernel_file_may_define_a_function(checker):
    text = "float curve(float v);\nkernel void k(global float *p) { p[0] = curve(p[0]); }"
    write("lib/curves.cl", "// float curve(float v) { return v; }\nfloat f(float v) { return curve(v); }")
    assert checker.codes("k.cl", text) == ["builtin-unresolved"]
    write("lib/curves.cl", "float curve(float v)\n{ return v; }")
    assert checker.codes("k.cl", text) == []


def test_link_takes_only_what_is_needed(run):
    status, _, err = run(
        "link", "blend.ll", "--library", "mad.ll", "--library", "whole.bc", "-o", "out.ll", "--timings"
    )
    assert status == 0
    assert definitions("out.ll") == {
        "blend": "",
        **dict.fromkeys(["_Z3mixfff", "_Z3madfff", "the difference"], "internal"),
    }
    phases = ["index", "read", "find", "load", "link", "internalize", "drop", "verify", "write", "total"]
    assert re.findall(r"^(\w+) +[\d.]+ ms", err, re.MULTILINE) == phases
    described = run("inspect", "out.ll").out
    assert "mix(float, float, float) is a built-in that was linked in from whole.bc. It pulls in" in described


def test_link_options(run):
    layout = "e-i64:64-v16:16"
    words = "--no-internalize", "--triple", "spirv64", "--data-layout", layout
    assert run("link", "blend.ll", "--library", "mix.ll", "mad.ll", "-o", "out.ll", *words).status == 0
    assert definitions("out.ll")["_Z3mixfff"] == ""
    assert f'target datalayout = "{layout}"\ntarget triple = "spirv64"' in Path("out.ll").read_text()


def test_link_source_to_bitcode(run):
    write("k.cl", "kernel void k(global float *p) { p[0] = mix(p[0], p[1], 0.5f); }")
    assert run("link", "k.cl", "--config", "builtins.libraries=whole.bc", "-o", "out.bc").status == 0
    report = json.loads(run("inspect", "out.bc", "--output-format", "json").out)
    assert (report["builtins"]["needed"], report["findings"], report["kernels"][0]["name"]) == ([], [], "k")


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        (["--library", "mix.ll"], 1, "blend.ll:5:29: error[builtin-unresolved]"),
        (["--library", "cut.bc"], 1, "`cut.bc` is damaged"),
        (["--library", "absent.bc"], 2, "absent.bc: there is no such library"),
        (["--library", "whole.bc", "--data-layout", "nonsense"], 2, "--data-layout is not valid"),
        (["--library", "whole.bc", "-o", "whole.bc"], 2, "is an input too"),
        ([], 2, "nothing to link with"),
    ],
)
def test_a_failed_link_writes_nothing(run, words, status, message):
    write("out.bc", "earlier")
    result = run("link", "blend.ll", "-o", "out.bc", *words)
    assert (result.status, message in result.err) == (status, True), result.err
    assert Path("out.bc").read_text() == "earlier"
