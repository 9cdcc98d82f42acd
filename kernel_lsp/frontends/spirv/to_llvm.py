"""Writes a SPIR-V module as LLVM IR, so that the barrier check needs no second form.

It keeps what decides where work-items go: control flow, integers, memory and built-ins. Every other instruction
becomes a call of `__spirv_` and its name, as in the SPIR-V translator's own output.
"""

import re
from collections.abc import Iterator

from kernel_lsp.frontends.spirv.grammar import vocabularies
from kernel_lsp.frontends.spirv.model import Module, Op
from kernel_lsp.model.mapped_text import MappedText, Origin, joined

_BINARY = dict(
    pair.split("=")
    for pair in [
        "IAdd=add",
        "ISub=sub",
        "IMul=mul",
        "UDiv=udiv",
        "SDiv=sdiv",
        "UMod=urem",
        "SRem=srem",
        "BitwiseAnd=and",
        "BitwiseOr=or",
        "BitwiseXor=xor",
        "LogicalAnd=and",
        "LogicalOr=or",
        "ShiftLeftLogical=shl",
        "ShiftRightLogical=lshr",
        "ShiftRightArithmetic=ashr",
        "IEqual=icmp_eq",
        "INotEqual=icmp_ne",
        "LogicalEqual=icmp_eq",
        "LogicalNotEqual=icmp_ne",
        "ULessThan=icmp_ult",
        "SLessThan=icmp_slt",
        "ULessThanEqual=icmp_ule",
        "SLessThanEqual=icmp_sle",
        "UGreaterThan=icmp_ugt",
        "SGreaterThan=icmp_sgt",
        "UGreaterThanEqual=icmp_uge",
        "SGreaterThanEqual=icmp_sge",
    ]
)
_POINTER_CASTS = ("Bitcast", "PtrCastToGeneric", "GenericCastToPtr", "GenericCastToPtrExplicit", "CopyObject")
_ONLY_DESCRIBES = (
    "Line",
    "NoLine",
    "LoopMerge",
    "SelectionMerge",
    "LifetimeStart",
    "LifetimeStop",
    "FunctionParameter",
    "Undef",
)
_IN_OPENCL = {"OpGroupAsyncCopy": "async_work_group_copy", "OpGroupWaitEvents": "wait_group_events"}
_ADDRESS_SPACES = {0: 2, 2: 1, 4: 3, 5: 1, 8: 4, 9: 2, 12: 1}
_BUILT_IN, _LOCAL_SIZE, _FUNCTION_STORAGE, _SUBGROUP = 11, 17, 7, 3
_DEEPEST_TYPE = 12


class Untranslatable(Exception):
    """The module is not well formed."""


def to_llvm(module: Module) -> MappedText:
    """Each line has the place of its instruction."""
    try:
        lines = list(_Writer(module).lines())
    except (LookupError, ValueError, RecursionError) as error:
        raise Untranslatable from error
    return joined(MappedText.at(f"{text}\n", Origin(op.start, op.end)) for op, text in lines)


