"""Where a Python file asks its programs for kernels, and what it calls them with."""

import ast
import re
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

from kernel_lsp.frontends.python.names import argument
from kernel_lsp.frontends.python.origins import Origins
from kernel_lsp.frontends.python.programs import Library, Program, PythonFile

_OF_A_PROGRAM = re.compile(
    r"build|compile|all_kernels|get_\w*info|set_specialization_constant|from_int_ptr|int_ptr|binaries|binary_sizes"
    r"|context|devices|il|kernel_names|num_devices|num_kernels|reference_count|source|scope_global_\w+|_\w*"
)
_SETS_TYPES = re.compile(r"set_scalar_arg_dtypes|set_arg_types")
_BEFORE_CUDA_4 = re.compile(r"set_block_shape|prepare\([^\n]*block")
_PREPARED = {"prepared_call": 2, "prepared_timed_call": 2, "prepared_async_call": 3}
"""The position of the kernel's first argument."""
_ENQUEUE = "pyopencl.enqueue_nd_range_kernel"
Extents = tuple[int | None, ...]


class Handle(NamedTuple):
    """A kernel object, from the expression that makes it."""

    made: ast.expr
    programs: tuple[Program, ...]
    """It is of one of them."""
    name: str
    named_at: ast.expr

    @property
    def library(self) -> Library:
        return self.programs[0].library


class Sizes(NamedTuple):
    at: ast.expr
    block: Extents | None
    """Empty if it is left to OpenCL's runtime."""
    grid: Extents | None = None
    total: Extents | None = None
    """OpenCL's global size."""
    shared_bytes: int | None = None
    has_offset: bool = False


class KernelCall(NamedTuple):
    handles: tuple[Handle, ...]
    """It is of one of them."""
    node: ast.Call
    arguments: list[ast.expr] | None = None
    """If it gives all at once, and they can be counted."""
    sizes: Sizes | None = None
    """If it launches."""
    takes_numbers: bool = False
    """The library converts each argument to a type that was set before."""
    position: ast.expr | None = None
    """If it sets one argument."""


