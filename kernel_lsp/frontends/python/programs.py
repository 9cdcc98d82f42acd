"""The texts that a Python file hands to a library to compile, with their build options."""

import ast
import re
import shlex
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from typing import NamedTuple

from kernel_lsp.frontends.python.constants import Constants
from kernel_lsp.frontends.python.names import Names, argument, parse
from kernel_lsp.frontends.python.strings import Strings
from kernel_lsp.model.launch import Launch
from kernel_lsp.model.mapped_text import MappedText, joined
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText

_MOST_NODES = 2_000
_FILE_NAME = re.compile(r"[\w./\\ -]*\w\.c[lu]")
_TORCH_HEADERS = "#include <torch/types.h>\n#include <cuda.h>\n#include <cuda_runtime.h>\n"


class Library(Enum):
    PYOPENCL = "PyOpenCL"
    CUPY = "CuPy"
    PYCUDA = "PyCUDA"
    PYTORCH = "PyTorch"


class _Maker(NamedTuple):
    """A class or function that takes a program. Each parameter is a position, or None, and a keyword."""

    library: Library
    source: tuple[int | None, str]
    options: tuple[int | None, str] = (None, "options")
    folders: tuple[int | None, str] = (None, "include_dirs")


_MAKERS = {
    "pyopencl.Program": _Maker(Library.PYOPENCL, (1, "arg2")),
    "cupy.RawKernel": _Maker(Library.CUPY, (0, "code"), (2, "options")),
    "cupy.RawModule": _Maker(Library.CUPY, (None, "code")),
    "pycuda.compiler.SourceModule": _Maker(Library.PYCUDA, (0, "source"), (2, "options")),
    "pycuda.compiler.DynamicSourceModule": _Maker(Library.PYCUDA, (0, "source"), (3, "options")),
    "torch.utils.cpp_extension.load_inline": _Maker(
        Library.PYTORCH, (2, "cuda_sources"), (None, "extra_cuda_cflags"), (None, "extra_include_paths")
    ),
}


class Program(NamedTuple):
    library: Library
    call: ast.Call
    source: MappedText | None
    """None if it is read from a file, or made at run time."""
    options: tuple[str, ...]
    has_unknown_options: bool
    instances: tuple[str, ...]
    """The templates that it names, as `ramp<float>`."""
    file: str | None
    """The name of the one kernel file that goes into its text."""
    is_the_file: bool
    """It is that file, as it stands."""
    keeps_symbols: bool
    """A kernel is found only by its symbol, which C++ mangles unless it is `extern "C"`."""
    outline: MappedText | None
    """If it has no source: the template that it is rendered from, which shows its kernels but does not compile."""
    launches: tuple[Launch, ...] = ()


