"""What an argument controls in a function whose calls are inlined and whose variables are promoted."""

import re
from collections.abc import Iterator
from enum import IntEnum, auto
from functools import cached_property
from typing import NamedTuple

from kernel_lsp.flow.graph import Graph, Loop, reached
from kernel_lsp.flow.variables import bits_of, is_marker
from kernel_lsp.frontends.llvm_ir.model import CASTS, Instruction, Value
from kernel_lsp.frontends.llvm_ir.module import Function

_DIVISIONS = frozenset({"sdiv", "udiv", "srem", "urem", "fdiv", "frem"})
_ARITHMETIC = _DIVISIONS | {"add", "sub", "mul", "shl", "lshr", "ashr", "and", "or", "xor", "fadd", "fsub", "fmul"}
_PASSING = CASTS | {"freeze", "fneg", "select", "phi", "icmp", "fcmp", "extractvalue"}
_MATHS = re.compile(
    r"llvm\.([su]m(in|ax)|abs|fabs|(min|max)(num|imum)|fma|fmuladd|expect|copysign|ct(lz|tz|pop))\..*"
    r"|(llvm\.|__nv_|__ocml_)?(a?(sin|cos|tan)h?|atan2|exp2?|log(2|10)?|powi?|sqrt|cbrt|floor|ceil|round|trunc|fmod"
    r"|l?abs)[fl]?([._][fiv]\d.*)?"
)
_POWER = re.compile(r"(llvm\.|__nv_|__ocml_)?pow")
# Proteus fixes a launch's dimensions. AMDGPU loads them from behind the last two.
_LAUNCH = re.compile(r"llvm\.nvvm\.read\.ptx\.sreg\.n(tid|ctaid)\..|llvm\.amdgcn\.(implicitarg|dispatch)\.ptr")
_ONLY_READS_ITS_VALUE = re.compile(r"v?f?printf|__ockl_printf.*|_ZNSo(ls|9_M_insert).*|_ZNSt3__113basic_ostream.*lsE.")
_MARKER = re.compile(r"7proteusL?\d+jit_(arg|array|object)I")


class Role(IntEnum):
    """From what gains most by a constant to what gains least."""

    TRIP_COUNT = auto()
    BRANCH = auto()
    DIVISOR = auto()
    STRIDE = auto()
    EXPONENT = auto()
    SIZE = auto()
    BOUND = auto()
    """Compared with a value that stays unknown."""
    OFFSET = auto()
    ARITHMETIC = auto()
    """With other arguments and constants alone."""
    ESCAPE = auto()
    """Into a call or memory, where it is lost from sight."""


class Use(NamedTuple):
    role: Role
    instruction: Instruction
    loop: Loop | None = None
    """The one whose trip count it is."""
    needs: frozenset[str] | None = None
    """The arguments that together make the trip count a constant; None if no set of them does."""


