"""Remembers the CUDA and HIP kernels whose barriers were safe, so that an edit costs only those that it changed."""

import re

from kernel_lsp.areas.workitem.program import Program
from kernel_lsp.model.digest import digest
from kernel_lsp.model.text import encode

# These move with every edit above the function, and bear on no verdict.
_PLACES = re.compile(r", !(?:dbg|llvm\.loop) !\d+| !dbg !\d+")
_SHARED = re.compile(r"^(?:%|attributes |target ).*", re.MULTILINE)


class Cleared:
    def __init__(self, program: Program) -> None:
        unit = program.unit
        self._program = program
        self._is_on = unit.state.interactive and not program.is_opencl
        self._kept = unit.state.kept.setdefault(unit.path, {}) if self._is_on else {}
        self._before: set[str] = self._kept.get("cleared", set())
        self._shared = digest(encode("".join(_SHARED.findall(program.module.text)))) if self._is_on else ""
        self._keys = {name: self._key(name) for name in program.roots} if self._is_on else {}

    def _key(self, root: str) -> str:
        """Of the kernel, and of all the functions and globals that it leads to."""
        module, queue = self._program.module, [root]
        seen = {root}
        for name in queue:
            queue += [each for each in module.references(name) if each not in seen]
            seen.update(module.references(name))
        functions = (module.functions.get(name) for name in queue)
        places = (
            (f.start, f.end) if f else module.ranges.get(f"@{n}", (0, 0)) for n, f in zip(queue, functions, strict=True)
        )
        text = "".join(module.text[start:end] for start, end in places)
        return digest(encode(self._shared + _PLACES.sub("", text)))

    def others(self) -> list[str]:
        """The roots that must be looked at."""
        return [name for name in self._program.roots if self._keys.get(name) not in self._before]

    def keep_all_but(self, suspects: set[str]) -> None:
        self._kept["cleared"] = {key for name, key in self._keys.items() if name not in suspects}
