"""Holds the calls of a Python file against its kernels, through PyOpenCL, CuPy and PyCUDA."""

import ast
import re

from kernel_lsp.areas.launch.facts import Argument, Call, Dispatch, Facts, Kernel, LocalMemory, UnknownName, Vendor
from kernel_lsp.areas.launch.python_signatures import Signatures, kernel_of
from kernel_lsp.areas.launch.table import KernelName, LaunchTable, NamedIndex
from kernel_lsp.frontends.host.host_types import Kind
from kernel_lsp.frontends.python.kernel_calls import Handle, KernelCall, KernelCalls, Sizes
from kernel_lsp.frontends.python.programs import Library

_SCALAR = re.compile(r"(?:numpy|cupy)\.(u?int|float)(8|16|32|64)")
_KIND_OF_MAKER = {
    "pyopencl.LocalMemory": Kind.LOCAL,
    "pyopencl.Buffer": Kind.GLOBAL,
    **{f"pycuda.driver.{name}": Kind.GLOBAL for name in ("In", "Out", "InOut", "mem_alloc", "mem_alloc_like")},
}
_OF_A_SLIP = re.compile(r"AttributeError|TypeError|LogicError")
_OPTS_IN = re.compile(r"max_dynamic_shared_size_bytes", re.IGNORECASE)


