"""Cache options, host access and source lines, as the command line and the editor get them."""

import json
import os
from pathlib import Path

import pytest
from support import write

from kernel_lsp.areas.decoration.table import DecorationTable
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText

EXAMPLE = (Path(__file__).parents[2] / "examples" / "cache_hints.ll").read_text()
LOAD, STORE = 6442, 6443
DEBUG_INFO = """
!llvm.module.flags = !{!10}
!llvm.dbg.cu = !{!11}
!10 = !{i32 2, !"Debug Info Version", i32 3}
!11 = distinct !DICompileUnit(language: DW_LANG_C, file: !12)
!12 = !DIFile(filename: "add.py", directory: "/built/elsewhere")
!13 = distinct !DISubprogram(name: "add", file: !12, line: 1, spFlags: DISPFlagDefinition, unit: !11)
!14 = !DIFile(filename: "accessor.hpp", directory: "/opt/intel/include/sycl")
!15 = distinct !DISubprogram(name: "get", file: !14, line: 1, spFlags: DISPFlagDefinition, unit: !11)
!16 = !DILocation(line: 900, column: 3, scope: !15, inlinedAt: !DILocation(line: 2, column: 5, scope: !13))
"""


def accessing(number, controls):
    access = "%v = load i32, ptr %p" if number == LOAD else "store i32 0, ptr %p"
    nodes = ", ".join(f"!{{i32 {number}, i32 {level}, i32 {control}}}" for level, control in controls.items())
    return f"define void @f(ptr %p) !spirv.ParameterDecorations !{{!{{{nodes}}}}} {{\n  {access}\n  ret void\n}}\n"


@pytest.mark.parametrize(
    ("platform", "number", "controls", "name", "value"),
    [
        ("pvc", LOAD, {0: 3}, "LSC_L1IAR_WB_L3C_WB", 7),
        ("pvc", LOAD, {0: 0, 2: 0}, "LSC_L1UC_L3UC", 1),
        ("pvc", LOAD, {0: 1, 1: 1, 2: 0}, "LSC_L1C_WT_L3UC", 3),
        ("pvc", LOAD, {5: 0}, None, None),
        ("pvc", STORE, {1: 2}, "LSC_L1UC_L3C_WB", 2),
        ("dg2", STORE, {1: 2}, "LSC_L1IAR_WB_L3C_WB", 7),
        ("ptl", STORE, {1: 0}, None, None),
        ("mtl", LOAD, {1: 4}, None, None),
        ("lnl", LOAD, {1: 4}, "LSC_L1C_L3CC", 9),
        ("bmg", LOAD, {0: 3, 1: 3}, "LSC_L1IAR_L3IAR", 10),
        ("cri", LOAD, {0: 0}, None, None),
        ("cri", LOAD, {1: 0, 2: 0}, None, None),
        ("cri", LOAD, {0: 2, 2: 0}, "LSC_LDCC_L1S_L2UC_L3C", 27),
        ("cri", LOAD, {0: 0, 1: 4, 2: 0}, "LSC_LDCC_L1UC_L2C_L3C", 21),
        ("cri", LOAD, {0: 3, 1: 3}, "LSC_LDCC_L1IAR_L2IAR_L3IAR", 30),
        ("cri", STORE, {0: 3, 1: 2, 2: 2}, None, None),
        ("cri", STORE, {0: 2, 1: 0}, "LSC_STCC_L1WB_L2UC_L3UC", 29),
        ("cri", STORE, {0: 2, 1: 0, 2: 2}, "LSC_STCC_L1WB_L2UC_L3WB", 31),
    ],
)
def test_the_option_and_the_fix_for_none(checker, platform, number, controls, name, value):
    text, config = accessing(number, controls), {"intel.platform": platform}
    (access,) = checker.inspect("a.ll", text, config=config)["accesses"]
    assert (access["cache_option"], access["value"]) == (name, value)
    report = checker.report("a.ll", config=config)
    if name is None and min(controls) < 3:
        ((fix,),) = [finding.fixes for finding in report.findings]
        assert checker.codes("a.ll", SourceText(report.path, text.encode()).edited(fix.edits), config=config) == []


