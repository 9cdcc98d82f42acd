"""Compares the handler that kernel-lsp names with the one that the real PoCL runs.

    micromamba create -p pocl-7.1 -c conda-forge pocl-cpu=7.1 ocl-icd      # likewise 5.0 and 6.0
    python conformance/opencl/pocl_handlers.py 5.0=pocl-5.0 6.0=pocl-6.0 7.1=pocl-7.1

PoCL logs nothing about its choice, so gdb reports which of its passes set to work. The written kernels must all
agree. The random ones measure how often tangled loops come out otherwise in PoCL's release of LLVM than in ours.
"""

import argparse
import sys
import tempfile
from itertools import product
from pathlib import Path

from harness import inspect, output_of_launches
from kernels import LOOPS, random_kernels, source_of

OLD_PASSES = {
    "FULL_REPLICATION": ["pocl::WorkitemReplicationImpl::processFunction"],
    "LOOPS": ["pocl::WorkitemLoopsImpl::processFunction"],
    "CBS": ["formSubCfgs"],
}
NEW_PASSES = {
    "LOOPS": [
        "pocl::WorkitemLoopsImpl::createLoopAround",
        "pocl::WorkitemLoopsImpl::releaseParallelRegions",
        "pocl::Kernel::getParallelRegions",
    ],
    "CBS": ["pocl::SubCFGFormation::formSubCfgs"],
}
FEW = {name: LOOPS[name] for name in ("no_barrier", "straight", "with_break")}


def matrix(version, random_count):
    """The kernels, method, threshold, local sizes and compiler flags of each run."""
    group = [[8, 1, 1]]
    if version == "7.1":
        yield LOOPS | random_kernels(random_count, with_varying_conditions=False), "auto", 2, group
        yield LOOPS, "auto", 2, group, "-cl-opt-disable"
        yield FEW | {name: LOOPS[name] for name in ("fence_only", "copy_only", "in_callee")}, "cbs", 2, group
        yield from ((FEW, method, 2, [[1, 1, 1]]) for method in ("auto", "loops", "loopvec", "repl", "CBS"))
        return
    yield FEW, "auto", 2, [[1, 1, 1], [2, 1, 1], [3, 1, 1], [2, 2, 1], "dynamic"]
    yield FEW, "auto", 8, [[4, 2, 1], [3, 3, 1]]
    yield FEW, "auto", 0, [[1, 1, 1]]
    yield FEW, "repl", 2, [[4, 1, 1], "dynamic"]
    yield from ((FEW, method, 2, [[2, 1, 1]]) for method in ("loopvec", "Loops"))
    # Without a barrier these releases choose CBS and then run the pass of LOOPS, which gdb cannot tell apart.
    yield {name: body for name, body in FEW.items() if "SYNC" in body}, "cbs", 2, group


def real_handlers(version, prefix, source, launches, variables):
    passes = NEW_PASSES if version == "7.1" else OLD_PASSES
    commands = ["set breakpoint pending on", "set print thread-events off", "set auto-solib-add off"]
    commands += ["catch load libpocl", "run", "sharedlibrary libpocl", "delete"]
    commands += [f'dprintf {name},"@ran {handler}\\n"' for handler, names in passes.items() for name in names]
    gdb = ["gdb", "-batch", "-nx", *(word for command in (*commands, "continue") for word in ("-ex", command))]
    with tempfile.TemporaryDirectory() as cache:
        environment = {"OCL_ICD_VENDORS": str(prefix / "etc/OpenCL/vendors"), "POCL_CACHE_DIR": cache, **variables}
        library = prefix / "lib/libOpenCL.so.1"
        outputs = output_of_launches(library, source, launches, wrapper=[*gdb, "--args"], environment=environment)
    return [output and "+".join(handler for handler in passes if f"@ran {handler}" in output) for output in outputs]


def compare(version, prefix, source, random_count):
    for kernels, method, threshold, sizes, *flags in matrix(version, random_count):
        source.write_text(source_of(kernels))
        variables = {"POCL_WORK_GROUP_METHOD": method, "POCL_FULL_REPLICATION_THRESHOLD": str(threshold)}
        settings = {"pocl.version": version, "pocl.method": method, "pocl.replication-threshold": threshold}
        variables["POCL_EXTRA_BUILD_FLAGS"], settings["compile.flags"] = " ".join(flags), flags
        ours = {
            (kernel["name"], str(size)): kernel["handler"]
            for size in sizes
            for kernel in inspect(source, settings | {"pocl.local-size": size})["kernels"]
        }
        for is_dynamic in sorted({size == "dynamic" for size in sizes}):
            pairs = list(product(kernels, (size for size in sizes if (size == "dynamic") == is_dynamic)))
            launches = [[name, [1, 1, 1] if is_dynamic else size, 2, 1] for name, size in pairs]
            variables["POCL_WORK_GROUP_SPECIALIZATION"] = "0" if is_dynamic else "1"
            for (name, size), real in zip(
                pairs, real_handlers(version, prefix, source, launches, variables), strict=True
            ):
                case = f"{version} {method}, threshold {threshold}, size {size} {flags}: {name}: {kernels[name]}"
                yield name in LOOPS, case, ours[name, str(size)], real


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("installs", nargs="+", metavar="VERSION=PREFIX")
    parser.add_argument("--random", type=int, default=60, metavar="N", help="random kernels for 7.1 (default: 60)")
    arguments = parser.parse_args()
    failed = False
    for version, _, prefix in (install.partition("=") for install in arguments.installs):
        with tempfile.TemporaryDirectory() as folder:
            results = list(compare(version, Path(prefix).resolve(), Path(folder, "kernels.cl"), arguments.random))
        for _, case, ours, real in results:
            if ours != real:
                print(f"{case}\n    kernel-lsp: {ours}; PoCL: {'crashed' if real is None else real or 'not seen'}")
        for title, is_written in (("written", True), ("random", False)):
            if agreements := [ours == real for kind, _, ours, real in results if kind == is_written]:
                print(f"PoCL {version}, {title} kernels: {sum(agreements)} of {len(agreements)} agree")
                failed |= is_written and not all(agreements)
    return int(failed)


if __name__ == "__main__":
    sys.exit(main())
