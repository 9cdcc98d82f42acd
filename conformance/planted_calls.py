"""Takes the last argument out of each kernel call in a checkout's Python, in memory, and counts those found.

A kernel call is told by its shape, apart from how the product ties it: `block=` or `prepared_…call` for PyCUDA, a queue
and two sizes for PyOpenCL, and two sizes and a tuple for CuPy.
The errors and warnings of each file as shipped are printed.
"""

import ast
import os
import sys

from kernel_lsp.engine.worker import Worker
from kernel_lsp.frontends.python.names import parse
from kernel_lsp.project.discovery import files_under
from kernel_lsp.project.loader import Project


def kernel_arguments(call, data):
    name, words = ast.unparse(call.func), [ast.unparse(each) for each in call.args]
    if b"pycuda" in data and (any(each.arg == "block" for each in call.keywords) or ".prepared_" in name):
        return call.args
    is_sized = len(words) > 3 and "queue" in words[0].lower() and not name.startswith("cl")
    if b"pyopencl" in data and is_sized and (words[2] == "None" or words[1][0] == "(" or "size" in words[2]):
        return call.args
    given = next(
        (each.value for each in call.keywords if each.arg == "args"), call.args[2] if len(words) == 3 else None
    )
    return given.elts if b"cupy.Raw" in data.replace(b"cp.", b"cupy.") and isinstance(given, ast.Tuple) else []


def main():
    root = os.path.abspath(sys.argv[1])
    project, found, total = Project(folders=[root], overrides={"compile.sdk": "none"}), 0, 0
    with Worker(log=True) as worker:

        def findings(path, data=None):
            *_, report = worker.reports(project.snapshot(path, data), interactive=False)
            return [each for each in report.findings if each.severity != "info"]

        for path in (each for each in files_under(root, project) if each.endswith(".py")):
            data = project.snapshot(path).data
            for each in findings(path):
                print(f"{path}:{each.span.line}: {each.code}: {each.message}")
            tree = parse(data)
            for call in [node for node in ast.walk(tree) if isinstance(node, ast.Call)]:
                if arguments := kernel_arguments(call, data):
                    last = arguments.pop()
                    codes = [each.code for each in findings(path, ast.unparse(tree).encode())]
                    arguments.append(last)
                    total += 1
                    found += "launch-argument-count" in codes
                    if "launch-argument-count" not in codes:
                        print(f"missed: {os.path.relpath(path, root)}:{call.lineno}: {ast.unparse(call.func)}")
    print(f"{found} of {total} found")


if __name__ == "__main__":
    main()
