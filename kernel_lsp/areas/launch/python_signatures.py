"""The kernels of a Python file's program: from its IR if that is certain, and else from its text or its file."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from kernel_lsp.areas.launch.declared import common, kernels_in, may_make, shows_all_kernels
from kernel_lsp.areas.launch.facts import Kernel
from kernel_lsp.areas.launch.ties import file_named
from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.c.lexer import DIRECTIVE, blank, code_of
from kernel_lsp.frontends.python.kernel_calls import Handle
from kernel_lsp.frontends.python.programs import Library, Program
from kernel_lsp.model.mapped_text import BLANK_PREFIX
from kernel_lsp.model.text import SourceText, encode

_OF_A_LIBRARY = re.compile(r"pyopencl|pycuda|cupy/|cuda|cooperative_groups|curand|(?:c?math|c?std\w+|c?float)(?:\.h)?$")


class Signatures(NamedTuple):
    kernels: tuple[Kernel, ...]
    whole_text: bytes | None
    """None if a part that may hold kernels is out of sight."""
    is_compiled: bool = False

    def named(self, name: str) -> list[Kernel]:
        plain = name.partition("<")[0].strip()
        return [each for each in self.kernels if plain in (each.name, each.symbol)]

    def lacks(self, name: str) -> bool:
        text = self.whole_text
        if text is None or not name.isidentifier() or name.startswith("_Z") or self.named(name):
            return False
        # A device's own macros may switch on a kernel that we do not see.
        return (self.is_compiled and b"#if" not in text) or not may_make(text, name)


def declared_signatures(program: Program, path: str, near: Neighbours) -> Signatures:
    """Those in its string have places in the string's own lines."""
    string = program.source or program.outline
    texts = [SourceText(path, encode(string.text))] if string else []
    if found := program.file and file_named(near, program.file, path):
        texts.append(SourceText(found, near.data(found)))
    is_cuda = program.library is not Library.PYOPENCL
    kernels = tuple(it for each in texts for it in kernels_in(each, each.data, is_cuda=is_cuda))
    is_whole = len(texts) == 1 and (program.is_the_file if found else not program.file)
    is_whole = is_whole and shows_all_kernels(texts[0].data, kernels) and not _may_hide_kernels(texts[0].data, kernels)
    return Signatures(kernels, texts[0].data if is_whole and kernels else None)


def _may_hide_kernels(text: bytes, kernels: Sequence[Kernel]) -> bool:
    code = DIRECTIVE.sub(lambda found: blank(found[0]), code_of(text))
    before = (code[: each.start()] for each in re.finditer(encode(BLANK_PREFIX), code))
    return (
        any(each.count(b"{") + each.count(b"(") == each.count(b"}") + each.count(b")") for each in before)
        or any(BLANK_PREFIX in each.name for each in kernels)
        or not all(_OF_A_LIBRARY.match(each.name) for each in includes_of(text))
    )


def kernel_of(handles: Sequence[Handle], signatures: dict[object, Signatures]) -> Kernel | None:
    """What holds for whichever is meant. `signatures` has those of each program, by the call that makes it."""
    found = [signatures[program.call].named(each.name) for each in handles for program in each.programs]
    return common([it for each in found for it in each]) if found and all(found) else None
