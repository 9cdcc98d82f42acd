"""What needs LLVM itself, through llvmlite: verifying, reading bitcode, running passes."""

import re
from collections.abc import Iterable
from functools import cache
from typing import Any

from kernel_lsp.frontends.llvm_ir.newer_ir import is_from_a_newer_llvm, respelled
from kernel_lsp.model.text import decode, printable


class InvalidModule(Exception):
    """LLVM's own words, and the place that its parser gave: line 0 for none, and a column in bytes."""

    def __init__(self, message: str, line: int = 0, column: int = 0, culprits: tuple[str, ...] = ()) -> None:
        super().__init__(message)
        self.line = line
        self.column = column
        self.culprits = culprits
        """What the verifier printed below its message: instructions and nodes, as LLVM spells them."""


class UnknownTarget(Exception):
    """LLVM has no code generator for the triple."""


@cache
def binding() -> Any:
    import llvmlite.binding as llvm

    # Otherwise the readers verify a module that has debug info, and abort the process if it is broken.
    llvm.set_option("kernel-lsp", "-disable-auto-upgrade-debug-info")
    return llvm


def parse(contents: str | bytes, context: Any = None) -> Any:
    """A `ModuleRef` from text or bitcode, by default in a context of its own so that type names stay as written."""
    try:
        return _parse(contents, context)
    except InvalidModule:
        if isinstance(contents, bytes) or not is_from_a_newer_llvm(contents):
            raise
    return _parse(respelled(contents), context)


def _parse(contents: str | bytes, context: Any) -> Any:
    llvm = binding()
    context = llvm.create_context() if context is None else context
    try:
        if isinstance(contents, bytes):
            return llvm.parse_bitcode(contents, context)
        return llvm.parse_assembly(printable(contents).replace("\0", " "), context)
    except (RuntimeError, UnicodeDecodeError) as error:
        said = _message_of(error)
        if place := re.search(r":(\d+):(\d+): error: (.*)", said):
            raise InvalidModule(place[3], int(place[1]), int(place[2])) from None
        raise InvalidModule(said.strip().rpartition("\n")[2]) from None


def verify(module: Any) -> None:
    try:
        module.verify()
    except (RuntimeError, UnicodeDecodeError) as error:
        message, *rest = _message_of(error).strip().splitlines()
        raise InvalidModule(message, culprits=tuple(line.strip() for line in rest[:4])) from None


def _message_of(error: Exception) -> str:
    return decode(error.object) if isinstance(error, UnicodeDecodeError) else str(error)


def parse_for_passes(text: str) -> Any:
    """Without the table of annotations: for AMD GPUs, clang mixes address spaces in it, and LLVM refuses that."""
    return parse(re.sub(r"\n@llvm\.global\.annotations = .*", "", text))


def run_passes(text: str, passes: Iterable[str]) -> str:
    """With the costs of the module's own target, as in a real build."""
    module = parse_for_passes(text)
    try:
        machine = machine_for(module)
    except UnknownTarget:
        machine = None
    apply_passes(module, passes, machine)
    return str(module)


def apply_passes(module: Any, passes: Iterable[str], machine: Any = None) -> None:
    """`passes` are named as llvmlite's `add_NAME_pass` methods. Without a machine, they assume generic costs."""
    llvm = binding()
    manager = llvm.create_new_module_pass_manager()
    for name in passes:
        getattr(manager, f"add_{name}_pass")()
    manager.run(module, llvm.create_pass_builder(machine, llvm.create_pipeline_tuning_options()))


def machine_for(module: Any, processor: str = "", features: str = "") -> Any:
    """The only source of target machines: one aborts the process on a function for another target's processor."""
    return _machine(module.triple, processor, features)


@cache
def _machine(triple: str, processor: str, features: str) -> Any:
    llvm = binding()
    llvm.initialize_all_targets()
    llvm.initialize_all_asmprinters()
    try:
        target = llvm.Target.from_triple(triple)
    except RuntimeError:
        raise UnknownTarget(triple) from None
    return target.create_target_machine(cpu=processor, features=features, opt=3, reloc="pic", codemodel="small")
