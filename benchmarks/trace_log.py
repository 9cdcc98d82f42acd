"""Time and peak memory of `kernel-lsp trace` as the log grows tenfold, up to 1 GB. The log is piped, not stored.

python benchmarks/trace_log.py
"""

import os
import subprocess
import sys
import time

STEP = (
    "[{rank}] step {n}: residual 1.5e-07, 412 iterations, and more of the program's own output\n"
    "[{rank}] [ArgSpec] Replaced Function _Z4stepid ArgNo 0 with value i32 {n}\n"
    "[{rank}] [ArgSpec] Replaced Function _Z4stepid ArgNo 1 with value double 1.000000e-01\n"
)

for megabytes in (100, 1000):
    start = time.perf_counter()
    process = subprocess.Popen([sys.executable, "-m", "kernel_lsp", "trace", "-"], stdin=-1, stdout=-1, stderr=-1)
    block, written = "".join(STEP.format(rank=n % 64, n=f"@{n}") for n in range(4000)).encode(), 0
    while written < megabytes * 1e6:
        written += process.stdin.write(block.replace(b"@", b"%d" % (written // len(block))))
    process.stdin.close()
    assert b"1,000 values or more" in process.stdout.read()
    usage = os.wait4(process.pid, 0)[2]
    print(f"{megabytes} MB: {time.perf_counter() - start:.1f} s, peak memory {usage.ru_maxrss >> 10} MB")