@pytest.mark.parametrize(
    ("name", "platform", "reason"),
    [
        ("read_16b_8r16x2c", "pvc", None),
        ("read_16b_8r32x2c", "pvc", "spans 128 bytes"),
        ("read_32b_3r8x1c", "pvc", "power of two"),
        ("read_8b_1r4x2c", "pvc", "must fill a register"),
        ("read_8b_8r2x1c", "pvc", "width must be from 4"),
        ("write_16b_8r16x2c", "pvc", "count must be 1"),
        ("read_transform_8b_32r32x1c", "pvc", "from 4 to 16"),
        ("read_transform_8b_32r32x1c", "bmg", None),
        ("read_transform_32b_8r8x1c", "bmg", "8 or 16 bits"),
        ("read_transpose_64b_16r4x1c", "bmg", "height must be 8"),
        ("read_transpose_64b_16r8x1c", "cri", None),
        ("prefetch_8b_8r256x1c", "ptl", "width must be"),
        ("prefetch_64b_8r8x4c", "cri", None),
    ],
)
def test_block_shapes(checker, name, platform, reason):
    name = f"intel_sub_group_2d_block_{name}"
    callee = f"void @_Z{len(name)}{name}PU3AS1v"
    text = f"declare {callee}(ptr)\ndefine void @f(ptr %p) {{\n  call {callee}(ptr %p)\n  ret void\n}}\n"
    findings = checker.report("a.ll", text, config={"intel.platform": platform}).findings
    assert [reason in finding.message for finding in findings] == ([True] if reason else [])


@pytest.mark.parametrize(
    "saved",
    [
        EXAMPLE.encode(),
        EXAMPLE.replace("\n", "\r\n").encode("utf-8-sig"),
        EXAMPLE.replace("\n", "\r").encode(),
        EXAMPLE.replace("Both", "Bôth").replace("  ", "\t").encode("latin-1"),
        EXAMPLE.replace("%row =", '%"row" =').encode(),
    ],
)
def test_the_example_however_it_is_saved(run, saved):
    report = json.loads(run("inspect", write("my dump.LL", saved), "--output-format", "json").out)
    assert [(each["line"], each["value"]) for each in report["accesses"]] == [(6, 5), (9, None)]
    assert [(each["line"], each["code"]) for each in report["findings"]] == [(9, "decoration-hint-lost")]
    assert "line 6: load: LSC_L1S_L3UC (5), L1 streaming, L3 uncached" in run("inspect", "my dump.LL").out


def test_host_access_reaches_the_manifest_only_from_a_valid_module(run):
    text = '@"my var" = global i32 0, !spirv.Decorations !{!{i32 6147, i32 3, !"a\\22b"}}\n'
    manifest = json.loads(run("manifest", "--stdout", write("a.ll", text)).out)
    assert manifest["host_access"] == [{"global": "my var", "name": 'a"b', "mode": "none"}]
    assert "host_access" not in json.loads(run("manifest", "--stdout", write("a.ll", text + "@b = oops\n")).out)


def test_a_finding_names_the_users_line_and_not_the_librarys(checker):
    source = write(checker.folder / "add.py", "def add():\n    b = load(cell)\n")
    text = EXAMPLE.replace("i64 %i) {", "i64 %i) !dbg !13 {").replace("%cell, align 4", "%cell, align 4, !dbg !16")
    (finding,) = checker.report("add.llir", text + DEBUG_INFO).findings
    assert finding.message.endswith("(add.py:2)")
    assert finding.related[-1] == (Span(str(source), 2, 5, 2, 19), "compiled from here")
    assert checker.inspect("add.llir")["accesses"][1]["source"] == os.path.normpath("/built/elsewhere/add.py:2")