class PythonFile:
    def __init__(self, source: SourceText) -> None:
        self.source = source
        self.names = Names(parse(source.data))
        self.strings = Strings(source, self.names)
        self.constants = Constants(self.names)
        self.calls = [node for node in self.names.parents if isinstance(node, ast.Call)]
        self.programs = sorted(self._programs(), key=lambda each: (each.call.lineno, each.call.col_offset))

    def span(self, node: ast.expr) -> Span:
        return self.source.span(*self.strings.origin(node)[:2])

    def name_span(self, node: ast.expr) -> Span:
        """Of an attribute, only its name."""
        start, end, _ = self.strings.origin(node)
        return self.source.span(end - len(node.attr) if isinstance(node, ast.Attribute) else start, end)

    def string_extents(self) -> list[tuple[int, int]]:
        """Of the literals that are no docstrings."""
        parents = self.names.parents
        strings = (node for node in parents if isinstance(node, ast.JoinedStr | ast.Constant))
        wanted = (node for node in strings if isinstance(getattr(node, "value", ""), str))
        return sorted(
            self.strings.origin(node)[:2] for node in wanted if not isinstance(parents[node], ast.JoinedStr | ast.Expr)
        )

    def _programs(self) -> Iterator[Program]:
        for call in self.calls:
            maker = next(filter(None, map(_MAKERS.get, self.names.imported(call.func))), None)
            # PyOpenCL makes a program of binaries from three arguments.
            if (
                maker is None
                or not (given := argument(call, *maker.source))
                or (len(call.args) > 2 and maker.library is Library.PYOPENCL)
            ):
                continue
            lists = [self._words(argument(build, 0, "options")) for build in self._builds(call)[:1]]
            lists = lists if maker.library is Library.PYOPENCL else [self._words(argument(call, *maker.options))]
            folders = self.items(argument(call, *maker.folders))
            options = [word for each in lists for word in each] + [each and f"-I{each}" for each in folders]
            instances = self.items(argument(call, None, "name_expressions"))
            source = self._source(call, given, maker.library)
            yield Program(
                maker.library,
                call,
                source,
                tuple(filter(None, options)),
                None in options,
                tuple(filter(None, instances)),
                self._file_in(given) if source is None or source.blanks else None,
                getattr(getattr(self.names.resolved(given), "func", None), "attr", "") in ("read", "read_text"),
                self._keeps_symbols(call, maker.library),
                None if source else self.strings.outline(given),
            )

    def _keeps_symbols(self, call: ast.Call, library: Library) -> bool:
        """PyCUDA wraps the text in `extern "C"`, and CuPy looks up the names that it is given to compile."""
        if library is Library.PYCUDA:
            position = 4 if ast.unparse(call.func).rpartition(".")[2] == "SourceModule" else None
            return bool((given := argument(call, position, "no_extern_c")) and self.constants.number(given))
        return library is Library.CUPY and all(each.arg not in (None, "name_expressions") for each in call.keywords)

    def _file_in(self, text: ast.expr) -> str | None:
        names, waiting, seen = set(), [text], set[ast.AST]()
        for node in (it for each in waiting for it in ast.walk(each) if it not in seen):
            seen.add(node)
            if isinstance(node, ast.Constant) and _FILE_NAME.fullmatch(str(node.value)):
                names.add(str(node.value))
            elif isinstance(node, ast.Name | ast.Attribute | ast.Call) and len(seen) < _MOST_NODES:
                target = self.names.binding(node)
                item = self.names.parents[target] if target else None
                waiting += filter(
                    None, [item.context_expr if isinstance(item, ast.withitem) else self.names.definition(node)]
                )
        return names.pop() if len(names) == 1 else None

    def _source(self, call: ast.Call, given: ast.expr, library: Library) -> MappedText | None:
        listed = self.names.resolved(given)
        source = self.strings.lines(listed.elts) if isinstance(listed, ast.List) else self.strings.text(given)
        if source is None or library is not Library.PYTORCH or argument(call, None, "no_implicit_headers"):
            return source
        return joined([MappedText.at(_TORCH_HEADERS, self.strings.origin(call.func)), source])

    def _builds(self, program: ast.Call) -> list[ast.Call]:
        methods = ((call, call.func) for call in self.calls if isinstance(call.func, ast.Attribute))
        return [
            call for call, method in methods if method.attr == "build" and self.names.resolved(method.value) is program
        ]

    def items(self, node: ast.expr | None) -> list[str | None]:
        """The strings of a list, or one string. None stands for each that is not known."""
        match node and self.names.resolved(node):
            case None | ast.Constant(value=None):
                return []
            case ast.List(elts=items) | ast.Tuple(elts=items) as listed:
                return [*map(self.strings.constant, items), *[None] * (listed in self.names.changed)]
            case ast.expr() as single:
                return [self.strings.constant(single)]
        return [None]

    def _words(self, node: ast.expr | None) -> list[str | None]:
        words: list[str | None] = []
        for item in self.items(node):
            with suppress(ValueError):
                words += [None] if item is None else shlex.split(item)
        return words
