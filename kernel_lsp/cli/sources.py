"""The text that findings point into, and what identifies a finding when that text moves."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache

from kernel_lsp.cli.terminal import repository_path
from kernel_lsp.model.digest import digest
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.finding import Finding
from kernel_lsp.model.text import SourceText, printable
from kernel_lsp.project.disk import read_bytes
from kernel_lsp.project.loader import LARGEST_SOURCE
from kernel_lsp.project.snapshot import Snapshot

_MOST_CHARACTERS = 160


class Sources:
    def __init__(self, checked: Mapping[str, Snapshot]) -> None:
        self._checked = checked
        # Findings come sorted by path, so one file at a time is enough.
        self.text = lru_cache(maxsize=1)(self._read)
        self.contexts = lru_cache(maxsize=1)(self._contexts)

    def _read(self, path: str) -> SourceText:
        if path in self._checked:
            return SourceText(path, self._checked[path].data)
        try:
            return SourceText(path, read_bytes(path, LARGEST_SOURCE))
        except UserError:
            return SourceText(path, b"")

    def context(self, finding: Finding) -> str:
        """The finding's line with its spacing normalized. In a binary file, its place and its message."""
        if finding.span.line:
            return _normalized(self.text(finding.span.path).line(finding.span.line))
        place = finding.place.words if finding.place else ""
        return _normalized(f"{place} {finding.message.removesuffix(place)}")

    def _contexts(self, path: str) -> set[str]:
        source = self.text(path)
        return {_normalized(source.line(number)) for number in range(1, source.line_count + 1)}

    def fingerprints(self, findings: Iterable[Finding]) -> Iterator[str]:
        """Distinct, and the same after lines are added above or messages are reworded."""
        seen: Counter[tuple[str, ...]] = Counter()
        for finding in findings:
            key = repository_path(finding.span.path), finding.code, self.context(finding)
            seen[key] += 1
            yield digest(ascii((key, seen[key])).encode())


def _normalized(line: str) -> str:
    return " ".join(printable(line).split())[:_MOST_CHARACTERS]
