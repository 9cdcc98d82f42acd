"""Plants slips in a checkout's Python, in memory, and counts those that the `launch` rules find.

A kernel call is told by its shape, apart from how the product ties it: `block=` or `prepared_…call` for PyCUDA, a queue
and two sizes for PyOpenCL, and two sizes and a tuple for CuPy. A wrong *count* takes its last argument out. A wrong
*name* is planted in each literal that asks for a kernel, and each attribute that is named like one. A wrong *index* is
planted in each `set_arg`. A file is left out if neither it nor a file that it names has the text of a kernel.
The errors and warnings of each file as shipped are printed.
"""

import ast
import os
import re
import sys
from collections import Counter

from kernel_lsp.engine.worker import Worker
from kernel_lsp.frontends.python.names import parse
from kernel_lsp.project.discovery import files_under
from kernel_lsp.project.loader import Project

KERNEL = re.compile(rb"(?:\b(?:__)?kernel|__global__)\b[^;{}]{0,200}?\bvoid\s+(\w+)\s*\(")
CODES = {"name": "launch-unknown-kernel", "index": "launch-argument-index", "count": "launch-argument-count"}


def kernel_arguments(call, data):
    name, words = ast.unparse(call.func), [ast.unparse(each) for each in call.args]
    if b"pycuda" in data and (
        (any(each.arg == "block" for each in call.keywords) and not name.endswith(".prepare")) or ".prepared_" in name
    ):
        return call.args
    is_sized = len(words) > 3 and "queue" in words[0].lower() and not name.startswith("cl")
    if b"pyopencl" in data and is_sized and (words[2] == "None" or words[1][0] == "(" or "size" in words[2]):
        return call.args
    given = next(
        (each.value for each in call.keywords if each.arg == "args"), call.args[2] if len(words) == 3 else None
    )
    return given.elts if b"cupy.Raw" in data.replace(b"cp.", b"cupy.") and isinstance(given, ast.Tuple) else []


def slips(tree, data, kernels):
    """The tree has each slip for as long as that is yielded."""
    for node in list(ast.walk(tree)):
        name = ast.unparse(node.func).rpartition(".")[2] if isinstance(node, ast.Call) else ""
        if name and (arguments := kernel_arguments(node, data)):
            last = arguments.pop()
            yield "count", node
            arguments.append(last)
        literals = [each for each in node.args if isinstance(each, ast.Constant)] if name else []
        if name in ("get_function", "RawKernel", "Kernel") and literals and literals[-1].value in kernels:
            yield from changed("name", literals[-1], "value", literals[-1].value + "_old")
        elif name == "set_arg" and literals:
            yield from changed("index", literals[0], "value", 99)
        elif b"pyopencl" in data and isinstance(node, ast.Attribute) and node.attr in kernels:
            is_of_a_library = ast.unparse(node.value) in ("self", "np", "numpy", "cl")
            yield from () if is_of_a_library else changed("name", node, "attr", node.attr + "_old")


def changed(kind, node, field, value):
    right = getattr(node, field)
    setattr(node, field, value)
    yield kind, node
    setattr(node, field, right)


def main():
    root = os.path.abspath(sys.argv[1])
    project, planted, found = Project(folders=[root], overrides={"compile.sdk": "none"}), Counter(), Counter()
    texts = {path: project.snapshot(path).data for path in files_under(root, project)}
    with Worker(log=True) as worker:

        def findings(path, data=None):
            *_, report = worker.reports(project.snapshot(path, data), interactive=False)
            return [each for each in report.findings if each.severity != "info"]

        for path, data in (each for each in texts.items() if each[0].endswith(".py")):
            name = os.path.relpath(path, root)
            for each in findings(path):
                print(f"SHIPPED {name}:{each.span.line}: {each.code}: {each.message}")
            own = (text for other, text in texts.items() if other == path or os.path.basename(other).encode() in data)
            kernels, tree = {each.decode() for text in own for each in KERNEL.findall(text)}, parse(data)
            for kind, node in slips(tree, data, kernels) if kernels else ():
                is_found = CODES[kind] in [each.code for each in findings(path, ast.unparse(tree).encode())]
                planted[kind] += 1
                found[kind] += is_found
                if not is_found:
                    print(f"missed {name}:{node.lineno}: {kind} in {ast.unparse(getattr(node, 'func', node))[-60:]}")
    print("; ".join(f"{kind} {found[kind]} of {planted[kind]}" for kind in CODES))


if __name__ == "__main__":
    main()
