"""The instructions and built-ins that take a cache control from their pointer, and what IGC makes of them."""

import re
from functools import lru_cache
from typing import NamedTuple

from kernel_lsp.areas.decoration.options import Direction
from kernel_lsp.areas.decoration.shapes import Shape
from kernel_lsp.frontends.llvm_ir.model import Instruction

_LOAD, _STORE = Direction.LOAD, Direction.STORE
_METADATA = "`!lsc.cache.ctrl`"
_OPENCL_2D = re.compile(
    r"intel_sub_group_2d_block_(?:read_)?(read|transform|transpose|write|prefetch)_(\d{1,9})b_(\d{1,9})r(\d{1,9})x(\d{1,9})c"
)
_SPIRV_2D = re.compile(r"__spirv_Subgroup2DBlock(LoadTransform|LoadTranspose|Load|Store|Prefetch)INTEL")
_OPERATIONS = {"Load": "read", "LoadTransform": "transform", "LoadTranspose": "transpose", "Store": "write"}
_BLOCK = re.compile(r"__spirv_SubgroupBlock(Read|Write|Prefetch)INTEL|intel_sub_group_block_(read|write|prefetch)")
_MATRIX = re.compile(r"__spirv_(?:Joint|Cooperative)Matrix(Load|Store|Prefetch)")
_ELEMENTS = {"i8": "char", "i16": "short", "i32": "int", "i64": "long"}
_MANGLED_ELEMENTS = {"hca": "char", "ts": "short", "ji": "int", "mlyx": "long"}


class Consumer(NamedTuple):
    kind: str
    direction: Direction
    pointer: int = 0
    """Its place among the operands."""
    name: str = ""
    """A built-in's, without the mangling."""
    shape: Shape | None = None
    """Of a 2D block. In the SPIR-V spelling the operands give the numbers, and they are 0 here."""

    @property
    def is_matrix(self) -> bool:
        """IGC handles the hints of a matrix access in another pass, whose options we do not model."""
        return self.kind == "matrix"


_INSTRUCTIONS = {"load": Consumer("load", _LOAD), "store": Consumer("store", _STORE, 1)}


def consumer_of(instruction: Instruction) -> Consumer | None:
    if instruction.callee is None:
        return _INSTRUCTIONS.get(instruction.opcode)
    consumer = consumer_named(instruction.callee_name or "")
    return consumer if consumer and consumer.pointer < len(instruction.operands) else None


@lru_cache(maxsize=4096)
def consumer_named(symbol: str) -> Consumer | None:
    mangled = re.match(r"_Z(\d{1,4})", symbol)
    if mangled is None and not symbol.startswith("__spirv_"):
        return None
    # The translator also takes its own built-ins unmangled.
    rest = symbol[mangled.end() :] if mangled else symbol
    name = rest[: int(mangled[1])] if mangled else rest
    if found := _OPENCL_2D.match(rest):
        bits, height, width, blocks = map(int, found.groups()[1:])
        return _block_2d(Shape(found[1], bits, width, height, blocks), 0, found[0])
    if found := _SPIRV_2D.match(rest):
        operation = _OPERATIONS.get(found[1], "prefetch")
        return _block_2d(Shape(operation, 0, 0, 0, 0), 5 if operation == "write" else 4, found[0])
    if found := _BLOCK.match(rest):
        verb = (found[1] or found[2]).lower()
        return Consumer(f"block-{verb}", _STORE if verb == "write" else _LOAD, 0, name)
    if found := re.match(r"__spirv_Predicated(Load|Store)INTEL", rest):
        return Consumer(f"predicated-{found[1].lower()}", _STORE if found[1] == "Store" else _LOAD, 0, name)
    if name == "prefetch" or rest.startswith("__spirv_ocl_prefetch"):
        return Consumer("prefetch", _LOAD, 0, name)
    if found := _MATRIX.match(rest):
        return Consumer("matrix", _STORE if found[1] == "Store" else _LOAD, 0, name)
    return None


def _block_2d(shape: Shape, pointer: int, name: str) -> Consumer:
    verb = shape.operation if shape.operation in ("write", "prefetch") else "read"
    return Consumer(f"2d-block-{verb}", _STORE if verb == "write" else _LOAD, pointer, name, shape)


def outcome(consumer: Consumer, instruction: Instruction) -> str:
    """What an access with a usable hint turns into, as the end of a sentence."""
    verb = consumer.kind.rpartition("-")[2].title()
    if consumer.shape:
        is_spirv = consumer.pointer > 0
        return f"becomes `{f'GenISA_LSC2DBlock{verb}' if is_spirv else f'__internal_{consumer.name}_cache_controls'}`"
    if consumer.kind.startswith("block-"):
        return f"becomes `__internal_SubgroupBlock{verb}INTEL_{_block_type(consumer, instruction)}_cache_controls`"
    return "becomes `__lsc_prefetch_cache_controls`" if consumer.kind == "prefetch" else f"gains {_METADATA}"


def _block_type(consumer: Consumer, instruction: Instruction) -> str:
    """Like `short4`."""
    type_name = instruction.operands[-1].type if consumer.kind == "block-write" else instruction.type
    if consumer.kind == "block-prefetch":
        if suffix := re.match(r"intel_sub_group_block_prefetch_u([csil])", consumer.name):
            return {"c": "char", "s": "short", "i": "int", "l": "long"}[suffix[1]]
        if pointee := re.search(r"INTELP(?:U3AS\d)?V?K?(\w)", instruction.callee_name or ""):
            return next((name for letters, name in _MANGLED_ELEMENTS.items() if pointee[1] in letters), "T")
        type_name = instruction.operands[0].type
    found = re.match(r"(?:<(\d+) x )?(i\d+)", type_name)
    return _ELEMENTS.get(found[2], "T") + (found[1] or "") if found else "T"
