"""LLVM's rules for a `DIExpression`, which it checks as one flat list of numbers."""

from collections.abc import Iterator

from kernel_lsp.frontends.mlir.enumerations import OPERATIONS
from kernel_lsp.frontends.mlir.model import Attribute


def _codes(names: str) -> frozenset[int]:
    return OPERATIONS.of(names, "DW_OP_")


_REGISTERS = _codes(" ".join(f"reg{number}" for number in range(32)))
_BASE_REGISTERS = _codes(" ".join(f"breg{number}" for number in range(32)))
_NO_ARGUMENT = _codes(
    "deref xderef dup over rot swap abs and div minus mod mul neg not or plus shl shr shra xor eq ne ge gt le lt lit0 "
    "push_object_address LLVM_implicit_pointer stack_value"
)
_ONE_ARGUMENT = _codes("constu consts plus_uconst regx deref_size LLVM_tag_offset LLVM_arg LLVM_entry_value")
_TWO_ARGUMENTS = _codes("bregx LLVM_convert LLVM_extract_bits_sext LLVM_extract_bits_zext LLVM_fragment")
_ARGUMENTS = {
    **dict.fromkeys(_NO_ARGUMENT | _REGISTERS, 0),
    **dict.fromkeys(_ONE_ARGUMENT | _BASE_REGISTERS, 1),
    **dict.fromkeys(_TWO_ARGUMENTS, 2),
}
FRAGMENT, ENTRY_VALUE, _STACK_VALUE, _SWAP, _ARGUMENT = (
    OPERATIONS.numbers[f"DW_OP_{name}"]
    for name in ("LLVM_fragment", "LLVM_entry_value", "stack_value", "swap", "LLVM_arg")
)


def operations(expression: Attribute) -> Iterator[tuple[int, list[int]]]:
    """As LLVM reads them: an argument too many becomes the next operation."""
    steps: list[list[int]] = []
    for each in expression.get("operations", ()):
        step = [each.get("opcode", 0), *each.get("arguments", ())]
        # Export merges neighbouring fragments.
        if steps and step[0] == steps[-1][0] == FRAGMENT and len(step) == len(steps[-1]) == 3:
            steps[-1][1] += step[1]
        else:
            steps.append(step)
    numbers = [number for step in steps for number in step]
    at = 0
    while at < len(numbers):
        end = at + 1 + _ARGUMENTS.get(numbers[at], 0)
        yield numbers[at], numbers[at + 1 : end]
        at = end


def mistake(expression: Attribute) -> str | None:
    steps = list(operations(expression))
    for position, (code, arguments) in enumerate(steps):
        name = OPERATIONS.spell(code) or f"operation {code}"
        following = steps[position + 1][0] if position + 1 < len(steps) else None
        if code not in _ARGUMENTS:
            return _miscounted(expression) or f"LLVM's debug info does not allow `{name}`"
        if len(arguments) < _ARGUMENTS[code]:
            return _miscounted(expression)
        if code in _REGISTERS | _BASE_REGISTERS:
            return None  # LLVM looks no further.
        if code == FRAGMENT and following is not None:
            return _miscounted(expression) or f"`{name}` must be the last operation"
        if code == _STACK_VALUE and following not in (None, FRAGMENT):
            return _miscounted(expression) or f"only a fragment may follow `{name}`"
        if code == _SWAP and len(steps) == 1:
            return f"`{name}` needs two values, and alone it has one"
        if code == ENTRY_VALUE:
            is_first = steps[:position] in ([], [(_ARGUMENT, [0])])
            return None if is_first and arguments == [1] else f"`{name}` must come first, with the argument 1"
    return None


def _miscounted(expression: Attribute) -> str | None:
    for each in expression.get("operations", ()):
        code, given = each.get("opcode", 0), len(each.get("arguments", ()))
        if _ARGUMENTS.get(code, given) != given:
            wanted = ("no argument", "one argument", "two arguments")[_ARGUMENTS[code]]
            return f"`{OPERATIONS.spell(code)}` takes {wanted}, and has {given}"
    return None
