"""The shapes that IGC accepts for a 2D block read, write or prefetch."""

from typing import NamedTuple

from kernel_lsp.project.intel import IntelPlatform

_REGISTER_BYTES = 64
_ALL = (1, 2, 4, 8, 16, 32)
_UP_TO_8 = (1, 2, 4, 8)

# The OpenCL names that IGC's library has with cache controls: for "bits width count", the heights.
_LIBRARY: dict[str, dict[str, tuple[int, ...]]] = {
    "read": {
        "8 8 1, 8 8 2": (8,),
        "8 8 4": (8, 16, 32),
        "16 8 1, 16 8 2, 16 8 4": _ALL[1:],
        "8 16 1, 8 16 2, 8 16 4, 8 32 1, 8 32 2, 8 64 1, 16 16 1, 16 16 2, 16 32 1, 32 8 1, 32 8 2, 32 16 1": _ALL,
    },
    "transform": {"8 16 1, 8 16 2, 8 16 4": (32,), "16 16 1, 16 16 2": (16, 32)},
    "transpose": {
        "32 1 1, 32 16 1": (16,),
        "32 2 1, 64 8 1": (8, 16),
        "32 4 1, 32 8 1": (8, 16, 32),
        "64 1 1, 64 2 1, 64 4 1": (8,),
    },
    "prefetch": {
        "8 8 4": (16,),
        "8 16 1, 8 16 2": (32,),
        "8 16 4, 64 8 1": (8, 16, 32),
        "16 8 1": (1, 2, 4, 16),
        "8 32 1, 8 32 2, 16 16 1, 16 16 2, 32 8 1, 32 8 2, 32 16 1": _ALL,
        "8 64 4, 8 128 2, 8 256 1, 16 32 4, 16 64 2, 16 128 1": _ALL,
        "32 16 4, 32 32 2, 32 64 1, 64 8 4, 64 16 2, 64 32 1": _ALL,
    },
    "write": {"8 8 1, 16 8 1, 32 4 1, 32 8 1": (8,), "16 32 1": (1, 8), "8 16 1, 8 32 1, 16 16 1, 32 16 1": _UP_TO_8},
}


class Shape(NamedTuple):
    operation: str
    """`read`, `transform`, `transpose`, `prefetch` or `write`."""
    bits: int
    width: int
    height: int
    blocks: int

    @property
    def words(self) -> str:
        return f"{self.bits}-bit elements, width {self.width}, height {self.height}, count {self.blocks}"

    @property
    def is_in_library(self) -> bool:
        key = f"{self.bits} {self.width} {self.blocks}"
        return any(key in keys.split(", ") and self.height in rows for keys, rows in _LIBRARY[self.operation].items())


def broken_limit(shape: Shape, platform: IntelPlatform, sub_group_size: int) -> str | None:
    """The first limit that a shape breaks."""
    operation, bits, width, height, blocks = shape
    sizes = {"transform": (8, 16), "transpose": (32, 64)}.get(operation, (8, 16, 32, 64))
    if bits not in sizes:
        return f"its elements must have {', '.join(map(str, sizes[:-1]))} or {sizes[-1]} bits"
    for name, value in (("width", width), ("height", height), ("count", blocks)):
        if value < 1 or value & (value - 1):
            return f"the {name} must be a power of two"
    row_bytes = width * blocks * bits // 8
    is_wide = operation == "prefetch" and platform.has_three_levels and row_bytes == 256
    for name, value, (least, most) in zip(
        ("width", "height", "count"), shape[2:], _limits(shape, platform, is_wide), strict=True
    ):
        if not least <= value <= most:
            return f"the {name} must be {least}" if least == most else f"the {name} must be from {least} to {most}"
    if row_bytes > 64 and not is_wide:
        return f"width times count spans {row_bytes} bytes, and the limit is 64"
    return None if operation in ("prefetch", "write") else _too_small(shape, sub_group_size)


def _limits(shape: Shape, platform: IntelPlatform, is_wide: bool) -> list[tuple[int, int]]:
    """The least and the greatest width, height and count."""
    operation, bits = shape[:2]
    width = (max(32 // bits, 1), (2048 if is_wide else 512) // bits)
    if operation == "write":
        return [width, (1, 8), (1, 1)]
    if operation == "transform":
        return [width if platform.is_xe2_or_later else (width[0], 16), (32 // bits, 32), (1, 4)]
    if operation == "transpose":
        scale = 2 if platform.has_three_levels else 1
        return [(1, scale * 256 // bits), (1, 32) if bits == 32 else (8, 8 * scale), (1, 1)]
    return [width, (1, 32), (1, 4 if is_wide else min(64 // bits, 4))]


def _too_small(shape: Shape, sub_group_size: int) -> str | None:
    operation, bits, width, height, blocks = shape
    needed = sub_group_size * (4 if operation == "transform" else bits // 8)
    size = width * height * bits // 8
    if needed > -(-size // _REGISTER_BYTES) * _REGISTER_BYTES:
        return f"a block has {size} bytes, and a sub-group of {sub_group_size} needs {needed}"
    can_merge = height == 1 and width >= sub_group_size
    if operation == "read" and blocks > 1 and size < _REGISTER_BYTES != needed and not can_merge:
        return f"with a count above 1, a block must fill a register of {_REGISTER_BYTES} bytes, and it has {size}"
    return None