@pytest.mark.parametrize(
    ("text", "flags", "is_sycl"),
    [
        ("#if 0\n#include <sycl/sycl.hpp>\n#endif\n", [], True),
        ("namespace sycl { int queue; }\nint &q = sycl::queue;\n", ["-fsycl"], True),
        ("namespace sycl { int queue; }\nint &q = sycl::queue;\n", [], False),
        (
            '/*\n#include <sycl/sycl.hpp>\n*/\nconst char *s = "#include <CL/sycl.hpp> sycl::queue";\n',
            ["-fsycl"],
            False,
        ),
    ],
)
def test_only_sycl_gets_the_note(checker, text, flags, is_sycl):
    findings = checker.report("my app.cpp", text, flags=flags).findings
    assert [finding.code for finding in findings] == ["not-checked"] * is_sycl
    assert all("-only -g -O2 'my app.cpp' -o 'my app.bc'`" in finding.message for finding in findings)


def test_the_note_on_sycl_comes_before_its_missing_header(checker):
    (finding,) = checker.report("app.cpp", "#include <sycl/sycl.hpp>\nsycl::queue queue;\n").findings
    assert "icpx -fsycl" in finding.message


def test_sycl_properties_that_are_not_yet_decorations_get_a_note(checker):
    text = '@s = constant [21 x i8] c"sycl-cache-read-hint\\00"\n'
    text += "declare ptr @llvm.ptr.annotation.p0.p0(ptr, ptr, ptr, i32, ptr)\n"
    assert checker.codes("a.ll", text) == ["not-checked"]


def editor_table(checker, name, text):
    *_, report = checker.worker.reports(checker.snapshot(name, text), interactive=True)
    (table,) = [table for table in report.tables if isinstance(table, DecorationTable)]
    return table, lambda line, column: Span(report.path, line, column, line, column)


def starts(spans):
    return [span.start for span in spans]


def test_navigation_needs_no_decoration(checker):
    text = """%pair = type { i32, i32 }
@"g" = global %pair zeroinitializer
define i32 @f(i32 %n) #0 {
  %v = add i32 %n, %n ; %v @g
  br label %done, !note !7
done:
  ret i32 %v
}
define i32 @other() {
  %v = call i32 @f(i32 ptrtoint (ptr @g to i32))
  %s = alloca %pair
  ret i32 %v
}
attributes #0 = { nounwind }
!7 = !{!"%v @g"}
"""
    table, at = editor_table(checker, "a.ll", text)
    uses = [(4, 17), (7, 12), (12, 12), (5, 13), (5, 26), (10, 18), (10, 39), (11, 16), (3, 24)]
    found = [starts(table.definitions(at(*use))) for use in uses]
    assert found == [
        [place] for place in [(3, 19), (4, 3), (10, 3), (6, 1), (15, 1), (3, 12), (2, 1), (1, 1), (14, 12)]
    ]
    assert starts(table.references(at(4, 3))) == [(4, 3), (7, 11)]
    assert starts(table.references(at(2, 2))) == [(2, 1), (10, 38)]
    assert starts(table.references(at(15, 1))) == [(5, 25), (15, 1)]
    assert [symbol.name for symbol in table.symbols(at(1, 1).path)] == ["@f", "@other", "%pair", "@g", "!7"]
    assert not any(isinstance(table, DecorationTable) for table in checker.report("a.ll").tables)


def test_hover_on_an_attachment_spells_its_list_out(checker):
    table, at = editor_table(checker, "a.ll", EXAMPLE)
    assert "L1 streaming, L3 uncached: `LSC_L1S_L3UC` (5)" in table.hover(at(5, 79)).markdown


def test_navigation_in_spirv(checker):
    text = (
        'OpName %f "run"\n%void = OpTypeVoid\n%t = OpTypeFunction %void\n%f = OpFunction %void None %t\nOpFunctionEnd\n'
    )
    table, at = editor_table(checker, "a.spvasm", text)
    assert starts(table.definitions(at(1, 9))) == [(4, 1)]
    assert starts(table.references(at(2, 1))) == [(2, 1), (3, 21), (4, 17)]
    assert [(symbol.name, symbol.detail) for symbol in table.symbols(at(1, 1).path)] == [("%f", "run")]
