"""What ships beside the code: the generated manual, and the wheel's data files."""

import zipfile
from pathlib import Path

from hatchling.builders.wheel import WheelBuilder

from kernel_lsp.cli import reference

ROOT = Path(__file__).parents[2]


def test_the_generated_pages_are_current():
    stale = [path.name for path, text in reference.pages(ROOT / "docs").items() if path.read_text("utf-8") != text]
    assert stale == [], "run `python -m kernel_lsp.cli.reference`"


def test_the_wheel_holds_the_whole_package_with_its_headers(tmp_path):
    (wheel,) = WheelBuilder(str(ROOT)).build(directory=str(tmp_path), versions=["standard"])
    with zipfile.ZipFile(wheel) as archive:
        shipped = set(archive.namelist())
    files = (path for path in (ROOT / "kernel_lsp").rglob("*") if path.is_file() and "__pycache__" not in path.parts)
    assert {path.relative_to(ROOT).as_posix() for path in files} <= shipped
    assert {"JitInterface.h", "cuda_runtime.h", "hip_runtime.h"} <= {Path(name).name for name in shipped}
