"""Optimized code for people to read and compare."""

import re
from collections.abc import Callable, Iterator

from kernel_lsp.actions.preview.statistics import NOWHERE, Statistics
from kernel_lsp.frontends.llvm_ir import optimizer
from kernel_lsp.frontends.llvm_ir.module import Function
from kernel_lsp.frontends.llvm_ir.slicing import replaced
from kernel_lsp.model.text import SourceText

# Their numbers differ between two modules, and would mark every line as changed.
_NUMBERED = re.compile(r'("[^"]*")|,? ![\w.]+ !\d+| #\d+| +; preds = .*')
_ASSEMBLER_NOISE = re.compile(r"^\s*(\.(cfi_\w+|file|ident|p2align|addrsig\w*)\b.*)?\n", re.MULTILINE)
_KERNEL_METADATA = re.compile(r"\s*\.amdgpu_metadata.*\.end_amdgpu_metadata", re.DOTALL)


def ir(statistics: Statistics, text_of: Callable[[str], SourceText]) -> str:
    """Each run of instructions stands under its line of source."""
    return "\n".join(_function(statistics, function, text_of) for function in statistics.functions)


def _function(statistics: Statistics, function: Function, text_of: Callable[[str], SourceText]) -> str:
    def comments() -> Iterator[tuple[int, int, str]]:
        last = NOWHERE[:2]
        for instruction in function.instructions:
            place = statistics.place_of(instruction)
            if place != NOWHERE and place[:2] != last and instruction.opcode != "phi":
                last, at = place[:2], instruction.start - function.start
                quoted = " ".join(text_of(place.path).line(place.line).split())[:100]
                yield at, at, f"\0{place.line}: {quoted}\n  "

    lines = replaced(statistics.module.text[function.start : function.end], comments()).split("\n")
    cleaned = (line.replace("\0", "; ") if "\0" in line else _NUMBERED.sub(r"\1", line) for line in lines)
    return "".join(f"{line}\n" for line in cleaned if not line.lstrip().startswith("#dbg_"))


def assembly(statistics: Statistics) -> str:
    text = optimizer.assembly(statistics.module.text, statistics.module.triple)
    return _ASSEMBLER_NOISE.sub("", _KERNEL_METADATA.sub("", text)).expandtabs(8)
