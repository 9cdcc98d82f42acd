"""What a Python file does with the kernels of its own programs, through PyOpenCL, CuPy and PyCUDA."""

import ast
import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from kernel_lsp.areas.launch.facts import Argument, Call, Dispatch, Extents, Facts, Kernel, UnknownName, Vendor
from kernel_lsp.frontends.host.host_types import Kind
from kernel_lsp.frontends.python.names import argument
from kernel_lsp.frontends.python.programs import Library, Program, PythonFile
from kernel_lsp.model.span import Span

_OF_A_PROGRAM = re.compile(
    r"build|compile|all_kernels|get_\w*info|set_specialization_constant|from_int_ptr|int_ptr|binaries|binary_sizes"
    r"|context|devices|il|kernel_names|num_devices|num_kernels|reference_count|source|scope_global_\w+|_\w*"
)
_SCALAR = re.compile(r"(?:numpy|cupy)\.(u?int|float)(8|16|32|64)")
_KIND_OF_MAKER = {
    "pyopencl.LocalMemory": Kind.LOCAL,
    "pyopencl.Buffer": Kind.GLOBAL,
    **{f"pycuda.driver.{name}": Kind.GLOBAL for name in ("In", "Out", "InOut", "mem_alloc", "mem_alloc_like")},
}
_SETS_TYPES = re.compile(r"set_scalar_arg_dtypes|set_arg_types")
_OPTS_IN = re.compile(r"max_dynamic_shared_size_bytes", re.IGNORECASE)
_PREPARED = {"prepared_call": 2, "prepared_timed_call": 2, "prepared_async_call": 3}
"""The position of the kernel's first argument."""


class _Handle(NamedTuple):
    program: Program
    name: str
    named_at: ast.expr


