"""Hovers that a report is too small to hold."""

from pathlib import Path

GRID = (Path(__file__).parents[1] / "mlir/samples/grid.mlir").read_text()


async def test_the_server_asks_for_hovers(editor):
    await editor.start()
    editor.open("a.mlir", GRID, "mlir")
    editor.open("a.c", "void f(int n) {\n#pragma unroll 4\n  while (n--);\n}\n", "c")
    assert "basic type `int`" in (await editor.hover("a.mlir", 3, 1)).contents.value
    assert "unroll 4 times" in (await editor.hover("a.c", 1, 3)).contents.value