class KernelCalls:
    def __init__(self, file: PythonFile) -> None:
        self.file, self._names, self._origins = file, file.names, Origins(file.names)
        self._programs: dict[ast.expr, Program] = {each.call: each for each in file.programs}
        self._sets_types = bool(_SETS_TYPES.search(file.source.text))
        nodes = (each for each in self._names.parents if isinstance(each, ast.Call | ast.Attribute))
        self.handles: dict[ast.expr, Handle] = (
            {each: handle for each in nodes if (handle := self._made_by(each))} if file.programs else {}
        )
        self.calls = [each for call in file.calls for each in self._read(call)] if self.handles else []

    def _programs_in(self, node: ast.expr) -> tuple[Program, ...]:
        found = [self._programs.get(each) for each in self._origins.of(node)]
        return tuple(filter(None, found)) if all(found) and len({it.library for it in found if it}) == 1 else ()

    def _made_by(self, node: ast.expr) -> Handle | None:
        programs: tuple[Program, ...] = ()
        name: ast.expr | None = None
        match node:
            case ast.Attribute(value=value, attr=attr, ctx=ast.Load()) if not _OF_A_PROGRAM.fullmatch(attr):
                programs = self._programs_in(value)
                return (
                    Handle(node, programs, attr, node) if programs and programs[0].library is Library.PYOPENCL else None
                )
            case ast.Call(func=ast.Attribute(value=value, attr="get_function")):
                programs, name = self._programs_in(value), argument(node, 0, "name")
            case ast.Call(func=function, args=[value, name]) if "pyopencl.Kernel" in self._names.imported(function):
                programs = self._programs_in(value)
            case ast.Call(func=function) if "cupy.RawKernel" in self._names.imported(function):
                programs, name = self._programs_in(node), argument(node, 1, "name")
        text = name and self.file.strings.constant(name)
        return Handle(node, programs, text, name) if programs and name and text else None

    def _handles_in(self, node: ast.expr | None) -> tuple[Handle, ...]:
        found = [self.handles.get(each) for each in self._origins.of(node)] if node else []
        return tuple(filter(None, found)) if all(found) and len({it.library for it in found if it}) == 1 else ()

    def _read(self, call: ast.Call) -> Iterator[KernelCall]:
        if handles := self._handles_in(call.func):
            readers = {Library.PYOPENCL: self._in_pyopencl, Library.CUPY: self._in_cupy}
            yield readers.get(handles[0].library, self._in_pycuda)(handles, call)
        elif _ENQUEUE in self._names.imported(call.func) and (handles := self._handles_in(argument(call, 1, "kernel"))):
            # A seventh argument is `g_times_l`.
            total = argument(call, 2, "global_work_size") if len(call.args) < 7 else None
            block = argument(call, 3, "local_work_size")
            yield KernelCall(handles, call, None, self._range(call, total, block, has_more=len(call.args) > 4))
        elif isinstance(call.func, ast.Attribute) and (handles := self._handles_in(call.func.value)):
            yield from self._method(handles, call, call.func.attr)

    def _method(self, handles: tuple[Handle, ...], call: ast.Call, method: str) -> Iterator[KernelCall]:
        if method == "set_args":
            yield KernelCall(handles, call, _counted(call.args), takes_numbers=self._sets_types)
        elif method == "set_arg":
            yield KernelCall(handles, call, position=argument(call, 0, "index") or call)
        elif method in _PREPARED:
            sizes = self._on_a_gpu(call, argument(call, 0, "grid"), argument(call, 1, "block"), "shared_size")
            # Before CUDA 4 a prepared call took no block, and programs still carry both forms.
            is_old = not sizes.block and _BEFORE_CUDA_4.search(self.file.source.text)
            given = None if is_old or _counted(call.args) is None else call.args[_PREPARED[method] :]
            yield KernelCall(handles, call, given, sizes, takes_numbers=True)

    def _in_pyopencl(self, handles: tuple[Handle, ...], call: ast.Call) -> KernelCall:
        if len(call.args) < 3 or _counted(call.args[:3]) is None:
            return KernelCall(handles, call, None, Sizes(call.func, None))
        given = call.args[3:]
        # No argument is a tuple, and one more than the kernel has is taken for `global_offset`.
        has_more = bool(given) and isinstance(self._names.resolved(given[-1]), ast.Tuple)
        # Each `program.name` is a new object, for which no types are set.
        may_be_typed = handles[0].made is not call.func and (self._sets_types or not isinstance(call.func, ast.Name))
        sizes = self._range(call, call.args[1], call.args[2], has_more=has_more)
        return KernelCall(handles, call, _counted(given[:-1] if has_more else given), sizes, may_be_typed)

    def _range(self, call: ast.Call, total: ast.expr | None, block: ast.expr | None, *, has_more: bool) -> Sizes:
        is_left_open = block and getattr(self._names.resolved(block), "value", True) is None
        sizes = Sizes(block or call.func, () if is_left_open else self._extents(block))
        keywords = {each.arg: each.value for each in call.keywords if each.arg != "wait_for"}
        if (counts_groups := keywords.pop("g_times_l", None)) and self.file.constants.number(counts_groups):
            sizes = sizes._replace(grid=self._extents(total))
        elif not counts_groups and None not in keywords:
            sizes = sizes._replace(total=self._extents(total))
        return sizes._replace(has_offset=has_more or bool(keywords))

    def _in_cupy(self, handles: tuple[Handle, ...], call: ast.Call) -> KernelCall:
        given = argument(call, 2, "args")
        listed = given and self._names.resolved(given)
        sizes = self._on_a_gpu(call, argument(call, 0, "grid"), argument(call, 1, "block"), "shared_mem")
        return KernelCall(handles, call, _counted(listed.elts) if isinstance(listed, ast.Tuple) else None, sizes)

    def _in_pycuda(self, handles: tuple[Handle, ...], call: ast.Call) -> KernelCall:
        sizes = self._on_a_gpu(call, argument(call, None, "grid"), argument(call, None, "block"), "shared")
        return KernelCall(handles, call, _counted(call.args), sizes)

    def _on_a_gpu(self, call: ast.Call, grid: ast.expr | None, block: ast.expr | None, shared: str) -> Sizes:
        given = argument(call, None, shared)
        # `prepare` may have been given the size.
        is_none = all(each.arg for each in call.keywords) and shared != "shared_size"
        shared_bytes = self.integer(given) if given else 0 if is_none else None
        return Sizes(block or call.func, self._extents(block), self._extents(grid), shared_bytes=shared_bytes)

    def integer(self, node: ast.expr) -> int | None:
        return number if isinstance(number := self.file.constants.number(node), int) else None

    def _extents(self, node: ast.expr | None) -> Extents | None:
        listed = node and self._names.resolved(node)
        is_a_size = isinstance(listed, ast.Tuple) and 0 < len(listed.elts) <= 3 and _counted(listed.elts)
        return tuple(map(self.integer, getattr(listed, "elts", ()))) if is_a_size else None

    @cached_property
    def out_of_sight(self) -> set[ast.expr]:
        """The kernel objects and the programs that may get to code which was not read."""
        read = {*self.handles, *(each.node for each in self.calls)}
        nodes = (each for each in self._names.parents if isinstance(each, ast.Name | ast.Attribute | ast.Call))
        loads = (each for each in nodes if not isinstance(getattr(each, "ctx", None), ast.Store))
        objects = self.handles.keys() | self._programs.keys()
        return {
            it for each in loads for it in self._origins.of(each) if it in objects and not self._is_read(each, read)
        }

    def _is_read(self, node: ast.expr, read: set[ast.expr]) -> bool:
        match parent := self._names.parents[node]:
            case ast.Attribute(attr=name):
                is_a_use = name in (*_PREPARED, "set_arg", "set_args", "get_function")
                return self._names.parents[parent] in read if is_a_use else name != "all_kernels"
            case ast.Assign(targets=[ast.Name() as target] | [ast.Attribute(value=ast.Name(id="self")) as target]):
                return self._has_one_kind(target)
            case ast.Call():
                return parent in read
        return isinstance(parent, ast.Expr)

    def _has_one_kind(self, target: ast.expr) -> bool:
        """Whether all else that the variable is given is known too, so that the calls of it have been read."""
        values = map(self._names.value_of, self._names.candidates(target))
        origins = (it for each in values for it in (self._origins.of(each) if each else [None]))
        return all(each in self.handles or each in self._programs for each in origins)


def _counted(items: Sequence[ast.expr]) -> list[ast.expr] | None:
    return None if any(isinstance(each, ast.Starred) for each in items) else list(items)
