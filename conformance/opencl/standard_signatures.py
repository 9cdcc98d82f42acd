"""Compares the table of built-ins with the declarations in clang's `opencl-c.h`, both ways.

python conformance/opencl/standard_signatures.py clang-22
"""

import json
import subprocess
import sys
from collections import Counter

from kernel_lsp.areas.builtin.catalogue import builtins, overloads_of
from kernel_lsp.areas.builtin.mangling import bare, base_name, parameters_of, spelled
from kernel_lsp.areas.builtin.nearest import standard_overload
from kernel_lsp.areas.builtin.suppliers import is_from_the_driver


def declared(clang, standard):
    command = [clang, "-x", "cl", "--target=spir64", f"-cl-std={standard}", "-cl-no-stdinc", "-include", "opencl-c.h"]
    command += ["-fsyntax-only", "-Xclang", "-ast-dump=json", "-"]
    tree = json.loads(subprocess.run(command, input=b"", stdout=subprocess.PIPE, check=True).stdout)
    functions = (node for node in tree["inner"] if node["kind"] == "FunctionDecl")
    return {node["mangledName"]: node["type"]["qualType"].partition("(")[0].strip() for node in functions}


def fault_of(symbol, returns):
    name, parameters = base_name(symbol), parameters_of(symbol)
    if name not in builtins():
        return None if is_from_the_driver(symbol) else "the name is missing"
    if builtins()[name].is_sketch:
        return None
    if parameters is None:
        return "the symbol cannot be read"
    overload = standard_overload(name, parameters)
    if overload is None:
        return "the overload is missing"
    return None if overload.returns == returns.replace("unsigned ", "u") else f"the result is {returns}"


def main(clang):
    symbols = declared(clang, "CL1.2") | declared(clang, "CL3.0")
    faults = {symbol: fault for symbol, returns in symbols.items() if (fault := fault_of(symbol, returns))}
    for symbol, fault in faults.items():
        print(f"{spelled(symbol)}: {fault}")
    theirs = {(base_name(symbol), tuple(map(bare, parameters_of(symbol) or ()))) for symbol in symbols}
    ours = {
        (name, tuple(bare(each).replace("size_t", "ulong") for each in overload.parameters))
        for name in builtins()
        for overload in overloads_of(name)
    }
    print("Only in the table:", dict(Counter(name for name, _ in sorted(ours - theirs))))
    print(f"{len(symbols) - len(faults)} of {len(symbols)} declarations are accepted")
    return int(bool(faults))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
