"""kernel-lsp beside clangd and clang, on the same files and edits.

python benchmarks/speed.py [--only edits,scale,start,memory,batch,growth] [--names PATTERN] [--kinds PATTERN]
    [--edits 20] [--suffix=-22] [--file PATH -- FLAG...]

`--file` adds a file of your own to the edits: they go at the start of its `main`.
"""

import argparse
import itertools
import json
import os
import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial
from pathlib import Path

import workloads
from lsp_client import Client

OURS = [sys.executable, "-m", "kernel_lsp"]
STAND_INS = Path(__file__).parents[1] / "kernel_lsp/frontends/clang/headers"
# clangd and clang get the same stand-in headers, since an SDK's would only slow them down.
CUDA = ["-xcuda", "-nocudainc", "-nocudalib", "--cuda-host-only", "-Xclang", "-target-sdk-version=12.0"]
CUDA += ["-include", f"{STAND_INS}/gpu/prelude.h", f"-I{STAND_INS}/include", f"-isystem{STAND_INS}/wrappers"]
THEIR_FLAGS = {".cl": ["-xcl", "-cl-std=CL3.0", "--target=spir64"], ".cu": CUDA}
PAUSE_SECONDS = 0.15
EMPTY_SERVER = """\
from lsprotocol.types import PublishDiagnosticsParams
from pygls.lsp.server import LanguageServer

server = LanguageServer("", "")

@server.feature("textDocument/didOpen")
def opened(params):
    server.text_document_publish_diagnostics(PublishDiagnosticsParams(params.text_document.uri, [], 0))

server.start_io()
"""


def project(folder, files, flags=()):
    folder.mkdir()
    for name, text in files.items():
        (folder / name).write_text(text)
    (folder / "kernel-lsp.toml").write_text(f'compile.sdk = "none"\ncompile.flags = {json.dumps(list(flags))}\n')
    theirs = folder / "theirs"
    theirs.mkdir()
    entries = [{"directory": str(folder), "file": name, "arguments": clang(folder / name, flags)} for name in files]
    (theirs / "compile_commands.json").write_text(json.dumps(entries))
    return [folder / name for name in files]


@cache
def built_in_headers():
    """Without clang's wrappers for CUDA, which the stand-ins replace."""
    folder = subprocess.check_output([f"clang{ARGUMENTS.suffix}", "-print-resource-dir"], text=True).strip()
    return ["-nobuiltininc", "-idirafter", f"{folder}/include", "--cuda-path=/nonexistent"]


def clang(path, flags=()):
    flags = [*flags, *built_in_headers()] if path.suffix == ".cu" else flags
    return [f"clang++{ARGUMENTS.suffix}", *THEIR_FLAGS.get(path.suffix, []), *flags, "-fsyntax-only", str(path)]


def our_server(folder):
    return Client([*OURS, "server"], folder)


def servers(folder):
    yield our_server(folder)
    yield Client(
        [f"clangd{ARGUMENTS.suffix}", "--background-index=false", f"--compile-commands-dir={folder}/theirs"], folder
    )


def row(what, ours, theirs, unit="ms", scale=1000):
    print(f"| {what} | {ours * scale:,.1f} {unit} | {theirs * scale:,.1f} {unit} | {ours / theirs:.2f} |", flush=True)


def percentile_95(values):
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def timed(client, path, versions, text_of, wait):
    """The times of a run of edits, after three that warm up. `text_of(n)` is the text after the nth."""
    times = []
    for number in range(1, ARGUMENTS.edits + 4):
        text, version = text_of(number), next(versions)
        start = time.perf_counter()
        client.change(path, version, text)
        times.append(wait(version) - start)
        settle(client, path)
        time.sleep(PAUSE_SECONDS if number > 3 else 0.5)
    return times[3:]


def settle(client, path):
    """Symbols are answered once all work on the text is done."""
    client.request("textDocument/documentSymbol", {"textDocument": {"uri": path.as_uri()}})


def timed_kinds(client, path, kinds):
    """Harmless edits, until the final diagnostics; a mistake, until it shows; and a hover right after an edit."""
    text, versions = path.read_text(), itertools.count(1)
    at = re.compile(r"\w+\(").search(text, text.find('"jit"') + 1).start()
    position = {"line": text.count("\n", 0, at), "character": at - text.rfind("\n", 0, at)}

    def final(version):
        end = client.final_diagnostics(path, version)
        assert ARGUMENTS.file or not client.unchecked, client.unchecked
        return end

    def hover(_):
        return client.request("textDocument/hover", {"textDocument": {"uri": path.as_uri()}, "position": position})

    def mistake(number):
        """Each tool gets one that it reports, in a text that had none."""
        version, harmless = next(versions), workloads.same_line(path.suffix, text, number)
        client.change(path, version, harmless)
        settle(client, path)
        time.sleep(PAUSE_SECONDS)
        if client.process.args[0] == sys.executable and '"jit", 1' in text:
            return harmless.replace('"jit", 1', '"jit", 9', 1)
        return text.replace(workloads.MARK, "+ typo")

    runs = {kind: (partial(edit, path.suffix, text), final) for kind, edit in workloads.EDITS.items()}
    runs["mistake"] = mistake, lambda version: client.diagnostics(path, version, bool)
    runs["hover"] = partial(workloads.same_line, path.suffix, text), hover
    client.open(path)
    times = {kind: timed(client, path, versions, *runs[kind]) for kind in runs if re.search(kinds, kind)}
    client.close()
    return times


