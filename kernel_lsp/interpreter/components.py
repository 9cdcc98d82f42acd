"""The components of a vector that the source touches. For `v[i].x`, clang loads and stores all of `v[i]`."""

from collections.abc import Mapping, Sequence

from kernel_lsp.frontends.llvm_ir.model import Instruction


def written(store: Instruction, definitions: Mapping[str, Instruction]) -> set[int] | None:
    """None for all of them."""
    insertion = definitions.get(store.operands[0].text)
    if insertion is None or insertion.opcode != "insertelement" or (index := insertion.operands[2].integer) is None:
        return None
    old = definitions.get(insertion.operands[0].text)
    is_put_back = old and old.opcode == "load" and old.operands[0].text == store.operands[1].text
    return {index} if is_put_back else None


def read(
    load: Instruction, definitions: Mapping[str, Instruction], users: Mapping[str, Sequence[Instruction]]
) -> set[int] | None:
    """None for all of them."""
    indexes = set()
    for user in users.get(load.result or "", ()):
        later = users.get(user.result or "", ())
        if user.opcode == "extractelement" and (index := user.operands[1].integer) is not None:
            indexes.add(index)
        elif not (
            user.opcode == "insertelement"
            and all(each.opcode == "store" and written(each, definitions) for each in later)
        ):
            return None
    return indexes
