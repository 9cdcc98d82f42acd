"""What each call does in a run, for OpenCL, CUDA and HIP. A call that is not known here gives an unknown value."""

import re
from collections.abc import Callable
from functools import cached_property

from kernel_lsp.areas.builtin.mangling import base_name, parameters_of
from kernel_lsp.areas.memory import collectives, ids
from kernel_lsp.areas.workitem.body import Body
from kernel_lsp.areas.workitem.queries import Query, query_in_assembly, query_named, symbol_of
from kernel_lsp.areas.workitem.synchronizers import Scope, assembly_of
from kernel_lsp.compilation.kernels import declaration_index, header_indexes
from kernel_lsp.compilation.unit import Unit, stage
from kernel_lsp.flow.variables import bits_of
from kernel_lsp.frontends.llvm_ir.demangle import qualified_name
from kernel_lsp.frontends.llvm_ir.model import Instruction, is_pointer
from kernel_lsp.interpreter import arithmetic, intrinsics, transfers, warps
from kernel_lsp.interpreter.events import Action, Unseen
from kernel_lsp.interpreter.instructions import Run, pure
from kernel_lsp.interpreter.machine import Machine
from kernel_lsp.interpreter.program import Program
from kernel_lsp.interpreter.values import Operand, Space, Val
from kernel_lsp.model.text import encode

_ATOMIC = re.compile(
    r"atom(?:ic)?_(?!work_item_fence)(\w+)|atomic(Inc|Dec)\w*|__spirv_Atomic(\w+)|llvm\.\w+\.atomic\.(\S+)"
)
_RETRIED = re.compile(r"(?i)xchg|exchange|min|max|(^|_)or")
_VECTOR_ACCESS = re.compile(r"v(load|store)(2|3|4|8|16)")
_WAITS_UNSEEN = re.compile(r"mbarrier|barrier\.(signal|arrive)|s_barrier_signal")
_EXCHANGES = re.compile(r"\b(shfl|vote|redux|match|mma|ldmatrix)\.")
_WITHOUT_EFFECT = re.compile(
    r"v?printf|\w*mem_fence|atomic_work_item_fence|prefetch|llvm\.nvvm\.membar\S+|write_image\w+"
)
_DROPS_AN_ARGUMENT = ("select", "bitselect", "shuffle", "shuffle2", "mix")
_PRODUCTS = ("mul24", "mad24", "__mul24", "__umul24")
_ANSWERED = ids.ASKS_FOR_A_LANE | {
    *(Query.GROUP_ID, Query.LOCAL_SIZE, Query.GLOBAL_SIZE, Query.SUB_GROUP_SIZE, Query.LAUNCH)
}


def name_of(symbol: str) -> str:
    return qualified_name(symbol) if symbol.startswith("_ZN") else base_name(symbol)


@stage
def _own_names(unit: Unit) -> set[bytes]:
    indexes = (declaration_index(unit), *header_indexes(unit).values())
    return {name for index in indexes for each in index.declarations for name in each.names}


