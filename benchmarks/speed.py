"""kernel-lsp beside clangd and clang, on the same files and edits.

python benchmarks/speed.py [--only edits,start,memory,batch] [--edits 40] [--suffix=-22] [--file PATH -- FLAG...]

`--file` adds a file of your own to the edits: they go at the start of its `main`.
"""

import argparse
import json
import os
import queue
import re
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from pathlib import Path

import psutil
import workloads

OURS = [sys.executable, "-m", "kernel_lsp"]
STAND_INS = Path(__file__).parents[1] / "kernel_lsp/frontends/clang/headers"
# clangd and clang get the same stand-in headers, since an SDK's would only slow them down.
CUDA = ["-xcuda", "-nocudainc", "-nocudalib", "--cuda-host-only", "-Xclang", "-target-sdk-version=12.0"]
CUDA += ["-include", f"{STAND_INS}/gpu/prelude.h", f"-I{STAND_INS}/include", f"-isystem{STAND_INS}/wrappers"]
THEIR_FLAGS = {".cl": ["-xcl", "-cl-std=CL3.0", "--target=spir64"], ".cu": CUDA}
PAUSE_SECONDS = 0.15


class Client:
    def __init__(self, command, folder):
        self.started = time.perf_counter()
        self.process = subprocess.Popen(command, cwd=folder, stdin=-1, stdout=-1, stderr=subprocess.DEVNULL)
        self.inbox, self.count = queue.SimpleQueue(), 0
        threading.Thread(target=self._listen, daemon=True).start()
        self.request("initialize", {"rootUri": folder.as_uri(), "capabilities": {}, "processId": None})
        self.send("initialized", {})

    def _listen(self):
        while header := self.process.stdout.readline():
            while self.process.stdout.readline().strip():
                pass
            self.inbox.put((json.loads(self.process.stdout.read(int(header.split()[1]))), time.perf_counter()))

    def send(self, method, params, **more):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
        self.process.stdin.write(b"Content-Length: %d\r\n\r\n%b" % (len(body), body))
        self.process.stdin.flush()

    def until(self, wanted):
        while True:
            message, when = self.inbox.get(timeout=180)
            if wanted(message):
                return when

    def request(self, method, params):
        self.count += 1
        self.send(method, params, id=self.count)
        return self.until(lambda message: message.get("id") == self.count and "method" not in message)

    def open(self, path):
        item = {"uri": path.as_uri(), "languageId": "", "version": 0, "text": path.read_text()}
        self.send("textDocument/didOpen", {"textDocument": item})
        return self.diagnostics(path, 0)

    def change(self, path, version, text):
        document = {"uri": path.as_uri(), "version": version}
        self.send("textDocument/didChange", {"textDocument": document, "contentChanges": [{"text": text}]})

    def diagnostics(self, path, version, is_there=lambda _: True):
        def wanted(message):
            params = message.get("params") or {}
            return (params.get("uri"), params.get("version")) == (path.as_uri(), version) and is_there(
                params["diagnostics"]
            )

        return self.until(wanted)

    def megabytes(self):
        """Proportional set size, which counts a shared page once."""
        first = psutil.Process(self.process.pid)
        return sum(each.memory_full_info().pss for each in (first, *first.children(recursive=True))) / 1e6

    def close(self):
        self.request("shutdown", None)
        self.send("exit", None)
        self.process.wait()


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


def servers(folder):
    yield Client([*OURS, "server"], folder)
    yield Client(
        [f"clangd{ARGUMENTS.suffix}", "--background-index=false", f"--compile-commands-dir={folder}/theirs"], folder
    )


def row(what, ours, theirs, unit="ms", scale=1000):
    print(f"| {what} | {ours * scale:,.1f} {unit} | {theirs * scale:,.1f} {unit} | {ours / theirs:.2f} |", flush=True)


def percentile_95(values):
    return statistics.quantiles(values, n=20, method="inclusive")[-1]