class PythonCalls:
    """`signatures` has those of each program, by the call that makes it."""

    def __init__(self, calls: KernelCalls, signatures: dict[object, Signatures], local_memory: int) -> None:
        self._calls, self._signatures, self._local_memory = calls, signatures, local_memory
        self._file, self._names = calls.file, calls.file.names
        self._kernel_names: list[KernelName] = []
        self._indexes: list[NamedIndex] = []
        self.facts = Facts()
        for handle in calls.handles.values():
            if not self._is_meant_to_fail(handle.made):
                self._check_name(handle)
        for call in calls.calls:
            if (kernel := kernel_of(call.handles, signatures)) and not self._is_meant_to_fail(call.node):
                self._check_call(kernel, call)

    @property
    def table(self) -> LaunchTable | None:
        return LaunchTable(tuple(self._kernel_names), tuple(self._indexes)) if self._kernel_names else None

    def _is_meant_to_fail(self, node: ast.expr) -> bool:
        """As in a test, or in a probe for a kernel that only some builds have."""
        statement = self._names.statement(node)
        match self._names.parents.get(statement):
            case ast.With(items=items):
                return any("raises" in ast.unparse(each).lower() for each in items)
            case ast.Try(body=body, handlers=handlers) if statement in body:
                return any(each.type and _OF_A_SLIP.search(ast.unparse(each.type)) for each in handlers)
        return False

    def _check_name(self, handle: Handle) -> None:
        span, programs = self._file.name_span(handle.named_at), [self._signatures[it.call] for it in handle.programs]
        if kernel := kernel_of([handle], self._signatures):
            self._kernel_names.append(KernelName(span, kernel.span))
            is_mangled = all(it.symbol not in ("", handle.name) for each in programs for it in each.named(handle.name))
            if is_mangled and all(each.keeps_symbols for each in handle.programs):
                self.facts.unknown_names.append(UnknownName(span, handle.name, (), kernel))
        elif all(each.lacks(handle.name) for each in programs) and f"={handle.name}" not in self._file.source.text:
            known = tuple(dict.fromkeys(it.name for each in programs for it in each.kernels))
            self.facts.unknown_names.append(UnknownName(span, handle.name, known))

    def _check_call(self, kernel: Kernel, call: KernelCall) -> None:
        span, library, parameters = self._file.span(call.node.func), call.handles[0].library, kernel.parameters or ()
        if call.position and (position := self._calls.integer(call.position)) is not None:
            self._check_one(Argument(kernel, self._file.span(call.position), position), call)
        if call.sizes:
            self._check_sizes(kernel, call, call.sizes)
        if (given := call.arguments) is None:
            if call.sizes and (positions := self._set_one_by_one(call, kernel)) is not None:
                self.facts.calls.append(Call(kernel, span, positions))
            return
        # PyCUDA packs all arguments into one buffer, so several may make up a struct.
        is_packed = library is Library.PYCUDA and any(each.kind is Kind.OTHER for each in parameters)
        if not (is_packed and len(given) > len(parameters)):
            self.facts.calls.append(Call(kernel, span, frozenset(range(len(given))), is_one_list=True))
        if len(given) == len(parameters) and not (call.takes_numbers or is_packed):
            plain = (Argument(kernel, self._file.span(each), at) for at, each in enumerate(given))
            self.facts.arguments += (self._argument(library, *each) for each in zip(plain, given, strict=True))
        if (size := sum(numbers_in(self._calls, kernel, call, Kind.LOCAL).values())) > self._local_memory:
            self.facts.local_memory.append(LocalMemory(kernel, span, size, self._local_memory))

    def _check_one(self, plain: Argument, call: KernelCall) -> None:
        if (wanted := plain.kernel.parameter(plain.position)) and len(call.node.args) == 2:
            self._indexes.append(NamedIndex(plain.span, wanted.name))
            value = call.node.args[1]
            plain = self._argument(Library.PYOPENCL, plain._replace(span=self._file.span(value)), value)
        self.facts.arguments.append(plain)

    def _set_one_by_one(self, launch: KernelCall, kernel: Kernel) -> frozenset[int] | None:
        """The positions that `set_arg` gives a kernel object, if nothing else can give it any."""
        made = {each.made for each in launch.handles}
        if launch.handles[0].library is not Library.PYOPENCL or not made.isdisjoint(self._calls.out_of_sight):
            return None
        calls = [each for each in self._calls.calls if not made.isdisjoint(it.made for it in each.handles)]
        setters = [
            each for each in calls if "pyopencl.enqueue_nd_range_kernel" not in self._names.imported(each.node.func)
        ]
        positions = {self._calls.integer(each.position) if each.position else None for each in setters}
        is_known = positions <= set(range(len(kernel.parameters or ())))
        return frozenset(each for each in positions if each is not None) if is_known else None

    def _check_sizes(self, kernel: Kernel, call: KernelCall, sizes: Sizes) -> None:
        span, programs = self._file.span(sizes.at), [it for each in call.handles for it in each.programs]
        if call.handles[0].library is Library.PYOPENCL:
            # From OpenCL 2.0 on, a last group may be smaller.
            may_be_uneven = any(it.has_unknown_options for it in programs) or "-cl-std" in self._file.source.text
            launch = Dispatch(kernel, span, Vendor.OPENCL, sizes.block, None if may_be_uneven else sizes.total)
        else:
            may_opt_in = bool(_OPTS_IN.search(self._file.source.text))
            launch = Dispatch(kernel, span, Vendor.CUDA, sizes.block, sizes.grid, sizes.shared_bytes, may_opt_in)
        self.facts.dispatches.append(launch)

    def _argument(self, library: Library, plain: Argument, node: ast.expr) -> Argument:
        number, made = self._file.constants.number(node), self._names.resolved(node)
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


def numbers_in(calls: KernelCalls, kernel: Kernel, call: KernelCall, kind: Kind) -> dict[int, int]:
    """The constant integers of a call, or its sizes of local memory, by position."""
    given, parameters, names = call.arguments or [], kernel.parameters or (), calls.file.names
    numbers = {}
    for at, (wanted, node) in enumerate(zip(parameters, given, strict=True) if len(given) == len(parameters) else ()):
        made, operand = names.resolved(node), node if kind is Kind.SCALAR else None
        if isinstance(made, ast.Call) and len(made.args) == 1:
            makers = names.imported(made.func)
            is_an_integer = any((found := _SCALAR.fullmatch(each)) and found[1] != "float" for each in makers)
            is_fitting = is_an_integer if kind is Kind.SCALAR else "pyopencl.LocalMemory" in makers
            operand = made.args[0] if is_fitting else operand
        if operand and wanted.kind is kind and not wanted.is_float and (number := calls.integer(operand)) is not None:
            numbers[at] = number
    return numbers