class Influence:
    def __init__(self, function: Function) -> None:
        self.function = function
        self.graph = Graph(function)
        self._arguments = {each.text for each in function.signature.parameters if is_number(each.type)}
        self._headers = {loop.header for loop in self.graph.loops}

    @cached_property
    def _fixed(self) -> dict[str, frozenset[str]]:
        """The values that are constants once some arguments are, each with those arguments."""
        fixed = {name: frozenset({name}) for name in self._arguments}
        for each in self.graph.instructions:
            sources = [operand.text for operand in each.operands if operand.text.startswith(("%", "@"))]
            if each.opcode == "phi":
                sources += self._deciders(each)
            reads_launch = each.opcode in ("getelementptr", "load") or _LAUNCH.fullmatch(each.callee_name or "")
            is_foldable = _computes(each) or reads_launch
            if each.result and is_foldable and all(source in fixed for source in sources):
                fixed[each.result] = frozenset().union(*(fixed[source] for source in sources))
        return fixed

    def _deciders(self, phi: Instruction) -> list[str]:
        """The conditions that choose among a phi's operands."""
        if phi.block in self._headers:
            return [phi.block]
        graph, top = self.graph, self.graph.immediate_dominators[phi.block]
        between = reached(graph.predecessors[phi.block], lambda at: () if at == top else graph.predecessors[at])
        branches = [graph.terminator(label) for label in between] if len(phi.operands) > 1 else []
        return [each.operands[0].text for each in branches if each.opcode in ("br", "switch") and each.operands]

    @cached_property
    def _indexes(self) -> set[str]:
        """The integers that addresses are computed from."""
        code = self.graph.instructions
        starts = [index.text for each in code if each.opcode == "getelementptr" for index in each.operands[1:]]

        def sources(name: str) -> list[str]:
            made = self.function.definitions.get(name)
            is_index = made and _computes(made) and made.opcode not in ("icmp", "fcmp")
            return [each.text for each in made.operands if bits_of(each.type)] if made and is_index else []

        return reached(starts, sources)

    def uses(self, argument: str) -> list[Use]:
        def following(name: str) -> Iterator[str]:
            # Once it is mixed into floating-point data, a constant changes nothing further on.
            for user in self._users(name):
                is_followed = user.result in self._fixed or (_computes(user) and self._is_discrete(user, name))
                if user.result and is_followed:
                    yield user.result

        found = (use for name in reached([argument], following) for use in self._uses_of(name))
        return sorted(set(found), key=lambda use: (use.role, self.graph.index[use.instruction]))

    def is_read(self, argument: str) -> bool:
        return bool(self._users(argument))

    def _users(self, name: str) -> list[Instruction]:
        users = (user for user in self.function.users.get(name, ()) if user in self.graph.index)
        return [user for user in users if not (is_marker(user) or _MARKER.search(user.callee_name or ""))]

    def _is_discrete(self, user: Instruction, name: str) -> bool:
        if user.opcode == "select" and user.operands[0].text == name:
            return name in self._fixed and bool(bits_of(user.operands[1].type))
        if user.opcode == "fcmp":
            return name in self._fixed
        return bool(bits_of(user.operands[-1].type if user.opcode == "select" else user.type))

    def _uses_of(self, name: str) -> Iterator[Use]:
        for user in self._users(name):
            positions = [position for position, operand in enumerate(user.operands) if operand.text == name]
            if user.opcode in ("br", "switch", "select") and positions[0] == 0:
                yield self._decision(user, name)
            elif name in self._fixed and (role := self._role(user, positions[-1])):
                yield Use(role, user)

    def _decision(self, branch: Instruction, condition: str) -> Use:
        loop = self.graph.loop_of.get(branch.block)
        leaves = loop and any(label not in loop.blocks for label in branch.labels)
        is_in_each_round = loop and all(self.graph.dominates(branch.block, latch) for latch in loop.latches)
        if loop and leaves and is_in_each_round and condition not in self._fixed:
            return Use(Role.TRIP_COUNT, branch, loop, self._fixing(condition, loop))
        return Use(Role.BRANCH if condition in self._fixed else Role.BOUND, branch)

    def _fixing(self, condition: str, loop: Loop) -> frozenset[str] | None:
        def sources(name: str) -> list[str]:
            made = None if name in self._fixed else self.function.definitions.get(name)
            return [each.text for each in made.operands if each.text.startswith(("%", "@"))] if made else []

        needs: set[str] = set()
        for name in reached([condition], sources):
            made = self.function.definitions.get(name)
            if name in self._fixed:
                needs |= self._fixed[name]
            elif made is None or not _computes(made) or (made.opcode == "phi" and made.block != loop.header):
                return None
        return frozenset(needs)

    def _role(self, user: Instruction, position: int) -> Role | None:
        opcode, callee = user.opcode, user.callee_name or ""
        if opcode in _DIVISIONS and position == 1:
            return Role.DIVISOR
        if user.result in self._fixed:
            return Role.ARITHMETIC if opcode in _ARITHMETIC or user.callee else None
        if _POWER.match(callee) and _MATHS.fullmatch(callee):
            return Role.EXPONENT
        if opcode == "alloca" or (callee.startswith("llvm.mem") and position == 2):
            return Role.SIZE
        if user.result in self._indexes and opcode in _ARITHMETIC:
            return Role.STRIDE if opcode in ("mul", "shl") or self._steps(user) else Role.OFFSET
        if opcode == "getelementptr":
            return Role.STRIDE if self._steps(user) else Role.OFFSET
        if opcode == "store":
            return Role.ESCAPE if self._is_local(user.operands[1]) else None
        if user.callee:
            return None if _computes(user) or _ONLY_READS_ITS_VALUE.fullmatch(callee) else Role.ESCAPE
        if opcode in ("icmp", "fcmp"):
            return None if self._decides(user) else Role.BOUND
        return Role.ESCAPE if opcode in ("insertvalue", "insertelement", "extractelement") else None

    def _decides(self, test: Instruction) -> bool:
        return any(user.opcode in ("br", "select") for user in self._users(test.result or ""))

    def _steps(self, instruction: Instruction) -> bool:
        made = (self.function.definitions.get(operand.text) for operand in instruction.operands)
        phis = (phi for phi in made if phi and phi.opcode == "phi")
        return any(operand.text == instruction.result for phi in phis for operand in phi.operands)

    def _is_local(self, address: Value) -> bool:
        made = self.function.definitions.get(address.text)
        while made and (made.opcode == "getelementptr" or made.opcode in CASTS):
            made = self.function.definitions.get(made.operands[0].text)
        # On NVPTX, `printf` takes its arguments in a struct on the stack.
        return made is not None and made.opcode == "alloca" and not made.type.startswith("%printf_args")


def is_number(ir_type: str) -> bool:
    return bool(bits_of(ir_type)) or ir_type in ("float", "double", "x86_fp80", "fp128", "ppc_fp128")


def _computes(instruction: Instruction) -> bool:
    """Its result follows from its operands alone."""
    opcode = instruction.opcode
    return opcode in _ARITHMETIC or opcode in _PASSING or bool(_MATHS.fullmatch(instruction.callee_name or ""))
