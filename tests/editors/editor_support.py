"""The programs that the editors' tests drive, and the project that they open."""

import os
import shlex
import shutil
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import psutil
from support import do_without, write

HERE = Path(__file__).parent
ROOT = HERE.parents[1]
PATIENCE_SECONDS = 600

BINARIES = ("decoration/binaries/big-endian.spv", "decoration/binaries/lost-in-cast.bc", "mlir/samples/clone-22.mlirbc")
BUILT = b'__attribute__((annotate("jit", 1))) int built(int count) { return 2 * count; }\n'


def tool(name, folder="current"):
    found = shutil.which(name, path=os.pathsep.join([str(ROOT / ".tools" / folder / "bin"), os.environ["PATH"]]))
    return found or do_without(name)


def make_project(folder):
    shutil.copytree(HERE / "project", folder)
    for name in BINARIES:
        shutil.copy(ROOT / "tests" / name, folder)
    compiler = [sys.executable, "-m", "ziglang", "clang", "-c", "-emit-llvm", "-x", "c++", "-"]
    subprocess.run([*compiler, "-o", folder / "module.bc"], input=BUILT, check=True)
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
    words = shlex.join([sys.executable, "-P", "-m", "kernel_lsp"])
    program = write(folder / "kernel-lsp", f'#!/bin/sh\nexec {words} "$@"\n')
    program.chmod(0o755)
    return program


def private_environment(home, *programs):
    """No configuration of the user's is read, and the only `kernel-lsp` on PATH is one in `programs`."""
    home.mkdir(exist_ok=True)
    folders = [_without_server(folder, home) for folder in os.environ["PATH"].split(os.pathsep)]
    kept = {name: value for name, value in os.environ.items() if not name.startswith(("XDG_", "VSCODE_", "NVIM"))}
    return {**kept, "HOME": str(home), "PATH": os.pathsep.join([*map(str, programs), *folders])}


def _without_server(folder, home):
    """A folder such as /usr/bin cannot just be left out, so links to its other programs stand in for it."""
    if not os.path.exists(Path(folder, "kernel-lsp")):
        return folder
    stand_in = tempfile.mkdtemp(prefix=".path-", dir=home)
    for name in set(os.listdir(folder)) - {"kernel-lsp"}:
        Path(stand_in, name).symlink_to(Path(folder, name).absolute())
    return stand_in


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
    print(output)
    assert process.returncode == 0, output[-4000:]
    return output
