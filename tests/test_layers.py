"""Imports flow one way, and native code stays in the workers."""

import ast
import subprocess
import sys
from graphlib import TopologicalSorter
from importlib.util import resolve_name
from pathlib import Path

import kernel_lsp

PACKAGE = Path(kernel_lsp.__file__).parent
# From the bottom up. A part may import itself and the layers below it.
LAYERS = [
    {"__init__", "__version__"},
    {"model"},
    {"project"},
    {"frontends"},
    {"flow"},
    {"compilation", "interpreter"},
    {"context"},
    {"areas"},
    {"actions"},
    {"engine"},
    {"server"},
    {"cli"},
    {"__main__"},
]
LEVEL = {part: level for level, parts in enumerate(LAYERS) for part in parts}
OWNER_OF_LIBRARY = {"pygls": "server", "lsprotocol": "server", "clang": "frontends", "llvmlite": "frontends"}
OWNER_OF_LIBRARY |= {"tree_sitter": "frontends", "tree_sitter_cpp": "frontends"}


def imports():
    """Each import as (place, the importing module, the dotted name), also inside functions and for types alone."""
    for path in sorted(PACKAGE.rglob("*.py")):
        relative = path.relative_to(PACKAGE)
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                prefix = ""
                if isinstance(node, ast.ImportFrom):
                    package = ".".join(["kernel_lsp", *relative.parts[:-1]])
                    prefix = resolve_name("." * node.level + (node.module or ""), package) + "."
                for alias in node.names:
                    yield f"{relative}:{node.lineno}", relative.with_suffix("").parts, (prefix + alias.name).split(".")


def test_every_part_has_a_layer():
    parts = {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")}
    assert parts <= LEVEL.keys()


def test_imports_go_downward():
    upward = [
        f"{place} imports {'.'.join(name)}"
        for place, (part, *_), name in imports()
        if name[0] == "kernel_lsp" and len(name) > 1 and LEVEL[name[1]] > LEVEL[part]
    ]
    assert upward == []


def test_no_module_leads_back_to_itself():
    modules = {path.relative_to(PACKAGE).with_suffix("").parts for path in PACKAGE.rglob("*.py")}
    order = TopologicalSorter()
    for _, importer, (top, *name) in imports():
        if top == "kernel_lsp":
            candidates = (tuple(name), (*name, "__init__"), tuple(name[:-1]), (*name[:-1], "__init__"))
            order.add(importer, next(each for each in candidates if each in modules))
    order.prepare()  # Raises a CycleError that lists the cycle.


def test_each_library_stays_in_its_layer():
    strays = [
        f"{place} imports {name[0]}"
        for place, (part, *_), name in imports()
        if OWNER_OF_LIBRARY.get(name[0], part) != part
    ]
    assert strays == []


def loaded_by(code, cwd):
    script = f"import sys\n{code}\nprint(*sys.modules, file=sys.stderr)"
    done = subprocess.run([sys.executable, "-c", script], cwd=cwd, capture_output=True, text=True, check=True)
    return set(done.stderr.splitlines()[-1].split())


def test_the_command_line_loads_no_native_code_and_no_protocol(tmp_path):
    (tmp_path / "a.cpp").write_text('__attribute__((annotate("jit", 1))) int f(int n) { return n; }\n')
    commands = [[name, "a.cpp"] for name in ("inspect", "check", "manifest", "doctor")] + [["explain"]]
    loaded = loaded_by(f"from kernel_lsp.cli.main import main\nassert not any(map(main, {commands}))", tmp_path)
    assert "kernel_lsp.areas.jit" in loaded
    assert loaded.isdisjoint(OWNER_OF_LIBRARY)


def test_the_server_loads_no_native_code(tmp_path):
    modules = [f"kernel_lsp.server.{path.stem}" for path in (PACKAGE / "server").glob("[!_]*.py")]
    code = f"import {', '.join(modules)}\nfrom kernel_lsp.areas.registry import all_rules\nall_rules()"
    loaded = loaded_by(code, tmp_path)
    assert "pygls" in loaded
    assert loaded.isdisjoint({"clang", "llvmlite"})


def test_a_rerun_loads_no_area_and_no_worker(tmp_path):
    (tmp_path / "a.cpp").write_text('__attribute__((annotate("jit", 2))) int f(int n) { return n; }\n')
    code = "from kernel_lsp.cli.main import main\nassert main(['check']) == 1"
    assert "kernel_lsp.engine.worker" in loaded_by(code, tmp_path)
    assert loaded_by(code, tmp_path).isdisjoint({"kernel_lsp.engine.worker", "kernel_lsp.areas"})
