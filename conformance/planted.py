"""Plants a divergent twin before each barrier of a checkout, in memory, and counts the files in which one is found.

Only files that hold a barrier count, and no settings are given. A file is *found* if a twin gets an error or a warning,
*noted* if it gets less than that but a note, and *silent* otherwise. The errors and warnings of the file as it is
shipped are printed, to be read. Its CPU time is that of a fresh worker and its compilers.
"""

import argparse
import os
import re
import resource
import statistics
from collections import Counter

from kernel_lsp.engine.worker import Worker
from kernel_lsp.frontends.c.lexer import DIRECTIVE, blank, code_of
from kernel_lsp.project.discovery import files_under
from kernel_lsp.project.loader import Project

ARGUMENTS = rb"\s*\((?:[^();{}]|\([^();{}]*\))*\)"
OPENCL_BARRIER = rb"(?:work_group_)?barrier" + ARGUMENTS
CUDA_BARRIER = (
    rb"__syncthreads\s*\(\s*\)|(?:(?:\w+::)?this_thread_block\(\)|\w*(?:block|cta)\w*)\.sync\s*\(\s*\)"
    rb"|(?:cg|cooperative_groups)::sync\s*\(\s*\w*(?:block|cta)\w*\s*\)"
)
OPENCL_ID, CUDA_ID = b"get_local_id(0)", b"threadIdx.x"
STARTS_A_STATEMENT = re.compile(rb"(?:[;{}):]|\belse)\s*\Z")


def macros_for(pattern, snapshots):
    """The names of the macros that stand for nothing else."""
    definition = re.compile(rb"#\s*define\s+(\w+)(?:\(\))?[ \t]+(?:%b)[ \t;]*\r?\n" % pattern)
    return sorted({name for each in snapshots for name in definition.findall(code_of(each.data))})


def planted(snapshot, spellings, portable_id):
    """The text with the twins, and their lines. Each is followed by the barrier itself, which all threads reach."""
    data, lines = snapshot.data, []
    code = DIRECTIVE.sub(lambda found: blank(found[0]), code_of(data))
    barrier = rb"(?<![\w.>:])(?:(?P<opencl>%b)|(?P<cuda>%b)|(?:%b)\b(?:%b)?)" % (
        *(OPENCL_BARRIER, CUDA_BARRIER),
        *(b"|".join(spellings) or b"(?!)", ARGUMENTS),
    )
    for found in reversed(list(re.finditer(barrier + rb"(?P<end>[ \t]*;|(?=[ \t]*\r?\n(?!\s*\{)))", code))):
        if not STARTS_A_STATEMENT.search(code[: found.start()].rstrip()[-8:]):
            continue
        is_opencl, is_cuda = found["opencl"] or snapshot.language.is_opencl, found["cuda"] or snapshot.language.is_gpu
        thread = OPENCL_ID if is_opencl else CUDA_ID if is_cuda else portable_id
        call = code[found.start() : found.start("end")]
        twin = b"{ if (%b == 0) { %b; } %b; }" % (thread, b" ".join(call.split()), call)
        data = data[: found.start()] + twin + data[found.end() :]
        lines.append(data.count(b"\n", 0, found.start()) + 1)
    return data, set(lines)


def checked(snapshot):
    """The findings, and the CPU seconds."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    with Worker(log=True) as worker:
        *_, report = worker.reports(snapshot, interactive=False)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return report.findings, after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def accusations(findings):
    return [each for each in findings if each.severity in ("error", "warning")]


def lines_of(findings, path):
    barriers = (each for each in findings if each.code.startswith("workitem-barrier"))
    spans = (span for each in barriers for span in (each.span, *(related.span for related in each.related)))
    return {span.line for span in spans if span.path == path}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("checkout")
    parser.add_argument("pattern", nargs="?", default="", help="a regular expression for the paths to measure")
    parser.add_argument("--sdk", default="none", help="the value of `compile.sdk`")
    parser.add_argument("--barrier", action="append", default=[], help="a function of the project that is a barrier")
    parser.add_argument("--planted-only", action="store_true", help="leave out the file as shipped: half the work")
    arguments = parser.parse_args()
    root = os.path.abspath(arguments.checkout)
    project = Project(folders=[root], overrides={"compile.sdk": arguments.sdk})
    snapshots = [each for each in map(project.snapshot, sorted(files_under(root, project))) if each.language.is_source]
    spellings = [*macros_for(OPENCL_BARRIER + b"|" + CUDA_BARRIER, snapshots), *map(str.encode, arguments.barrier)]
    portable_id = next(iter(macros_for(re.escape(OPENCL_ID), snapshots)), CUDA_ID)
    totals, times = Counter(), []
    for clean in (each for each in snapshots if re.search(arguments.pattern, each.path)):
        data, twins = planted(clean, spellings, portable_id)
        if not twins:
            continue
        findings, seconds = checked(project.snapshot(clean.path, data))
        shipped = [each for each in findings if twins.isdisjoint(lines_of([each], clean.path))]
        if not arguments.planted_only:
            shipped, seconds = checked(clean)
        found = twins & lines_of(set(accusations(findings)) - set(shipped), clean.path)
        notes = [each for each in findings if each.code == "not-checked" or lines_of([each], clean.path) & twins]
        outcome = "found" if found else "noted" if notes else "SILENT"
        totals.update({"files": 1, outcome: 1, "twins": len(twins), "twins found": len(found)})
        totals["errors and warnings"] += len(accusations(shipped))
        times.append(seconds)
        print(f"{outcome:6} {len(found):3}/{len(twins):<3} {seconds:5.1f} s  {os.path.relpath(clean.path, root)}")
        for each in (*accusations(shipped), *([] if found else notes[:1])):
            place = f"{os.path.relpath(each.span.path, root)}:{each.span.line}"
            print(f"    {place}: {each.severity} {each.code}: {each.message[:300]}")
        print(end="", flush=True)
    print(
        f"{totals['found']} of {totals['files']} files found, {totals['noted']} noted, {totals['SILENT']} silent; "
        f"{totals['twins found']} of {totals['twins']} twins; "
        f"{totals['errors and warnings']} errors and warnings as shipped; "
        f"CPU median {statistics.median(times or [0]):.1f} s, maximum {max(times, default=0):.1f} s"
    )


if __name__ == "__main__":
    main()
