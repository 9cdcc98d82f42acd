"""A dump with debug info puts its findings on the lines of its source."""

from pathlib import Path

import pytest

DUMP = """define void @add(ptr %in) !dbg !3 {
  %p = getelementptr i32, ptr %in, i64 1, !spirv.Decorations !{!{i32 6442, i32 0, i32 0}}
  store i32 0, ptr %p, !dbg !DILocation(line: 2, scope: !3)
  ret void
}
!llvm.module.flags = !{!0}
!llvm.dbg.cu = !{!1}
!0 = !{i32 2, !"Debug Info Version", i32 3}
!1 = distinct !DICompileUnit(language: DW_LANG_C, file: !2)
!2 = !DIFile(filename: "add.cpp", directory: "")
!3 = distinct !DISubprogram(name: "add", file: !2, line: 1, spFlags: DISPFlagDefinition, unit: !1)
"""
CODE = "decoration-wrong-direction"


@pytest.mark.parametrize("is_open", [True, False])
async def test_findings_come_and_go_with_the_dump(editor, is_open):
    def shown():
        sent = [params for params in editor.published if params.uri == editor.uri("add.cpp")]
        return [(found.code, found.range.start.line) for found in sent[-1].diagnostics] if sent else None

    Path(editor.root, "add.cpp").write_text("void add(int *in) {\n  in[1] = 0;\n}\n")
    await editor.start()
    if is_open:
        editor.open("add.cpp")
        await editor.shows("add.cpp")
    editor.open("add.ll", DUMP, "llvm")
    await editor.until(lambda: shown() == [(CODE, 1)])
    editor.change("add.ll", DUMP.replace("6442", "6443"))
    await editor.until(lambda: shown() == [])
    editor.change("add.ll", DUMP)
    await editor.until(lambda: shown() == [(CODE, 1)])
    if is_open:
        editor.close("add.cpp")
    else:
        editor.open("add.cpp")
    await editor.catch_up()
    await editor.until(lambda: shown() == [(CODE, 1)])
    editor.close("add.ll")
    await editor.until(lambda: shown() == [])
