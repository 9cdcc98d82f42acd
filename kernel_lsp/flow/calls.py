"""A module's call graph, read without parsing any body."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property

from kernel_lsp.flow.graph import reached
from kernel_lsp.frontends.llvm_ir.module import Module


class CallGraph:
    """Naming a function counts as calling it."""

    def __init__(self, module: Module) -> None:
        self.module = module

    def callees(self, name: str) -> list[str]:
        return [callee for callee in self.module.functions[name].references if callee in self.module.functions]

    @cached_property
    def callers(self) -> dict[str, list[str]]:
        return self._callers_among(self.module.functions)

    def _callers_among(self, names: Iterable[str]) -> dict[str, list[str]]:
        callers = defaultdict(list)
        for name in names:
            for callee in self.callees(name):
                callers[callee].append(name)
        return callers

    def reached_from(self, names: Iterable[str]) -> set[str]:
        """These functions, and all that they call."""
        return reached(names, self.callees)

    def reaching(self, names: Iterable[str], within: Iterable[str] | None = None) -> set[str]:
        """These functions, and all that call them. With `within`, no other function's body is read."""
        callers = self.callers if within is None else self._callers_among(within)
        return reached(names, lambda name: callers.get(name, ()))
