"""The texts that a Python file hands to a library to compile, with their build options."""

import ast
import shlex
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum
from typing import NamedTuple

from kernel_lsp.frontends.python.names import Names, argument, parse
from kernel_lsp.frontends.python.strings import Strings
from kernel_lsp.model.mapped_text import MappedText, joined
from kernel_lsp.model.text import SourceText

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


class PythonFile:
    def __init__(self, source: SourceText) -> None:
        self.source = source
        self.names = Names(parse(source.data))
        self.strings = Strings(source, self.names)
        self.calls = [node for node in self.names.parents if isinstance(node, ast.Call)]
        self.programs = sorted(self._programs(), key=lambda each: (each.call.lineno, each.call.col_offset))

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
            )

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
            case ast.List(elts=items) | ast.Tuple(elts=items):
                return list(map(self.strings.constant, items))
            case ast.expr() as single:
                return [self.strings.constant(single)]
        return [None]

    def _words(self, node: ast.expr | None) -> list[str | None]:
        words: list[str | None] = []
        for item in self.items(node):
            with suppress(ValueError):
                words += [None] if item is None else shlex.split(item)
        return words
