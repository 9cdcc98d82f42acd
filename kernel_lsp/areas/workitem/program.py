"""A module with its barriers found, and what its functions say of their launches."""

import re
from functools import cached_property
from math import prod
from typing import NamedTuple

from kernel_lsp.areas.builtin.catalogue import is_builtin
from kernel_lsp.areas.builtin.program import BODY_PREFIX, hollow_functions, is_opencl, is_opencl_kernel
from kernel_lsp.areas.builtin.suppliers import is_from_the_driver
from kernel_lsp.areas.workitem.launch import Geometry
from kernel_lsp.areas.workitem.synchronizers import ASSEMBLY, Synchronizer, in_assembly, synchronizer_named
from kernel_lsp.compilation.instances import device_code
from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.flow.calls import CallGraph
from kernel_lsp.flow.frames import Frame
from kernel_lsp.frontends.llvm_ir.demangle import qualified_name
from kernel_lsp.frontends.llvm_ir.module import Function, Module
from kernel_lsp.model.paths import normalized
from kernel_lsp.model.span import Span
from kernel_lsp.model.unchecked import Cause
from kernel_lsp.project.snapshot import SPIRV

_MOST_THREADS = 1024
_MOST_ALONG_Z_IN_CUDA = 64


class Site(NamedTuple):
    """A place in the user's code."""

    function: str
    span: Span


