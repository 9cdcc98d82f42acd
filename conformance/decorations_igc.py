"""Compares our cache options with what IGC's own tests expect: python conformance/decorations_igc.py IGC_CHECKOUT."""

import json
import re
import subprocess
import sys
from collections import Counter
from itertools import product
from pathlib import Path

from kernel_lsp.areas.decoration.shapes import Shape

SUITES = (
    "IGC/Compiler/tests/HandleSpirvDecorationsMetadata/CacheControls",
    "IGC/Compiler/tests/Subgroup2DBlockIoResolution",
    "IGC/ocloc_tests/features/cache_controls",
    "IGC/ocloc_tests/SPIRV-extensions/SPV_INTEL_cache_controls",
)
HOST_ACCESS = "IGC/ocloc_tests/ZEBinary/long-host-access-name.ll"
# How the assembly spells options 1 to 10.
LOADS = "uc.uc uc.ca ca.uc ca.ca st.uc st.ca ri.ca uc.cc ca.cc ri.ri"
STORES = "uc.uc uc.wb wt.uc wt.wb st.uc st.wb wb.wb"
VALUES = {name: value for names in (LOADS, STORES) for value, name in enumerate(names.split(), 1)}


def inspect(path, platform):
    words = ["inspect", path, "--output-format", "json", "--no-cache", "--config", f"intel.platform={platform}"]
    return json.loads(subprocess.run([sys.executable, "-m", "kernel_lsp", *words], capture_output=True).stdout)


def allowed_values(check, text):
    """What one CHECK allows; None stands for no option. Empty if it is about something else."""
    if found := re.search(r"!lsc\.cache\.ctrl(?: \[\[(\w+):)?", check):
        return {int(re.search(rf"\[\[{found[1]}\]\] = !{{i32 (\d+)", text)[1])} if found[1] else set(range(1, 11))
    if found := re.search(r"GenISA\.LSCPrefetch.*i32 ([{}|\d]+)\)", check):
        return set(map(int, re.findall(r"\d+", found[1])))
    if found := re.match(r"lsc_\w+\.ugm(?:\.(\w\w\.\w\w))? ", check):
        return {VALUES.get(found[1])}
    return {None} if "Unsupported cache controls" in check else set()


def option_comparisons(text, platform, accesses):
    """A CHECK is about the next access of its direction in its kernel. One access may have several."""
    expected = {}
    lines = text.splitlines()
    for number, line in enumerate(lines, 1):
        check = re.search(rf"CHECK(?:-{platform.upper()})?: *(.*)", line)
        if check and (allowed := allowed_values(check[1], text)):
            end = next(at for at in range(number, len(lines)) if "ret void" in lines[at])
            is_store = check[1].startswith(("store", "lsc_store"))
            same = (each for each in accesses if each["kind"].endswith(("store", "write")) == is_store)
            if access := next((each for each in same if number < each["line"] <= end), None):
                expected[access["line"]] = allowed & expected.get(access["line"], allowed)
            elif allowed != {None}:
                yield "option", allowed, "no access"
    for access in accesses:
        # `inspect` gives no option for a dropped hint; the hover tells that a 2D prefetch then gets 4.
        value = access["value"] or (4 if access["kind"] == "2d-block-prefetch" and "__spirv_Sub" in text else None)
        yield "option", expected.get(access["line"], set()), value


def comparisons(path, platform):
    """What is compared, what the test expects, and what we say."""
    text = path.read_text()
    report = inspect(path, platform)
    found = Counter(each["code"] for each in report["findings"] if each["severity"] != "info")
    accesses = report.get("accesses", [])
    if "joint_matrix" in path.name or "SPIRV-extensions" in str(path):
        # These expect no option of ours: only that the hints are there, and none is called lost.
        yield "no false finding", {0}, found.total() - found["decoration-unsupported"]
    elif "2DBlockIoResolution" in str(path):
        yield "shape errors", {text.count("CHECK: error")}, found["decoration-block-shape"]
    elif path.name == Path(HOST_ACCESS).name:
        names = re.findall(r'!"(host_var_\w+)"', text)
        yield "host name", set(names), "".join(each["name"] for each in report["host_access"])
    else:
        yield from option_comparisons(text, platform, accesses)
        dropped = sum(access["value"] is None for access in accesses)
        yield "warnings", {dropped}, found["decoration-unsupported"]
        yield "no false finding", {0}, found.total() - found["decoration-unsupported"] - found["decoration-prefetch-l1"]


def library_differences(checkout):
    text = next(checkout.rglob("IBiF_Sub_Groups.cl")).read_text()
    pattern = r"^DEFN_\w+\(intel_sub_group_2d_block_(?:read_)?([a-z]+)_(\d+)b_(\d+)r(\d+)x(\d+)c"
    defined = {Shape(op, int(b), int(w), int(h), int(n)) for op, b, h, w, n in re.findall(pattern, text, re.MULTILINE)}
    powers = [2**exponent for exponent in range(9)]
    every = (Shape(*parts) for parts in product({shape.operation for shape in defined}, *[powers] * 4))
    return len(defined), defined ^ {shape for shape in every if shape.is_in_library}


def main(checkout):
    paths = [*sorted(path for suite in SUITES for path in (checkout / suite).rglob("*.ll")), checkout / HOST_ACCESS]
    agreed, total, failed = Counter(), Counter(), set()
    for path in paths:
        devices = set(re.findall(r"(?:-device |-platform)(pvc|dg2|cri|bmg|xe2)", path.read_text()))
        for platform in sorted(device.replace("xe2", "bmg") for device in devices):
            for what, expected, ours in comparisons(path, platform):
                total[what] += 1
                agreed[what] += ours in expected
                if ours not in expected:
                    failed.add(path)
                    print(f"{path.relative_to(checkout)} on {platform}: {what}: expected {expected}, we say {ours}")
    for what in total:
        print(f"{what}: {agreed[what]} of {total[what]}")
    print(f"files: {len(paths) - len(failed)} of {len(paths)}")
    count, differences = library_differences(checkout)
    print(f"2D built-ins in the library: {count}, differences: {sorted(differences)}")
    return bool(failed or differences)


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1])))