class _Writer:
    def __init__(self, module: Module) -> None:
        self._ops, self._defined = module.ops, module.definitions
        self._numbers = {name: number for number, name in enumerate(self._defined)}
        self._entries = {op.text(1): op.text(2) for op in self._named("OpEntryPoint")}
        self._labels = {op.text(0): op.text(1) for op in self._named("OpName")} | self._entries
        built_in = (op for op in self._named("OpDecorate") if op.number(1) == _BUILT_IN)
        self._built_ins = {op.text(0): vocabularies()["BuiltIn"].spell(op.number(2) or 0) for op in built_in}
        self._sizes = {op.text(0): op for op in self._named("OpExecutionMode") if op.number(1) == _LOCAL_SIZE}
        self._globals: dict[str, str] = {}
        self._overloads: dict[str, dict[tuple[str, str], int]] = {}
        self._declarations: dict[str, tuple[Op, str]] = {}

    def _named(self, name: str) -> Iterator[Op]:
        return (op for op in self._ops if op.name == name)

    def lines(self) -> Iterator[tuple[Op, str]]:
        yield self._ops[0], 'target triple = "spir64-unknown-unknown"'
        taken: set[str] = set()
        for op in self._named("OpFunction"):
            name = re.sub(r"[^\w.]", "_", self._labels.get(op.result) or "function", flags=re.ASCII)
            name = f"{name}.{self._numbers[op.result]}" if name in taken else name
            taken.add(name)
            self._globals[op.result] = f'@"{name}"'
        start = None
        for at, op in enumerate(self._ops):
            if op.name == "OpFunction":
                start = at
            elif op.name == "OpFunctionEnd":
                yield from self._function(self._ops[start:at], op)
                start = None
            elif start is None and op.name == "OpVariable":
                built_in = self._built_ins.get(op.result)
                self._globals[op.result] = (
                    f"@__spirv_BuiltIn{built_in}" if built_in else f"@g{self._numbers[op.result]}"
                )
                space = _ADDRESS_SPACES.get(op.number(0) or 0, 1)
                yield op, f"{self._globals[op.result]} = external addrspace({space}) global {self._pointee(op.result)}"
        yield from self._declarations.values()
        for name, op in self._sizes.items():
            yield op, f"!{self._numbers[name]} = !{{i32 {op.number(2)}, i32 {op.number(3)}, i32 {op.number(4)}}}"

    def _function(self, ops: list[Op], end: Op) -> Iterator[tuple[Op, str]]:
        head, *body = ops
        parameters = ", ".join(self._typed(op.result) for op in body if op.name == "OpFunctionParameter")
        signature = f"{self._type(head.type)} {self._globals[head.result]}({parameters})"
        if not any(op.name == "OpLabel" for op in body):
            yield head, f"declare {signature}"
            return
        size = f" !reqd_work_group_size !{self._numbers[head.result]}" * (head.result in self._sizes)
        yield head, f"define {'spir_kernel ' * (head.result in self._entries)}{signature}{size} {{"
        for op in body:
            if op.name == "OpLabel":
                yield op, f"{self._value(op.result)[1:]}:"
            elif op.name[2:] not in _ONLY_DESCRIBES and not (op.name == "OpExtInst" and self._type(op.type) == "void"):
                has_result = op.result and self._type(op.type) != "void"
                yield (
                    op,
                    f"  {self._value(op.result)} = {self._instruction(op)}"
                    if has_result
                    else f"  {self._instruction(op)}",
                )
        yield end, "}"

    def _type(self, name: str, depth: int = 0) -> str:
        op = self._defined[name]
        if depth > _DEEPEST_TYPE:
            raise ValueError(name)
        match op.name.removeprefix("OpType"):
            case "Void":
                return "void"
            case "Bool":
                return "i1"
            case "Int":
                return f"i{op.number(0)}"
            case "Float":
                return {16: "half", 64: "double"}.get(op.number(0) or 0, "float")
            case "Vector":
                return f"<{op.number(1)} x {self._type(op.text(0), depth + 1)}>"
            case "Matrix":
                return f"[{op.number(1)} x {self._type(op.text(0), depth + 1)}]"
            case "Array" | "RuntimeArray":
                length = self._defined[op.text(1)].number(0) if op.text(1) else 0
                return f"[{length or 0} x {self._type(op.text(0), depth + 1)}]"
            case "Struct":
                return "{ " + ", ".join(self._type(str(each.value), depth + 1) for each in op.operands) + " }"
            case "Pointer" | "UntypedPointerKHR" if op.number(0) == _FUNCTION_STORAGE:
                return "ptr"
            case "Pointer" | "UntypedPointerKHR":
                return f"ptr addrspace({_ADDRESS_SPACES.get(op.number(0) or 0, 1)})"
        return "ptr addrspace(1)"

    def _type_of(self, name: str) -> str:
        return self._type(self._defined[name].type)

    def _pointee(self, name: str) -> str:
        return self._type(self._defined[self._defined[name].type].text(1))

    def _value(self, name: str) -> str:
        op = self._defined[name]
        if op.name in ("OpConstantTrue", "OpConstantFalse"):
            return op.name.removeprefix("OpConstant").lower()
        if op.name == "OpConstant" and self._type(op.type).startswith("i"):
            return str(op.number(0))
        if op.name == "OpConstantNull" and self._type(op.type).startswith("i"):
            return "0"
        if op.name.startswith(("OpConstant", "OpSpecConstant")):
            # It is the same for all work-items, and its value is not followed.
            self._declarations["constant"] = op, "@constant = external addrspace(2) constant i8"
            is_integer = self._type(op.type).startswith("i")
            return (
                f"ptrtoint (ptr addrspace(2) @constant to {self._type(op.type)})" if is_integer else "zeroinitializer"
            )
        return "undef" if op.name == "OpUndef" else self._globals.get(name) or f"%v{self._numbers[name]}"

    def _typed(self, name: str) -> str:
        return f"{self._type_of(name)} {self._value(name)}"

    def _instruction(self, op: Op) -> str:
        ids = [str(each.value) for each in op.operands if each.kind == "id"]
        name, made = op.name[2:], self._type(op.type) if op.type else "void"
        return (
            self._control_flow(op, name, ids)
            or self._memory(name, ids, op)
            or self._computation(op, name, ids, made)
            or self._call(op, ids, made)
        )

    def _control_flow(self, op: Op, name: str, ids: list[str]) -> str | None:
        match name:
            case "Branch":
                return f"br label {self._value(ids[0])}"
            case "BranchConditional":
                return f"br {self._typed(ids[0])}, label {self._value(ids[1])}, label {self._value(ids[2])}"
            case "Switch":
                pairs = zip(op.operands[2::2], ids[2:], strict=True)
                cases = " ".join(f"{self._type_of(ids[0])} {case.value}, label {self._value(to)}" for case, to in pairs)
                return f"switch {self._typed(ids[0])}, label {self._value(ids[1])} [ {cases} ]"
            case "Return":
                return "ret void"
            case "ReturnValue":
                return f"ret {self._typed(ids[0])}"
            case "Unreachable" | "Kill":
                return "unreachable"
            case "Phi":
                arms = (
                    f"[ {self._value(value)}, {self._value(block)} ]"
                    for value, block in zip(ids[::2], ids[1::2], strict=True)
                )
                return f"phi {self._type(op.type)} {', '.join(arms)}"
            case "FunctionCall":
                convention = "spir_kernel " * (ids[0] in self._entries)
                arguments = ", ".join(map(self._typed, ids[1:]))
                return f"call {convention}{self._type(op.type)} {self._globals[ids[0]]}({arguments})"
        return None

    def _memory(self, name: str, ids: list[str], op: Op) -> str | None:
        match name:
            case "Variable":
                return f"alloca {self._pointee(op.result)}"
            case "Load":
                return f"load {self._type(op.type)}, {self._typed(ids[0])}"
            case "Store":
                return f"store {self._typed(ids[1])}, {self._typed(ids[0])}"
            case "AccessChain" | "InBoundsAccessChain" | "PtrAccessChain" | "InBoundsPtrAccessChain":
                indexes = ["i32 0"] * ("Ptr" not in name) + list(map(self._typed, ids[1:]))
                return f"getelementptr {self._pointee(ids[0])}, {self._typed(ids[0])}, {', '.join(indexes)}"
        return None

    def _computation(self, op: Op, name: str, ids: list[str], made: str) -> str | None:
        types = [self._type_of(each) for each in ids if self._defined[each].type]
        if name in _BINARY and types[0] == types[1]:
            return f"{_BINARY[name].replace('_', ' ')} {self._typed(ids[0])}, {self._value(ids[1])}"
        if name in _POINTER_CASTS and made.startswith("ptr") and types[0].startswith("ptr"):
            return f"{'bitcast' if made == types[0] else 'addrspacecast'} {self._typed(ids[0])} to {made}"
        match name:
            case "UConvert" | "SConvert" if made.startswith("i") and made != types[0]:
                widening = "zext" if name == "UConvert" else "sext"
                return f"{'trunc' if int(made[1:]) < int(types[0][1:]) else widening} {self._typed(ids[0])} to {made}"
            case "LogicalNot" if made == "i1":
                return f"xor {self._typed(ids[0])}, true"
            case "Select":
                return f"select {', '.join(map(self._typed, ids))}"
            case "CompositeExtract" if built_in := self._built_ins.get(self._defined[ids[0]].text(0)):
                return self._declared_call(op, f"__spirv_BuiltIn{built_in}", made, [("i32", str(op.number(1)))])
            case "CompositeExtract" | "VectorExtractDynamic" if types[0].startswith("<"):
                return (
                    f"extractelement {self._typed(ids[0])}, {self._typed(ids[1]) if ids[1:] else f'i32 {op.number(1)}'}"
                )
        return None

    def _call(self, op: Op, ids: list[str], made: str) -> str:
        values = [each for each in ids if self._defined[each].type]
        name = _IN_OPENCL.get(op.name, f"__spirv_{op.name[2:]}")
        if op.name.startswith("OpGroup") and op.name not in _IN_OPENCL and values:
            # What a group function gives is the same throughout its group, unless it is a scan.
            group = "sub_group" if self._defined[values[0]].number(0) == _SUBGROUP else "work_group"
            is_scan = any(each.kind == "GroupOperation" and each.value for each in op.operands)
            is_checked = not op.name.startswith("OpGroupNonUniform")
            name = f"{group}_{'scan_inclusive' if is_scan else 'reduce'}_add" if is_checked else name
        return self._declared_call(op, name, made, [(self._type_of(each), self._value(each)) for each in values])

    def _declared_call(self, op: Op, name: str, made: str, arguments: list[tuple[str, str]]) -> str:
        """Each signature needs a symbol of its own, so it is mangled as an overload."""
        signature, known = ", ".join(each for each, _ in arguments), self._overloads.setdefault(name, {})
        symbol = f"@_Z{len(name)}{name}" + "i" * (1 + known.setdefault((made, signature), len(known)))
        self._declarations[symbol] = op, f"declare {made} {symbol}({signature})"
        return f"call {made} {symbol}({', '.join(map(' '.join, arguments))})"