class Program:
    def __init__(self, unit: Unit, module: Module) -> None:
        self.unit = unit
        self.module = module
        self.calls = CallGraph(module)
        self.is_opencl = is_opencl(unit, module)
        self.member = "work-item" if self.is_opencl else "thread"
        self.is_simt = not self.is_opencl
        """Threads run in warps of a known size."""
        self.allows_exits = self.is_simt and unit.snapshot.command.gpu_arch != SPIRV
        """A barrier does not wait for threads that have exited."""
        self._synchronizers: dict[str, Synchronizer | None] = {}

    def synchronizer_in(self, name: str) -> Synchronizer | None:
        """What a declared function is, or what a defined one has in its inline assembly."""
        if name not in self._synchronizers:
            function, text = self.module.functions[name], self.module.text
            if not function.is_definition:
                found = synchronizer_named(name, self.is_opencl)
            elif text.find("asm", function.start, function.end) >= 0:
                found = next(filter(None, map(in_assembly, ASSEMBLY.findall(text, function.start, function.end))), None)
            else:
                found = None
            self._synchronizers[name] = found
        return self._synchronizers[name]

    def synchronizing_from(self, root: str) -> set[str]:
        """Of the functions that `root` reaches: the synchronizers, and those that reach one."""
        reached = self.calls.reached_from([root])
        direct = list(filter(self.synchronizer_in, reached))
        return self.calls.reaching(direct, within=reached) if direct else set()

    @cached_property
    def roots(self) -> list[str]:
        """The user's kernels that synchronize, and the user's other such functions that none of those reaches."""
        functions, calls = self.module.functions, self.calls
        synchronizing = calls.reaching(filter(self.synchronizer_in, functions))
        own = [
            name
            for name, function in functions.items()
            if name in synchronizing and function.is_definition and self.is_own(function)
        ]
        called = calls.reached_from(callee for name in own for callee in calls.callees(name) if callee != name)
        return [
            name
            for name in own
            if not name.startswith(BODY_PREFIX)
            and (self.unit.context.includer or self.is_subject(functions[name]))
            and (name not in called or self.is_kernel(functions[name]))
        ]

    def is_own(self, function: Function) -> bool:
        """False for a library's function, even as an instance that the user's code asked for."""
        location = None if self.unit.language.is_llvm else self.module.location(function.signature.metadata)
        return location is None or self.unit.is_own(location.path)

    def is_subject(self, function: Function) -> bool:
        if not (self.unit.context.includer or self.unit.context.pasted):
            return True
        location = self.module.location(function.signature.metadata)
        return location is None or self.unit.is_subject(normalized(location.path))

    def is_kernel(self, function: Function) -> bool:
        return self.module.is_kernel(function) or is_opencl_kernel(self.module, function)

    @cached_property
    def defined(self) -> set[str]:
        return {name for name, function in self.module.functions.items() if function.is_definition}

    @cached_property
    def opaque(self) -> set[str]:
        """The functions whose results are assumed to vary, since a call to them shows nothing about it."""
        missing = self.module.functions.keys() - self.defined if self.is_opencl else ()
        unknown = {name for name in missing if not (is_builtin(name) or is_from_the_driver(name))}
        return unknown | self.defined

    def sizes(self, function: Function, attachment: str) -> tuple[int, ...] | None:
        node = self.module.node(function.signature.metadata.get(attachment))
        sizes = [element.integer or 0 for element in node.elements] if node else []
        return (*sizes, 1, 1)[:3] if sizes and min(sizes) > 0 else None

    def geometry(self, function: Function) -> Geometry:
        required = self.sizes(function, "reqd_work_group_size")
        if self.is_opencl:
            width = self.sizes(function, "intel_reqd_sub_group_size")
            return Geometry(required, sub_group=width[0] if width else None)
        attributes = self._attributes(function)
        is_amd = self.module.triple.startswith("amdgcn")
        bounds = _numbers(attributes, "nvvm.maxntid") or _numbers(attributes, "amdgpu-flat-work-group-size")[1:]
        most = min(prod(bounds), _MOST_THREADS) if bounds else _MOST_THREADS
        if stated := _numbers(attributes, "nvvm.reqntid"):
            required = (*stated, 1, 1)[:3]
        is_wide = is_amd and "+wavefrontsize32" not in attributes
        return Geometry(
            required, (most, most, most if is_amd else min(most, _MOST_ALONG_Z_IN_CUDA)), 64 if is_wide else 32
        )

    def _attributes(self, function: Function) -> str:
        groups = (self.module.ranges.get(f"attributes {word}") for word in function.signature.words)
        places = [(function.start, function.body_start or function.end), *filter(None, groups)]
        return "".join(self.module.text[start:end] for start, end in places)

    def not_checked(self, function: Function, reason: str) -> Cause:
        return Cause(self.name_span(function), f"the barriers of `{self.title(function)}` were not checked: {reason}")

    def sites(self, frames: list[Frame]) -> list[Site]:
        # clang makes each OpenCL kernel a call to its own body.
        if len(frames) > 1 and frames[-1].function and frames[-1].function == frames[-2].function:
            frames = frames[:-1]
        return [Site(frame.function, span) for frame in frames if (span := self.span_of(frame))]

    def span_of(self, frame: Frame) -> Span | None:
        unit, location = self.unit, frame.location
        if not location.line:
            return None
        if unit.language.is_llvm:
            return unit.source.span_of_line(unit.source.position(location.line - 1).line)
        return unit.span_at(location) if unit.is_own(location.path) else None

    def title(self, function: Function) -> str:
        return qualified_name(function.name)

    def name_span(self, function: Function) -> Span:
        unit = self.unit
        if unit.language.is_llvm:
            return unit.span_in_module(*function.name_range)
        location = self.module.location(function.signature.metadata)
        if location is None or not unit.is_own(location.path):
            return unit.start
        source = unit.files.text(location.path)
        name = re.escape(self.title(function).rpartition("::")[2])
        if found := re.search(rf"\b{name}\b", source.line(location.line)):
            return Span(source.path, location.line, found.start() + 1, location.line, found.end() + 1)
        return source.span_of_line(location.line)


@stage
def program_of(unit: Unit) -> Program | None:
    module = device_code(unit).module
    return Program(unit, module) if module else None


def reaching_cut_bodies(program: Program) -> dict[str, Cause]:
    unit = program.unit
    hollow = hollow_functions(unit, program.module) if unit.language.is_source and unit.ir(unit.sides[-1]).cuts else {}
    return {caller: cause for name, cause in hollow.items() for caller in program.calls.reaching([name])}


def _numbers(attributes: str, name: str) -> list[int]:
    found = re.search(rf'"{name}"="([1-9]\d{{0,5}}(?:,[1-9]\d{{0,5}})*)"', attributes)
    return [int(each) for each in found[1].split(",")] if found else []