class Builtins:
    def __init__(self, body: Body) -> None:
        self._body = body
        self.synchronizations = body.synchronizations_in(body.graph, body.debug_info)
        self.program = Program(body.flat, body.graph, self._is_barrier)
        self.is_warp_known = body.geometry.sub_group is not None

    def _is_barrier(self, call: Instruction) -> bool:
        found = self.synchronizations.get(call)
        return found is not None and (found.scope is not Scope.SUB_GROUP or found.expected is not None)

    @cached_property
    def queries(self) -> dict[Instruction, tuple[Query, str]]:
        found = {}
        for each in self._body.graph.instructions:
            if each.opcode in ("call", "load"):
                assembly = assembly_of(each, self._body.flat.text)
                symbol = symbol_of(each, {}, assembly)
                query = query_named(symbol) if symbol else query_in_assembly(assembly) if assembly else None
                if query:
                    found[each] = query, symbol
        return found

    @staticmethod
    def axis_of(site: Instruction, symbol: str) -> int | None:
        """None if it is computed, or if all three are read."""
        if symbol[-2:] in (".x", ".y", ".z"):
            return "xyz".index(symbol[-1])
        return site.operands[0].integer if site.operands else 0

    def decode(self, site: Instruction) -> Run | None:
        """None for an instruction that means nothing special."""
        program, (query, symbol) = self.program, self.queries.get(site, (None, ""))
        if found := self.synchronizations.get(site):
            is_inlined = (site.callee_name or "") not in self._body.program.defined
            return collectives.synchronization(program, site, found) if is_inlined else self._opaque(site)
        if query in _ANSWERED and symbol:
            return self._query(site, query, symbol)
        if collectives.is_wave_barrier(program, site):
            return lambda machine: collectives.sync_warp(machine, site, None)
        if site.callee is None:
            return None
        if assembly := assembly_of(site, self._body.flat.text):
            return self._assembly(site, assembly)
        symbol = site.callee_name or ""
        if not symbol or symbol in self._body.program.defined or self._is_the_users(symbol):
            return self._opaque(site)
        return intrinsics.intrinsic(program, site) or self._named(site, symbol, name_of(symbol))

    def _is_the_users(self, symbol: str) -> bool:
        """A function whose body is in another file, where it may have a barrier."""
        program, name = self._body.program, name_of(symbol).rpartition("::")[2]
        if program.is_opencl:
            return symbol in program.opaque
        if name.startswith(("__", "llvm.")):
            return False
        return program.unit.language.is_llvm or encode(name) in _own_names(program.unit)

    def _opaque(self, site: Instruction) -> Run:
        call, calls, symbol = intrinsics.unknown_call(self.program, site), self._body.program, site.callee_name or ""
        keys = [self.program.key(each) for each in site.operands if is_pointer(each.type)]
        is_a_procedure = site.type == "void" and not any("sret" in each.attributes for each in site.operands)

        def run(machine: Machine) -> Operand:
            regions = filter(None, (machine.registers[key].region for key in keys))
            # One that only makes a value of other values is taken to do no more.
            if is_a_procedure or symbol in calls.defined or any(each.space is Space.SHARED for each in regions):
                machine.memory.forget_named()
                if symbol not in calls.defined or calls.synchronizing_from(symbol):
                    machine.group.record.unseen.add(Unseen.HANDMADE)
                    machine.ordering.end_epoch()
            return call(machine)

        return run

    def _assembly(self, site: Instruction, text: str) -> Run:
        call = intrinsics.unknown_call(self.program, site)
        if _WAITS_UNSEEN.search(text):
            return lambda machine: (collectives.wait_unseen(machine), call(machine))[1]
        if _EXCHANGES.search(text):
            return lambda machine: (warps.meet(machine, site, None, orders_writes=False), call(machine))[1]
        return call

    def _query(self, site: Instruction, query: Query, symbol: str) -> Run:
        axis, width = self.axis_of(site, symbol), bits_of(site.type)

        def along(machine: Machine, which: int) -> Val:
            return ids.answer(machine, query, symbol, which, is_warp_known=self.is_warp_known)

        if site.opcode == "load" and site.type.startswith("<3 x"):
            return lambda machine: tuple(along(machine, each) for each in range(3))
        if site.opcode == "load":
            pointer = self.program.constant(site.operands[0])
            axis = (pointer.bits - pointer.region.base) * 8 // (width or 8) if pointer.region else None
        if not width or axis is None or not 0 <= axis < 3 or (query is Query.LANE_MASK and site.operands):
            return lambda machine: machine.group.fresh()
        return lambda machine: along(machine, axis)

    def _named(self, site: Instruction, symbol: str, name: str) -> Run:
        program = self.program
        keys = [program.key(each) for each in site.operands]
        if name in ids.AMD_RECORDS:
            return lambda machine: ids.amd_record(machine, name)
        if name in ("__assert_fail", "__assertfail", "abort"):
            return Machine.trap
        if _WITHOUT_EFFECT.fullmatch(name):
            return lambda machine: machine.group.fresh()
        if _WAITS_UNSEEN.search(name):
            return collectives.wait_unseen
        if run := collectives.warp_operation(program, site, name) or self._access(site, name, keys):
            return run
        if run := self._arithmetic(site, symbol, name, keys):
            return run
        is_of_the_target = name.startswith(("llvm.nvvm.", "llvm.amdgcn.", "__ockl_", "__spirv_"))
        has_pointers = any(is_pointer(each.type) for each in site.operands)
        if has_pointers or is_of_the_target or not keys or name in _DROPS_AN_ARGUMENT or site in self.queries:
            keeps_pointers = not self._body.program.is_opencl or is_pointer(site.type)
            return intrinsics.unknown_call(program, site, keeps_pointers=keeps_pointers)
        return pure(symbol, keys)

    def _access(self, site: Instruction, name: str, keys: list[str]) -> Run | None:
        program, operands = self.program, site.operands
        if (atomic := _ATOMIC.fullmatch(name)) and operands and is_pointer(operands[0].type):
            operation = atomic[atomic.lastindex or 0]
            held = operands[1].type if site.type in ("void", "i1") and len(operands) > 1 else site.type
            size = 4 if is_pointer(held) or held in ("void", "i1") else min(program.layout.shape(held).size, 8)
            if operation.lower().startswith("load"):
                return lambda machine: transfers.load(machine, site, machine.registers[keys[0]], held, is_atomic=True)
            action = Action.RETRIED if _RETRIED.search(operation) else Action.ATOMIC
            replaces = bool(re.match("(?i)init|store|xchg|exchange|flag", operation))
            expected = keys[1:2] if len(operands) > 1 and is_pointer(operands[1].type) else []

            def update(machine: Machine) -> Operand:
                for region in filter(None, (machine.registers[key].region for key in expected)):
                    machine.memory.forget(region)
                return machine.memory.update(site, machine.registers[keys[0]], size, action, replaces=replaces)

            return update
        vector = _VECTOR_ACCESS.fullmatch(name)
        if vector is None or len(operands) != 2 + (vector[1] == "store") or not is_pointer(operands[-1].type):
            return None
        type_name = site.type if vector[1] == "load" else operands[0].type
        step = Val(sum(each.size for each in program.scalars_of(type_name)))
        add, multiply = arithmetic.binary("add", 64), arithmetic.binary("mul", 64)

        def access(machine: Machine) -> Operand:
            *stored, index, start = (machine.registers[key] for key in keys)
            pointer = add(start, multiply(index, step))
            if stored:
                return transfers.store(machine, site, pointer, type_name, stored[0])
            return transfers.load(machine, site, pointer, type_name)

        return access

    def _arithmetic(self, site: Instruction, symbol: str, name: str, keys: list[str]) -> Run | None:
        """What indexes are commonly made with."""
        width, program = bits_of(site.type), self.program
        if any(each.type != site.type for each in site.operands) or not keys:
            return None
        if name in ("fmin", "fmax", "fminf", "fmaxf") and len(keys) == 2:
            return intrinsics.extreme(program, site, name[1:4], None)
        if name in ("fma", "fmaf", "mad") and len(keys) == 3:
            return intrinsics.multiply_add(program, site)
        if not 0 < width <= 64:
            return None
        is_signed = not (parameters_of(symbol) or ("",))[0].startswith("u")
        if name in ("min", "max") and len(keys) == 2:
            return intrinsics.extreme(program, site, name, is_signed)
        least, most = arithmetic.extreme("min", is_signed), arithmetic.extreme("max", is_signed)
        add, multiply = arithmetic.binary("add", width), arithmetic.binary("mul", width)
        formulas: dict[tuple[str, int], Callable[..., Val]] = {
            ("clamp", 3): lambda value, low, high: least(most(value, low), high),
            ("mad24", 3): lambda first, second, third: add(multiply(first, second), third),
            **{(each, 2): multiply for each in _PRODUCTS},
        }
        if formula := formulas.get((name, len(keys))):
            return lambda machine: formula(*(machine.registers[key] for key in keys))
        of_bits = {"popcount": "ctpop", "clz": "ctlz", "ctz": "cttz", "abs": "abs" if is_signed else ""}.get(name)
        return intrinsics.of_bits(program, site, of_bits) if of_bits else None
