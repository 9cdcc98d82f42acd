"""Lifts SPIR-V's instructions to LLVM's, as far as pointers are concerned. Built-ins become `__spirv_` calls."""

from collections import defaultdict
from collections.abc import Mapping

from kernel_lsp.areas.decoration.program import Ref, Site
from kernel_lsp.frontends.llvm_ir.model import Instruction, Location, Value
from kernel_lsp.frontends.spirv.grammar import vocabularies
from kernel_lsp.frontends.spirv.model import Module, Op

_OPCODES = {
    "OpLoad": "load",
    "OpStore": "store",
    "OpPhi": "phi",
    "OpSelect": "select",
    "OpReturnValue": "ret",
    "OpBitcast": "bitcast",
    "OpConvertPtrToU": "ptrtoint",
    "OpConvertUToPtr": "inttoptr",
    "OpCopyObject": "freeze",
    "OpIAdd": "add",
    "OpISub": "sub",
    "OpBitwiseAnd": "and",
    "OpBitwiseOr": "or",
    "OpBitwiseXor": "xor",
    **dict.fromkeys(("OpPtrCastToGeneric", "OpGenericCastToPtr", "OpGenericCastToPtrExplicit"), "addrspacecast"),
    **dict.fromkeys(("OpPtrCastToCrossWorkgroupALTERA", "OpCrossWorkgroupCastToPtrALTERA"), "addrspacecast"),
    **dict.fromkeys(("OpPtrEqual", "OpPtrNotEqual", "OpPtrDiff", "OpLifetimeStart", "OpLifetimeStop"), "icmp"),
}
_CALL_LIKE = ("OpAtomic", "OpCopyMemory", "OpSubgroup", "OpPredicated", "OpGroupAsyncCopy", "OpUntyped")
_ADDRESS_SPACES = {0: 2, 4: 3, 5: 1, 8: 4}
_NONTEMPORAL = 4
_DEBUG_LINE, _DEBUG_NO_LINE = 103, 104


