"""Turns bitcode into text in a process of its own, since some damage makes LLVM's reader abort."""

import os
import subprocess
import sys

import kernel_lsp
from kernel_lsp.frontends.llvm_ir import native
from kernel_lsp.model.text import decode, encode

_BOOT = f"import sys; sys.path.append(sys.argv[1]); from {__name__} import serve; serve()"
_REFUSED = 3


def disassemble(bitcode: bytes) -> str:
    """Of a verified module. Raises `native.InvalidModule`."""
    command = [sys.executable, "-P", "-c", _BOOT, os.path.dirname(kernel_lsp.__path__[0])]
    done = subprocess.run(command, input=bitcode, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, check=False)
    if done.returncode:
        raise native.InvalidModule(decode(done.stdout) if done.returncode == _REFUSED else "LLVM fails on reading it")
    return decode(done.stdout)


def serve() -> None:
    try:
        module = native.parse(sys.stdin.buffer.read())
        native.verify(module)
    except native.InvalidModule as error:
        sys.stdout.buffer.write(encode(str(error)))
        sys.exit(_REFUSED)
    sys.stdout.buffer.write(encode(str(module)))