class PythonCalls:
    """`kernels` has, for each program whose whole text is known and compiles, all of its kernels."""

    def __init__(self, file: PythonFile, kernels: Mapping[ast.Call, Sequence[Kernel]]) -> None:
        self._file, self._names, self._kernels = file, file.names, kernels
        self._programs = {each.call: each for each in file.programs if each.call in kernels}
        self._sets_types = bool(_SETS_TYPES.search(file.source.text))
        self._may_opt_in = bool(_OPTS_IN.search(file.source.text))
        self.facts = Facts()
        for node in self._names.parents if kernels else ():
            if isinstance(node, ast.Call | ast.Attribute) and (handle := self._made_by(node)):
                self._read_name(handle)
        for call in file.calls if kernels else ():
            self._read_call(call)

    def _span(self, node: ast.expr) -> Span:
        return self._file.source.span(*self._file.strings.origin(node)[:2])

    def _program(self, node: ast.expr) -> Program | None:
        match self._names.resolved(node):
            case ast.Call(func=ast.Attribute(value=built, attr="build")) if isinstance(
                made := self._names.resolved(built), ast.Call
            ):
                return self._programs.get(made)
            case ast.Call() as made:
                return self._programs.get(made)
        return None

    def _made_by(self, node: ast.expr) -> _Handle | None:
        program: Program | None = None
        name: ast.expr | None = None
        match node:
            case ast.Attribute(value=value, attr=attr, ctx=ast.Load()) if not _OF_A_PROGRAM.fullmatch(attr):
                program = self._program(value)
                return _Handle(program, attr, node) if program and program.library is Library.PYOPENCL else None
            case ast.Call(func=ast.Attribute(value=value, attr="get_function"), args=[name]):
                program = self._program(value)
            case ast.Call(func=function, args=[value, name]) if "pyopencl.Kernel" in self._names.imported(function):
                program = self._program(value)
            case ast.Call(func=function) if "cupy.RawKernel" in self._names.imported(function):
                program, name = self._programs.get(node), argument(node, 1, "name")
        text = name and self._file.strings.constant(name)
        return _Handle(program, text, name) if program and name and text else None

    def _named(self, handle: _Handle) -> list[Kernel]:
        plain = handle.name.partition("<")[0].strip()
        return [each for each in self._kernels[handle.program.call] if plain in (each.name, each.symbol)]

    def _read_name(self, handle: _Handle) -> None:
        text = handle.program.source.text if handle.program.source else ""
        # A device's own macros may switch on a kernel that we do not see.
        may_be_hidden = "#if" in text and (handle.name in text or "##" in text)
        if handle.name.isidentifier() and not (self._named(handle) or may_be_hidden or handle.name.startswith("_Z")):
            known = tuple(dict.fromkeys(each.name for each in self._kernels[handle.program.call]))
            self.facts.unknown_names.append(UnknownName(self._span(handle.named_at), handle.name, known))

    def _tie(self, node: ast.expr) -> tuple[Library, Kernel] | None:
        match made := self._names.resolved(node):
            case ast.Call(func=ast.Attribute(value=prepared, attr="prepare")):
                made = self._names.resolved(prepared)
        handle = self._made_by(made)
        kernels = self._named(handle) if handle else []
        return (handle.program.library, kernels[0]) if handle and len(kernels) == 1 else None

    def _read_call(self, call: ast.Call) -> None:
        if tie := self._tie(call.func):
            {Library.PYOPENCL: self._in_pyopencl, Library.CUPY: self._in_cupy}.get(tie[0], self._in_pycuda)(
                tie[1], call
            )
        elif isinstance(call.func, ast.Attribute) and (tie := self._tie(call.func.value)):
            method, (_, kernel) = call.func.attr, tie
            if method == "set_args":
                self._add_arguments(*tie, call, call.args, takes_numbers=self._sets_types)
            elif (
                method == "set_arg"
                and len(call.args) == 2
                and isinstance(at := self._file.strings.number(call.args[0]), int)
            ):
                self.facts.arguments.append(Argument(kernel, self._span(call.args[0]), at))
            # Before CUDA 4 a prepared call took no block, and programs still carry both forms.
            elif method in _PREPARED and self._extents(argument(call, 1, "block")):
                self._add_arguments(*tie, call, call.args[_PREPARED[method] :], takes_numbers=True)
                self._add_launch(kernel, call, argument(call, 0, "grid"), argument(call, 1, "block"), "shared_size")

    def _in_pyopencl(self, kernel: Kernel, call: ast.Call) -> None:
        if len(call.args) < 3 or _has_a_star(call.args[:3]):
            return
        given = call.args[3:]
        # One more is taken for `global_offset`.
        if (
            given
            and len(given) == len(kernel.parameters or ()) + 1
            and isinstance(self._names.resolved(given[-1]), ast.Tuple)
        ):
            given = given[:-1]
        # Each `program.name` is a new object, for which no types are set.
        is_new = self._names.resolved(call.func) is call.func
        may_be_typed = not is_new and (self._sets_types or not isinstance(call.func, ast.Name))
        self._add_arguments(Library.PYOPENCL, kernel, call, given, takes_numbers=may_be_typed)
        is_left_open = getattr(self._names.resolved(call.args[2]), "value", True) is None
        block = () if is_left_open else self._extents(call.args[2])
        self.facts.dispatches.append(Dispatch(kernel, self._span(call.args[2]), Vendor.OPENCL, block))

    def _in_cupy(self, kernel: Kernel, call: ast.Call) -> None:
        given = argument(call, 2, "args")
        if given and isinstance(listed := self._names.resolved(given), ast.Tuple):
            self._add_arguments(Library.CUPY, kernel, call, listed.elts, takes_numbers=False)
        self._add_launch(kernel, call, argument(call, 0, "grid"), argument(call, 1, "block"), "shared_mem")

    def _in_pycuda(self, kernel: Kernel, call: ast.Call) -> None:
        self._add_arguments(Library.PYCUDA, kernel, call, call.args, takes_numbers=False)
        self._add_launch(kernel, call, argument(call, None, "grid"), argument(call, None, "block"), "shared")

    def _add_launch(
        self, kernel: Kernel, call: ast.Call, grid: ast.expr | None, block: ast.expr | None, shared: str
    ) -> None:
        given = argument(call, None, shared)
        size = self._file.strings.number(given) if given else None
        dynamic_bytes = size if isinstance(size, int) else None
        sizes = self._extents(block), self._extents(grid), dynamic_bytes
        self.facts.dispatches.append(
            Dispatch(kernel, self._span(block or call.func), Vendor.CUDA, *sizes, self._may_opt_in)
        )

    def _extents(self, node: ast.expr | None) -> Extents | None:
        listed = node and self._names.resolved(node)
        if not isinstance(listed, ast.Tuple) or not 0 < len(listed.elts) <= 3 or _has_a_star(listed.elts):
            return None
        return tuple(each if isinstance(each, int) else None for each in map(self._file.strings.number, listed.elts))

    def _add_arguments(
        self, library: Library, kernel: Kernel, call: ast.Call, given: list[ast.expr], *, takes_numbers: bool
    ) -> None:
        """With `takes_numbers`, the library converts each argument to a type that was set before."""
        parameters = kernel.parameters or ()
        # PyCUDA packs all arguments into one buffer, so several may make up a struct.
        if _has_a_star(given) or (library is Library.PYCUDA and any(each.kind is Kind.OTHER for each in parameters)):
            return
        self.facts.calls.append(Call(kernel, self._span(call.func), frozenset(range(len(given))), is_one_list=True))
        if len(given) == len(parameters) and not takes_numbers:
            self.facts.arguments += (
                self._argument(library, Argument(kernel, self._span(each), at), each) for at, each in enumerate(given)
            )

    def _argument(self, library: Library, plain: Argument, node: ast.expr) -> Argument:
        number, made = self._file.strings.number(node), self._names.resolved(node)
        if number is not None and library is not Library.CUPY:
            return plain._replace(
                is_unsized=True, advice=f"{library.value} needs a NumPy scalar, such as `np.int32(…)`"
            )
        if isinstance(number, float):
            advice = "CuPy passes a Python `float` as a `double`: use a NumPy scalar of the parameter's type"
            return plain._replace(kind=Kind.SCALAR, size=8, is_float=True, advice=advice)
        if number:  # A narrower integer gets the low bytes, and a pointer may get an address.
            return plain._replace(is_float=False)
        for name in self._names.imported(made.func) if isinstance(made, ast.Call) else ():
            if scalar := _SCALAR.fullmatch(name):
                size, is_float = int(scalar[2]) // 8, scalar[1] == "float"
                if library is not Library.PYOPENCL and not is_float and size == 8:
                    return plain._replace(is_float=False, size=None if library is Library.CUPY else size)
                return plain._replace(kind=Kind.SCALAR, size=size, is_float=is_float)
            if name in _KIND_OF_MAKER and library is Library.PYOPENCL:
                return plain._replace(kind=_KIND_OF_MAKER[name])
            if name in _KIND_OF_MAKER:  # A 64-bit integer may take an address.
                return plain._replace(size=8, is_float=False)
        return plain


def _has_a_star(items: Sequence[ast.expr]) -> bool:
    return any(isinstance(each, ast.Starred) for each in items)