class Lifted:
    """Globals are named `@id`, and functions by their ids, but for those that are only declared."""

    def __init__(self, module: Module, symbols: Mapping[str, str]) -> None:
        self._module = module
        self._symbols = symbols
        self._function_of: dict[str, str] = {}
        self.parameters: dict[str, list[str]] = defaultdict(list)
        self.defined: set[str] = set()
        self.bodies: dict[str, list[Site]] = defaultdict(list)
        self.made: dict[str, Site] = {}
        self.users: dict[str, list[tuple[Site, int, bool]]] = defaultdict(list)
        self.calls: dict[str, list[Site]] = defaultdict(list)
        self.nontemporal: list[Site] = []
        self.locations: dict[int, Location] = {}
        self._types: dict[str, str] = {}
        for function, op in self._placed():
            if op.name == "OpFunctionCall":
                self._lift(function, op, "call", self._callee(op.text(0)), 1)
            elif op.name == "OpExtInst":
                self._lift_extended(function, op)
            elif op.name == "OpSpecConstantOp":
                self._lift_plain(function, op, vocabularies()["Op"].spell(op.number(0) or 0) or "")
            elif function:
                self._lift_plain(function, op, op.name)

    def _placed(self) -> list[tuple[str, Op]]:
        """Each instruction with its function. Notes what functions hold, and the line that is in force."""
        placed = []
        function, location = "", None
        for op in self._module.ops:
            if op.name in ("OpFunction", "OpFunctionEnd"):
                function, location = op.result, None
            elif op.name == "OpLine":
                location = Location(self._string(op.text(0)), op.number(1) or 0, op.number(2) or 0)
            elif op.name == "OpNoLine":
                location = None
            elif op.name == "OpExtInst" and self._string(op.text(0)).startswith("NonSemantic.Shader.DebugInfo"):
                step = {"DebugLine": _DEBUG_LINE, "DebugNoLine": _DEBUG_NO_LINE}.get(op.text(1), op.number(1))
                location = self._debug_line(op) if step == _DEBUG_LINE else None if step == _DEBUG_NO_LINE else location
            else:
                if op.name == "OpLabel":
                    self.defined.add(function)
                elif op.name == "OpFunctionParameter":
                    self.parameters[function].append(op.result)
                self._function_of[op.result] = function
                placed.append((function, op))
                if location:
                    self.locations[op.start] = location
        return placed

    def _string(self, name: str) -> str:
        op = self._module.definitions.get(name)
        return op.text(0) if op else ""

    def _debug_line(self, op: Op) -> Location | None:
        source, line, column = (self._module.definitions.get(op.text(index)) for index in (2, 3, 5))
        if not (source and line and column):
            return None
        return Location(self._string(source.text(2)), line.number(0) or 0, column.number(0) or 0)

    def ref(self, name: str) -> Ref:
        function = self._function_of.get(name, "")
        return function, name if function else "@" + name[1:]

    def _callee(self, name: str) -> str:
        return name if name in self.defined else self._symbols.get(name, name)

    def _lift_extended(self, function: str, op: Op) -> None:
        if self._string(op.text(0)) == "OpenCL.std":
            name = vocabularies()["OpenCL.std"].spell(op.number(1) or 0)
            self._lift(function, op, "call", f"__spirv_ocl_{name}", 2)

    def _lift_plain(self, function: str, op: Op, name: str) -> None:
        if name.endswith(("AccessChain", "AccessChainKHR")):
            self._lift(function, op, "getelementptr", None, int("Untyped" in name) + (op.name != name))
        elif name in _OPCODES:
            self._lift(function, op, _OPCODES[name], None, int(op.name != name))
        elif name.startswith(_CALL_LIKE) or "Matrix" in name:
            self._lift(function, op, "call", f"__spirv_{name[2:]}", 0)
        elif name.startswith("OpComposite"):
            self._lift(function, op, "insertvalue", None, 0)

    def _lift(self, function: str, op: Op, opcode: str, callee: str | None, first: int) -> None:
        operands = [self._value(str(each.value)) for each in op.operands[first:] if each.kind == "id"]
        if opcode == "store":
            operands = operands[1::-1]
        result = self.ref(op.result)[1] if op.result else None
        called = Value("ptr", f"@{callee}", op.start, op.end) if callee else None
        type_name = self.type_name(op.type) if op.type else "void"
        site = Site(
            function, Instruction(opcode, op.start, op.end, result, type_name, tuple(operands), called, (), (op.name,))
        )
        self.bodies[function].append(site)
        self.made[op.result] = site
        for index, operand in enumerate(operands):
            self.users[operand.text].append((site, index, False))
        if callee:
            self.calls[callee].append(site)
        if any(each.kind == "MemoryAccess" and int(each.value) & _NONTEMPORAL for each in op.operands):
            self.nontemporal.append(site)

    def _value(self, name: str) -> Value:
        op = self._module.definitions.get(name)
        text = self.ref(name)[1]
        if op and op.name in ("OpConstant", "OpConstantNull") and not self.type_name(op.type).endswith("*"):
            text = str(op.operands[0].value) if op.operands else "0"
        return Value(self.type_name(op.type) if op else "", text, 0, 0)

    def type_name(self, name: str, depth: int = 0) -> str:
        """Empty for a type that is not defined."""
        if name not in self._types:
            self._types[name] = self._spell(self._module.definitions.get(name), depth) if depth < 8 else "..."
        return self._types[name]

    def _spell(self, op: Op | None, depth: int) -> str:
        if op is None:
            return ""
        if op.name in ("OpTypePointer", "OpTypeUntypedPointerKHR"):
            space = _ADDRESS_SPACES.get(op.number(0) or 0, 0)
            return f"{self.type_name(op.text(1), depth + 1) or 'i8'} addrspace({space})*"
        if op.name == "OpTypeVector":
            return f"<{op.number(1)} x {self.type_name(op.text(0), depth + 1)}>"
        if op.name == "OpTypeInt":
            return f"i{op.number(0)}"
        if op.name == "OpTypeFloat":
            return {16: "half", 64: "double"}.get(op.number(0) or 0, "float")
        return op.name.removeprefix("OpType").lower()
