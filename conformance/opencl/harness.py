"""What the comparisons share: running a real runtime, and asking kernel-lsp."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from runtime import MARKER

RUNTIME = Path(__file__).with_name("runtime.py")


def output_of_launches(library, source, launches, *, wrapper=(), environment=None):
    """What was printed during each launch; None for one that the runtime did not survive."""
    listed = source.with_suffix(".json")
    outputs = []
    while len(outputs) < len(launches):
        listed.write_text(json.dumps(launches[len(outputs) :]))
        done = subprocess.run(
            [*wrapper, sys.executable, RUNTIME, library, source, listed],
            env={**os.environ, **(environment or {})},
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            errors="replace",
        )
        _, *parts = re.split(rf"{MARKER} \w+\n", done.stdout)
        if not parts:
            sys.exit(f"the runtime did not start:\n{done.stdout[-2000:]}")
        outputs += parts[:-1] if f"{MARKER} end" in done.stdout else [*parts[:-1], None]
    return outputs


def inspect(source, settings=None):
    config = [word for key, value in (settings or {}).items() for word in ("--config", f"{key}={json.dumps(value)}")]
    command = [sys.executable, "-m", "kernel_lsp", "inspect", "--no-cache", "--output-format", "json", source, *config]
    report = json.loads(subprocess.run(command, stdout=subprocess.PIPE, check=False).stdout)
    if not report["complete"]:
        sys.exit(f"kernel-lsp could not check the kernels: {report['findings']}")
    return report
