"""The programs that the editors' tests drive, and the project that they open."""

import os
import shlex
import shutil
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import psutil
import pytest
from support import write

ROOT = Path(__file__).parents[2]
PATIENCE_SECONDS = 420

GOOD = '__attribute__((annotate("jit", 1))) int scale(int count) { return 2 * count; }\n'
FILES = {
    "scale.cpp": "/* naïve 漢字 😀 */ " + GOOD.replace("jit", "JIT"),
    "lens.cpp": GOOD.replace("scale", "lensed"),
    "ring.cpp": (
        '__attribute__((annotate("jit", 2)))\n'
        "unsigned ring(unsigned at, unsigned size) { return at % size; }\n"
        "unsigned next(unsigned at) { return ring(at + 1, 10); }\n"
    ),
    "unchecked.cpp": '#include "tuning.h"\n' + GOOD.replace("scale", "tuned"),
    "plain.py": 'print("no kernels")\n',
    "host.py": (
        "import pyopencl as cl\n"
        'SOURCE = """\n'
        "// Δ between neighbours,\\tone group at a time\n"
        "kernel void delta(global float *v) {\n"
        "  /* é\\t😀 */ if (get_local_id(0)) barrier(CLK_GLOBAL_MEM_FENCE);\n"
        "}\n"
        '"""\n'
        "while SOURCE:\n"
        "    cl.Program(None, SOURCE).build()\n"
    ),
    "colours/a.cl": "// A kernel.\nkernel void fill(global float4 *out) { barrier(CLK_LOCAL_MEM_FENCE); }\n",
    "colours/a.hip": "__global__ void fill(int *out) { out[hipThreadIdx_x] = 0; }\n",
    "colours/a.ll": "define i32 @f() {\n  ret i32 0\n}\n",
    "colours/a.spvasm": "OpCapability Kernel\n%int = OpTypeInt 32 0\n",
    "colours/a.mlir": "llvm.func @f(%x: i32) {\n  llvm.return\n}\n",
}


def tool(name, folder="current"):
    found = shutil.which(name, path=os.pathsep.join([str(ROOT / ".tools" / folder / "bin"), os.environ["PATH"]]))
    give_up = pytest.fail if os.environ.get("CI") else pytest.skip
    return found or give_up(f"{name} is missing: run scripts/install-tools, which says how to get it")


def make_project(folder):
    for name, text in FILES.items():
        write(folder / name, text)
    write(folder / "kernel-lsp.toml", 'compile.sdk = "none"\nexclude = ["colours/"]\n')
    shutil.copy(ROOT / "tests/decoration/binaries/big-endian.spv", folder)
    compiler = [sys.executable, "-m", "ziglang", "clang", "-c", "-emit-llvm", "-x", "c++", "-"]
    subprocess.run([*compiler, "-o", folder / "module.bc"], input=GOOD.replace("scale", "built").encode(), check=True)
    _configure_library(folder / "library", "libProteusPass.so")
    _configure_library(folder / "unplugged", "")
    return folder


def _configure_library(folder, plugin):
    """examples/library, with the compile commands that real CMake writes for it."""
    shutil.copytree(ROOT / "examples/library", folder, ignore=shutil.ignore_patterns("build", "compile_flags.txt"))
    (folder / "scale.cpp").rename(folder / f"{folder.name}.cpp")
    build = folder / "CMakeLists.txt"
    build.write_text(build.read_text().replace("scale.cpp", f"{folder.name}.cpp"))
    command = [tool("cmake"), "-S", folder, "-B", folder / "build", f"-DPROTEUS_PASS={plugin}"]
    subprocess.run(command, check=True, capture_output=True)


def make_server(folder):
    """A `kernel-lsp` program in a folder of its own."""
    words = shlex.join([sys.executable, str(Path(__file__).with_name("lens_server.py"))])
    program = write(folder / "kernel-lsp", f'#!/bin/sh\nexec {words} "$@"\n')
    program.chmod(0o755)
    return program


def private_environment(home, *programs):
    """No configuration of the user's is read, and the only `kernel-lsp` on PATH is one in `programs`."""
    folders = [folder for folder in os.environ["PATH"].split(os.pathsep) if not Path(folder, "kernel-lsp").exists()]
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "VSCODE_", "NVIM"))}
    home.mkdir(exist_ok=True)
    return {**kept, "HOME": str(home), "PATH": os.pathsep.join([*map(str, programs), *folders])}


def drive(command, **options):
    """Runs a script that drives an editor, and fails with its output if it does."""
    with psutil.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, **options) as process:
        try:
            output, _ = process.communicate(timeout=PATIENCE_SECONDS)
        except subprocess.TimeoutExpired:
            for member in [*process.children(recursive=True), process]:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            output, _ = process.communicate()
    assert process.returncode == 0, output
    return output
