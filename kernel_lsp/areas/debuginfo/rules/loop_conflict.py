from collections.abc import Iterator
from typing import TYPE_CHECKING

from kernel_lsp.areas.debuginfo.facts import Facts
from kernel_lsp.areas.rule import Problem, rule
from kernel_lsp.frontends.mlir.model import Attribute, Integer, reachable
from kernel_lsp.frontends.mlir.schema import SCHEMA, Kinds
from kernel_lsp.model.finding import Severity

if TYPE_CHECKING:
    from kernel_lsp.areas.debuginfo.prefilter.scan import ColumnScan


@rule("debuginfo-loop-conflict", Severity.WARNING)
def check(facts: Facts) -> Iterator[Problem]:
    """A loop annotation contradicts itself, or asks for what LLVM ignores.

    A transformation is both disabled and tuned, a count is below 1, or a vector width or interleave count is no power
    of two. Export keeps all of it, and the optimizer follows a part.

    ## Example

    ```mlir
    llvm.func @spin() {
      llvm.br ^head
    ^head:
      llvm.br ^head {loop_annotation = #llvm.loop_annotation<unroll = <disable = true, count = 4 : i32>>}
    }
    ```

    ## Instead

    ```mlir
    llvm.func @spin() {
      llvm.br ^head
    ^head:
      llvm.br ^head {loop_annotation = #llvm.loop_annotation<unroll = <count = 4 : i32>>}
    }
    ```
    """
    seen: set[Attribute] = set()
    for site, loop in facts.loops:
        if loop in seen:
            continue
        seen.add(loop)
        options = reachable([part for part in loop.children() if part.kind.startswith("loop_")])
        for each in options:
            for field, mistake in _mistakes(each) if each.kind.startswith("loop_") else ():
                subject = site.operation if facts.is_binary else each
                yield facts.problem(subject, mistake, field=field, within=site.function, see=site.operation)


def _mistakes(options: Attribute) -> Iterator[tuple[str, str]]:
    what = options.kind.removeprefix("loop_")
    for name in ("count", "width", "initiationinterval"):
        number = options.get(name)
        if not isinstance(number, Integer):
            continue
        value = number.value
        # A peeled count records the past. A count or width of 1 is one more way to say "off".
        if value < (0 if what == "peeled" else 1):
            yield name, f"`{what}` has the `{name}` {value}, which LLVM ignores. Use 1 or more"
        elif options.get("disable") and (value > 1 or what == "pipeline"):
            yield name, f"`{what}` is both disabled and given the `{name}` {value}. Drop one of the two"
        elif what in ("vectorize", "interleave") and value.bit_count() != 1:
            yield name, f"`{what}` has the `{name}` {value}, which is no power of two: LLVM ignores it"
    if options.get("disable") and options.get("full"):
        yield "full", "`unroll` is both disabled and `full`: the loop is not unrolled. Drop one of the two"


def prefilter(scan: "ColumnScan") -> None:
    store, loops = scan.store, scan.loops
    for name, field in SCHEMA["loop_annotation"].items():
        for kind in field.type.members if isinstance(field.type, Kinds) else ():
            if kind.startswith("loop_"):
                options = store.get(loops["loop_annotation"], name)
                scan.keep_operations(loops.where(scan.judged(options, kind, _has_mistakes)))


def _has_mistakes(options: Attribute) -> bool:
    return any(any(_mistakes(each)) for each in reachable([options]) if each.kind.startswith("loop_"))
