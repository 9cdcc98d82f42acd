"""Finds the kernels in bytecode. It decodes only what differs among the functions, to keep a large file quick."""

from contextlib import suppress

import numpy as np

from kernel_lsp.frontends.mlir.bytecode_reader import Bytecode
from kernel_lsp.frontends.mlir.columns import Flags, Numbers, different
from kernel_lsp.frontends.mlir.kernels import FUNCTIONS, Kernel, has_kernel_attribute, is_kernel_convention
from kernel_lsp.frontends.mlir.operation_attributes import property_cursors, with_properties
from kernel_lsp.frontends.mlir.wire import Malformed


def stored_kernels(bytecode: Bytecode) -> list[Kernel]:
    # Each mark and convention has this word, and bytecode stores them spelt out.
    if b"kernel" not in bytecode.container.data:
        return []
    operations = bytecode.operations
    positions = np.flatnonzero(operations.named(FUNCTIONS) & operations.has_body)
    is_kernel = _by_dictionary(bytecode, positions) | _by_convention(bytecode, positions)
    return [Kernel(bytecode.function_name(at), at) for at in operations.starts[positions[is_kernel]].tolist()]


def _by_dictionary(bytecode: Bytecode, positions: Numbers) -> Flags:
    dictionaries = bytecode.operations.dictionaries[positions]
    _, firsts = np.unique(dictionaries, return_index=True)
    examples = bytecode.operations.stored(positions[firsts])
    return np.isin(dictionaries, [each[3] for each in examples if has_kernel_attribute(bytecode.dictionary_of(each))])


def _by_convention(bytecode: Bytecode, positions: Numbers) -> Flags:
    """It is the first property of `llvm.func` in every release."""
    rows, table = with_properties(bytecode, ["llvm.func"], positions), bytecode.attributes
    stored = property_cursors(bytecode.container, bytecode.operations.properties[positions[rows]]).varint()
    conventions = []
    for each in different(stored).tolist():
        with suppress(Malformed):
            if each & 1 and each >> 1 < table.count and is_kernel_convention(table.get(each >> 1)):
                conventions.append(each)
    is_kernel = np.zeros(len(positions), np.bool_)
    is_kernel[rows] = np.isin(stored, conventions)
    return is_kernel
