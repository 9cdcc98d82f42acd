"""Plants slips in the OpenCL hosts of a checkout, in memory, and counts those that the `launch` rules find.

A text search finds each kernel that is created by a literal name which some kernel of the checkout has. Three slips
are tried apart: a wrong *name*, a wrong *index* in the next call that sets an argument of the same variable, and a
wrong *count*, for which that argument is never set or a functor gets one more type. A slip that has no place is left
out. The findings on the hosts as shipped are printed, to be read.
"""

import argparse
import os
import re
import time
from collections import Counter

from kernel_lsp.areas.area import Analysis
from kernel_lsp.areas.launch import AREA
from kernel_lsp.areas.launch.handles import Handles
from kernel_lsp.areas.launch.opencl_calls import OpenclCalls
from kernel_lsp.areas.launch.signs import handles_kernels
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.compilation.worker_state import WorkerState
from kernel_lsp.context.neighbours import neighbours_of
from kernel_lsp.frontends.c.lexer import KERNEL, closing, uncommented
from kernel_lsp.project.discovery import files_under
from kernel_lsp.project.loader import Project

CREATION = re.compile(
    rb"(?:(?P<assigned>[\w.\[\]>-]+)\s*=\s*(?:clCreateKernel|cl::Kernel)|cl::Kernel\s+(?P<declared>\w+)"
    rb'|(?:make_kernel|KernelFunctor)\s*<(?P<types>[^;]*?)>\s*\w*)\s*\([^,;]+,\s*"(?P<name>\w+)"'
)


def findings(snapshot):
    unit = Unit(snapshot, WorkerState())
    calls = OpenclCalls(
        Handles(unit.source, neighbours_of(unit), unit.stop_if_cancelled), unit.settings.launch_local_memory
    )
    return list(AREA.findings(Analysis(calls.facts)))


def slips(text, creation):
    yield "name", text[: creation.end("name")] + b"_old" + text[creation.end("name") :]
    if creation["types"]:
        yield "count", text[: creation.end("types")] + b", int" + text[creation.end("types") :]
        return
    handle = re.escape(creation["assigned"] or creation["declared"])
    opening = rb"(?<![\w.])(?:clSetKernelArg\s*\(\s*%b\s*,|%b\.setArg\s*\()" % (handle, handle)
    setter = re.compile(opening + rb"\s*([^,]+),")
    if first := setter.search(text, creation.end()):
        yield "index", text[: first.start(1)] + b"99" + text[first.end(1) :]
        # A counter's other values are other arguments, so only its first call goes.
        calls = [each for each in setter.finditer(text) if each[1] == first[1]] if first[1].isdigit() else [first]
        for each in reversed(calls):
            text = text[: each.start()] + b"0" + text[closing(text, each.end()) + 1 :]
        yield "count", text


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout")
    root = os.path.abspath(parser.parse_args().checkout)
    project = Project(folders=[root])
    snapshots = list(map(project.snapshot, sorted(files_under(root, project))))
    kernels = {name for each in snapshots for name in KERNEL.findall(each.data)}
    hosts = [each for each in snapshots if each.language.is_c_family and handles_kernels(each.data)]
    planted, found, slowest = Counter(), Counter(), 0
    for host in hosts:
        name, text, start = os.path.relpath(host.path, root), uncommented(host.data), time.process_time()
        shipped = findings(host)
        slowest = max(slowest, time.process_time() - start)
        for each in shipped:
            print(f"SHIPPED {name}:{each.span.line}: {each.code}: {each.message}")
        for creation in (each for each in CREATION.finditer(text) if each["name"] in kernels):
            missed = []
            for kind, data in slips(text, creation):
                is_found = len(findings(project.snapshot(host.path, data))) > len(shipped)
                planted[kind] += 1
                found[kind] += is_found
                missed += [kind] * (not is_found)
            if missed:
                print(f"missed {name} {creation['name'].decode()}: {', '.join(missed)}", flush=True)
    counts = "; ".join(f"{kind} {found[kind]} of {planted[kind]}" for kind in ("name", "index", "count"))
    print(f"{len(hosts)} hosts; {counts}; CPU at most {slowest:.2f} s a host")


if __name__ == "__main__":
    main()
