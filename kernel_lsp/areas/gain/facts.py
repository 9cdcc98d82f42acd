"""What the rules of this area read."""

from collections import defaultdict
from collections.abc import Callable, Iterator
from typing import NamedTuple

from kernel_lsp.areas.gain.advice import Advice, FunctionAdvice
from kernel_lsp.areas.jit import edits
from kernel_lsp.areas.jit.targets import Request, Target
from kernel_lsp.model.finding import Fix
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText


class Feed(NamedTuple):
    """A call that passes a loop's counter, or a value that changes with it."""

    span: Span
    counter: str
    name: str
    title: str
    """Of the function that takes it."""
    is_specialized: bool
    target: Target | None = None
    """None for a lambda's capture."""
    number: int = 0
    """Its index in an annotation."""


class Facts(NamedTuple):
    text_of: Callable[[str], SourceText]
    feeds: list[Feed]
    advised: list[tuple[Target, FunctionAdvice]]
    """Empty unless advice was asked for and the whole file compiles."""

    def parameters(self) -> Iterator[tuple[Target, list[Advice]]]:
        """Each parameter as written, with its advice in every instantiation and on both sides."""
        grouped: dict[tuple[Span, str], list[tuple[Target, Advice]]] = defaultdict(list)
        for target, function in self.advised:
            for advice in function.parameters:
                grouped[advice.span, advice.name].append((target, advice))
        for found in grouped.values():
            yield found[0][0], [advice for _, advice in found]

    def removal(self, target: Target, index: int, name: str) -> tuple[Fix, ...]:
        """It never takes the last request, and with it the function's compilation at run time."""
        request = request_for(target, index)
        if request is None or len(request.constants) > 1 or not request.span.line or len(target.requests) == 1:
            return ()
        source = self.text_of(request.span.path)
        if request.attribute and request.item:
            edit = edits.remove_item(source, request.attribute, request.item)
        else:
            edit = edits.remove_call(source, request.call) if request.call else None
        return (Fix(f"Stop specializing `{name}`", (edit,)),) if edit else ()


def request_for(target: Target, index: int) -> Request | None:
    in_force = (request for request in target.requests if not request.discarded_by)
    return next((each for each in in_force if any(constant.arg + 1 == index for constant in each.constants)), None)
