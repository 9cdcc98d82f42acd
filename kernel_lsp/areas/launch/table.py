"""What the editor shows of a host's ties to its kernels."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import NamedTuple

from kernel_lsp.model.features import InlayHint
from kernel_lsp.model.report import Table
from kernel_lsp.model.span import Span


class KernelName(NamedTuple):
    span: Span
    kernel: Span


class NamedIndex(NamedTuple):
    span: Span
    parameter: str


@dataclass(frozen=True)
class LaunchTable(Table):
    names: tuple[KernelName, ...]
    indexes: tuple[NamedIndex, ...]

    def definitions(self, at: Span) -> Iterable[Span]:
        return [each.kernel for each in self.names if each.span.touches(at)]

    def references(self, at: Span) -> Iterable[Span]:
        kernels = {each.kernel for each in self.names if each.span.touches(at) or each.kernel.touches(at)}
        return [each.span for each in self.names if each.kernel in kernels]

    def inlay_hints(self, within: Span) -> Iterable[InlayHint]:
        return [InlayHint(each.span.end, each.parameter) for each in self.indexes if each.span.touches(within)]