def edits(top, files):
    for name, text, flags in files:
        (path,) = project(top / f"edits-{name}", {name: text}, flags)
        results = [timed_kinds(client, path, ARGUMENTS.kinds) for client in servers(path.parent)]
        for kind in results[0]:
            for title, measure in (("median", statistics.median), ("95th percentile", percentile_95)):
                row(f"{name}: {kind}, {title}", *(measure(each[kind]) for each in results))


def scale(top, _files):
    results = []
    for lines in (20_000, 2000):
        (path,) = project(top / f"scale-{lines}", {"stencil.cu": workloads.cuda(lines)})
        results.append(timed_kinds(our_server(path.parent), path, "^body"))
    for kind in results[0]:
        row(f"20,000 lines of CUDA against 2,000: {kind}, median", *(statistics.median(each[kind]) for each in results))


def until_opened(client, path):
    taken = client.open(path) - client.started
    client.close()
    return taken


def start(top, files):
    """From the start of the process to the final diagnostics. The servers take turns, so that they meet one load."""
    for name, text, flags in files:
        (path,) = project(top / f"start-{name}", {name: text}, flags)
        rounds = []
        for _ in range(ARGUMENTS.starts):
            shutil.rmtree(os.environ["XDG_CACHE_HOME"], ignore_errors=True)
            first = until_opened(our_server(path.parent), path)
            empty = until_opened(Client([sys.executable, "-c", EMPTY_SERVER], path.parent), path)
            rounds.append((first, empty, *(until_opened(client, path) for client in servers(path.parent))))
        first, empty, again, theirs = map(statistics.median, zip(*rounds, strict=True))
        for title, ours in (("first opening", first), ("reopening after a restart", again)):
            row(f"{name}: {title}, less {empty * 1000:.0f} ms for an empty server", ours - empty, theirs)


def memory(top, files):
    paths = project(top / "memory", {f"{n}-{files[n % 3][0]}": files[n % 3][1] for n in range(10)})
    sizes = []
    for client in servers(top / "memory"):
        for path in paths:
            client.open(path)
            for version in (1, 2):
                client.change(path, version, path.read_text().replace(workloads.MARK, f"+ {version}"))
                client.final_diagnostics(path, version)
        time.sleep(2)
        sizes.append(client.megabytes())
        client.close()
    row("memory, ten files open and edited", *sizes, unit="MB", scale=1)


def seconds(run):
    begun = time.perf_counter()
    run()
    return time.perf_counter() - begun


def check(folder):
    environment = {**os.environ, "XDG_CACHE_HOME": str(folder / ".cache")}
    return seconds(
        lambda: subprocess.run([*OURS, "check"], cwd=folder, env=environment, check=True, capture_output=True)
    )


def batch(top, _files):
    files = {f"{n}.cl": workloads.OPENCL.replace("tree_sum", f"sum_{n}") for n in range(100)}
    files |= {f"{n}.cpp": workloads.cpp(first=n) for n in range(90)} | {f"{n}.cu": workloads.cuda() for n in range(10)}
    paths = project(top / "batch", files)
    cold, again = check(top / "batch"), min(check(top / "batch") for _ in range(3))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        theirs = seconds(lambda: list(pool.map(lambda path: subprocess.run(clang(path), check=True), paths)))
    row("cold `check` of 200 files, against clang", cold, theirs, unit="s", scale=1)
    floor = min(seconds(lambda: subprocess.run([sys.executable, "-c", ""], check=True)) for _ in range(3))
    row(
        f"`check` again, less {floor * 1000:.0f} ms for an empty Python, against the cold run",
        again - floor,
        cold,
        unit="s",
        scale=1,
    )


def growth(top, _files):
    for title, make, small in (
        ("files", lambda count: {f"{n}.cl": workloads.OPENCL + f"// {n}" for n in range(count)}, 200),
        ("lines of CUDA", lambda count: {"a.cu": workloads.cuda(count)}, 2000),
    ):
        times = [check(project(top / f"{title}-{count}", make(count))[0].parent) for count in (small * 10, small)]
        row(f"{small * 10:,} {title}, against {small:,}", *times, unit="s", scale=1)


def main():
    files = [
        ("sum.cl", workloads.OPENCL, []),
        ("smooth.cpp", workloads.cpp(), []),
        ("stencil.cu", workloads.cuda(), []),
    ]
    if ARGUMENTS.file:
        text = re.sub(
            r"(?m)^(int main.*\s*\{)",
            rf"{workloads.TOP}\1 (void)(0 {workloads.MARK});",
            ARGUMENTS.file.read_text(),
            count=1,
        )
        files.append((ARGUMENTS.file.name, text, ARGUMENTS.flags))
    files = [each for each in files if re.search(ARGUMENTS.names, each[0])]
    print("| What | kernel-lsp | Against | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        os.environ["XDG_CACHE_HOME"] = os.path.join(folder, "cache")
        for part in (edits, scale, start, memory, batch, growth):
            if part.__name__ in ARGUMENTS.only:
                part(Path(folder), files)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="edits,scale,start,memory,batch,growth")
    parser.add_argument("--names", default="", help="a pattern for the files to edit")
    parser.add_argument("--kinds", default="", help="a pattern for the kinds of edit")
    parser.add_argument("--edits", type=int, default=20, help="of each kind")
    parser.add_argument("--starts", type=int, default=7)
    parser.add_argument("--suffix", default="-22", help="of clang's and clangd's names")
    parser.add_argument("--file", type=Path)
    parser.add_argument("flags", nargs="*")
    ARGUMENTS = parser.parse_args()
    main()
