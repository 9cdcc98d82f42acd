"""What a Python file's launches fix for the kernels in its strings, and in the files that it builds."""

from collections.abc import Iterator

from kernel_lsp.areas.launch.python_calls import numbers_in
from kernel_lsp.areas.launch.python_signatures import Signatures, declared_signatures, kernel_of
from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.frontends.host.host_types import Kind
from kernel_lsp.frontends.python.kernel_calls import Handle, KernelCalls
from kernel_lsp.frontends.python.programs import Program, PythonFile
from kernel_lsp.model.launch import Launch, groups_of, whole
from kernel_lsp.model.mapped_text import MappedText, Origin, joined
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText, encode

_MARK = "\n/**/"


class PythonLaunches:
    def __init__(self, file: PythonFile, near: Neighbours) -> None:
        self._source, self.calls = file.source, KernelCalls(file)
        self.signatures: dict[object, Signatures] = {
            each.call: declared_signatures(each, file.source.path, near) for each in file.programs
        }
        self._launches = list(_launches(self.calls, self.signatures))

    def launched_programs(self) -> Iterator[Program]:
        """A program's results are in its own lines. So each launch gets a line at its end, which maps to the call."""
        for program in self.calls.file.programs:
            found = [each for handle, each in self._launches if any(it.call is program.call for it in handle.programs)]
            if not (found and program.source and program.source.text):
                yield program
                continue
            origins = [
                Origin(self._source.offset(each.span.start), self._source.offset(each.span.end)) for each in found
            ]
            marks = (MappedText.at(_MARK, each) for each in (*origins, program.source.origins[-1]))
            text = joined([program.source, *marks])
            lines = SourceText(self._source.path, encode(text.text))
            placed = (
                each._replace(span=lines.span_of_line(at))
                for at, each in enumerate(found, lines.line_count - len(found))
            )
            yield program._replace(source=text, launches=tuple(placed))

    def _handles_of(self, kernel: Span) -> list[Handle]:
        found = ((each, kernel_of([each], self.signatures)) for each in self.calls.handles.values())
        return [each for each, it in found if it and it.span[:2] == kernel[:2]]

    def names_of(self, kernel: Span) -> list[Span]:
        return [self.calls.file.name_span(each.named_at) for each in self._handles_of(kernel)]

    def launches_of(self, kernel: Span) -> list[Launch]:
        made = {each.made for each in self._handles_of(kernel)}
        return [each for handle, each in self._launches if handle.made in made]


def _launches(calls: KernelCalls, signatures: dict[object, Signatures]) -> Iterator[tuple[Handle, Launch]]:
    """One of no size stands for those that are out of sight."""
    for call in calls.calls:
        kernel, sizes = kernel_of(call.handles, signatures), call.sizes
        for handle in call.handles if sizes else ():
            launch = Launch(handle.name, None, None, None, {}, calls.file.span(call.node.func))
            if kernel and sizes and not kernel.has_copies:
                block = whole(sizes.block)
                grid = None if sizes.has_offset else whole(sizes.grid) or groups_of(whole(sizes.total), block)
                arguments: dict[str | int, int] = dict(numbers_in(calls, kernel, call, Kind.SCALAR).items())
                local_bytes = numbers_in(calls, kernel, call, Kind.LOCAL)
                launch = Launch(handle.name, block, grid, sizes.shared_bytes, arguments, launch.span, local_bytes)
            yield handle, launch
    for handle in calls.handles.values():
        if not calls.out_of_sight.isdisjoint([handle.made, *(each.call for each in handle.programs)]):
            yield handle, Launch(handle.name, None, None, None, {}, calls.file.span(handle.made))
