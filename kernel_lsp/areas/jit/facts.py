"""What the rules of this area read."""

import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from kernel_lsp.areas.jit.nesting import NestedCall
from kernel_lsp.areas.jit.program import Program
from kernel_lsp.areas.jit.sites import Declaration, Stray
from kernel_lsp.areas.jit.targets import Closure, Form, Request, Target, VariableCall
from kernel_lsp.areas.jit.tracing import Failure, Trace
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.frontends.proteus_trace import Run
from kernel_lsp.model.finding import Severity
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import SourceText
from kernel_lsp.project.proteus import LambdaApi, Plugin


class Abort(NamedTuple):
    """How grave an abort of the pass is for this build, and the sentence that says so."""

    severity: Severity
    sentence: str


class FailedCall(NamedTuple):
    target: Target
    request: Request
    trace: Trace
    abort: Abort


class Annotated(NamedTuple):
    """A row of the IR's annotations table, whichever tool it is for."""

    side: Side
    symbol: str
    name: str
    annotation: str
    span: Span
    is_variable: bool
    is_kernel: bool


@dataclass
class Facts:
    """All of it is the user's: what stands in Proteus's own headers is left out."""

    path: str
    text_of: Callable[[str], SourceText]
    optimization: str | None
    declarations: list[Declaration] = field(default_factory=list)
    strays: list[Stray] = field(default_factory=list)
    targets: list[Target] = field(default_factory=list)
    annotated: list[Annotated] = field(default_factory=list)
    variable_calls: list[VariableCall] = field(default_factory=list)
    closures: list[Closure] = field(default_factory=list)
    programs: dict[Side, Program] = field(default_factory=dict)
    is_exact: bool = False
    """The IR is of the whole file, so what it lacks is really absent."""
    declarations_intact: bool = True
    """At most some bodies were left out of it."""
    api: LambdaApi = LambdaApi.TYPED
    plugin: Plugin = Plugin.UNKNOWN
    overridden: list[Target] = field(default_factory=list)
    """What the annotations ask for, where the build makes the pass ignore them."""
    nested_calls: list[NestedCall] = field(default_factory=list)
    runs: dict[str, Run] = field(default_factory=dict)
    """By symbol, from `proteus.trace`."""
    trace_problem: str | None = None
    is_library: Callable[[str], bool] = lambda _path: False

    @property
    def annotations(self) -> list[Span]:
        """Each annotated function. A note on all of them is one fault, which is shown on the first."""
        return [each.declaration.span for each in self.targets] + [each.declaration.span for each in self.closures]

    def abort_on(self, call: VariableCall) -> Abort | None:
        unoptimized, optimized = call.unoptimized.aborts(self.api), call.optimized.aborts(self.api)
        return self.abort(unoptimized=unoptimized, optimized=optimized) if unoptimized or optimized else None

    def requests(self, *forms: Form) -> Iterator[tuple[Target, Request]]:
        for target in self.targets:
            yield from ((target, request) for request in target.requests if not forms or request.form in forms)

    def instances_of(self, target: Target) -> list[Target]:
        return [other for other in self.targets if other.declaration.location == target.declaration.location]

    def abort(self, *, unoptimized: bool, optimized: bool) -> Abort:
        """Given which builds the pass aborts in."""
        if unoptimized and optimized:
            return Abort(Severity.ERROR, "Proteus's pass aborts")
        is_hit = self.optimization is not None and (self.optimization == "0") == unoptimized
        builds = "at -O0, though not from -O1 on" if unoptimized else "from -O1 on, though not at -O0"
        return Abort(Severity.ERROR if is_hit else Severity.WARNING, f"Proteus's pass aborts {builds}")

    def failed_calls(self, *failures: Failure) -> Iterator[FailedCall]:
        for target, request in self.requests(Form.CALL):
            traces = (request.unoptimized, request.optimized)
            # What stops an optimized build too is the deeper cause.
            trace = next((trace for trace in reversed(traces) if trace.failure), None)
            if trace and trace.failure in failures:
                abort = self.abort(unoptimized=bool(traces[0].failure), optimized=bool(traces[1].failure))
                yield FailedCall(target, request, trace, abort)

    def key_span(self, request: Request, key: str) -> Span:
        """A key of a long-form item with its plain value, or the whole item if that is not written out."""
        source = self.text_of(request.span.path)
        start, end = source.offset(request.span.start), source.offset(request.span.end)
        found = re.compile(rf'\\?"{re.escape(key)}\\?"(?:\s*:\s*[-\w.]+)?').search(source.text, start, end)
        return source.span(*found.span()) if key and found and request.span.line else request.span

    def index_span(self, request: Request) -> Span:
        return self.key_span(request, "arg") if request.form is Form.LONG else request.span

    def quote(self, span: Span) -> str:
        text = " ".join(self.text_of(span.path).slice(span).split())
        return f"`{text if len(text) <= 60 else text[:59] + '…'}`"