def timed_edits(client, path):
    """A harmless edit, until the last word on it; a mistake, until it shows; and a hover right after an edit."""
    text = path.read_text()
    at = re.compile(r"\w+\(").search(text, text.find('"jit"') + 1).start()
    position = {"line": text.count("\n", 0, at), "character": at - text.rfind("\n", 0, at)}
    times, version = {"edit": [], "hover": [], "mistake": []}, 0
    for number in range(-3, ARGUMENTS.edits):
        for kind in times:
            version += 1
            edited = text.replace(workloads.MARK, f"+ {version}")
            if kind == "mistake":  # Each tool gets one that it reports.
                is_ours = client.process.args[0] == sys.executable and '"jit", 1' in text
                edited = (
                    edited.replace('"jit", 1', '"jit", 9', 1) if is_ours else text.replace(workloads.MARK, "+ typo")
                )
            start = time.perf_counter()
            client.change(path, version, edited)
            if kind == "hover":
                end = client.request(
                    "textDocument/hover", {"textDocument": {"uri": path.as_uri()}, "position": position}
                )
            else:
                end = client.diagnostics(path, version, lambda found, kind=kind: kind == "edit" or found)
            # Symbols are answered once all work on the text is done.
            client.request("textDocument/documentSymbol", {"textDocument": {"uri": path.as_uri()}})
            times[kind] += [end - start] * (number >= 0)
            time.sleep(PAUSE_SECONDS if number >= 0 else 1)
    return times


def edits(top, files):
    for name, text, flags in files:
        (path,) = project(top / f"edits-{name}", {name: text}, flags)
        results = []
        for client in servers(path.parent):
            client.open(path)
            results.append(timed_edits(client, path))
            client.close()
        for kind in ("edit", "mistake", "hover"):
            for title, measure in (("median", statistics.median), ("95th percentile", percentile_95))[
                kind == "hover" :
            ]:
                row(f"{name}: {kind}, {title}", *(measure(each[kind]) for each in results))


def start(top, files):
    empty = "from pygls.lsp.server import LanguageServer; LanguageServer('', '')"
    floor = min(seconds(lambda: subprocess.run([sys.executable, "-c", empty], check=True)) for _ in range(3))
    for name, text, flags in files:
        (path,) = project(top / f"start-{name}", {name: text}, flags)
        times = [[], []]
        for _ in range(3):
            for each, client in zip(times, servers(path.parent), strict=True):
                each.append(client.open(path) - client.started)
                client.close()
        ours, theirs = map(statistics.median, times)
        row(f"{name}: start to first diagnostics, less {floor * 1000:.0f} ms for an empty server", ours - floor, theirs)


def memory(top, files):
    paths = project(top / "memory", {f"{n}-{files[n % 3][0]}": files[n % 3][1] for n in range(10)})
    sizes = []
    for client in servers(top / "memory"):
        for path in paths:
            client.open(path)
            for version in (1, 2):
                client.change(path, version, path.read_text().replace(workloads.MARK, f"+ {version}"))
                client.diagnostics(path, version)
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
            r"(?m)^(int main.*\s*\{)", rf"\1 (void)(0 {workloads.MARK});", ARGUMENTS.file.read_text(), count=1
        )
        files.append((ARGUMENTS.file.name, text, ARGUMENTS.flags))
    files = [each for each in files if re.search(ARGUMENTS.names, each[0])]
    print("| What | kernel-lsp | Against | Ratio |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for part in (edits, start, memory, batch, growth):
            if part.__name__ in ARGUMENTS.only:
                part(Path(folder), files)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--only", default="edits,start,memory,batch,growth")
    parser.add_argument("--names", default="", help="a pattern for the files to edit")
    parser.add_argument("--edits", type=int, default=40)
    parser.add_argument("--suffix", default="-22", help="of clang's and clangd's names")
    parser.add_argument("--file", type=Path)
    parser.add_argument("flags", nargs="*")
    ARGUMENTS = parser.parse_args()
    main()
