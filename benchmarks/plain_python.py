"""What Python files with no kernel add to `check`: the median of five runs, beside an empty folder."""

import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

FILES = 2000


def seconds(folder: Path) -> float:
    start = time.perf_counter()
    subprocess.run(
        [sys.executable, "-m", "kernel_lsp", "check", "--no-cache", "."], cwd=folder, capture_output=True, check=False
    )
    return time.perf_counter() - start


def main() -> None:
    with tempfile.TemporaryDirectory() as empty, tempfile.TemporaryDirectory() as full:
        for number in range(FILES):
            path = Path(full, f"package_{number // 20}", f"module_{number}.py")
            path.parent.mkdir(exist_ok=True)
            path.write_text(
                "".join(f"def step_{at}(values):\n    return values[{at}] + {number}\n\n" for at in range(100))
            )
        for name, folder in (("no file", empty), (f"{FILES} files", full)):
            print(f"{name}: {statistics.median(seconds(Path(folder)) for _ in range(5)):.2f} s")


if __name__ == "__main__":
    main()
