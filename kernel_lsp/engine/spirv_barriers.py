"""Checks the barriers of a SPIR-V module on its LLVM form, and puts the findings on its own instructions."""

from dataclasses import replace

from kernel_lsp.areas import workitem
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.engine.placing import Placing
from kernel_lsp.engine.results import Results
from kernel_lsp.frontends.spirv.model import Module
from kernel_lsp.frontends.spirv.to_llvm import Untranslatable, to_llvm
from kernel_lsp.model.coverage import State
from kernel_lsp.model.finding import Finding
from kernel_lsp.model.text import encode
from kernel_lsp.model.unchecked import Cause
from kernel_lsp.project.languages import Language


def with_barriers(unit: Unit, module: Module, results: Results) -> Results:
    first = next(
        (op for op in module.ops if op.name.startswith(("OpControlBarrier", "OpGroup")) and "Decorate" not in op.name),
        None,
    )
    if first is None or module.errors or module.gaps:
        return results
    try:
        findings, skipped = _checked(unit, module)
    except Untranslatable:
        message = (
            "the barriers of this module were not checked, since its types or its control flow could not be followed"
        )
        findings, skipped = (), (Cause(module.span(first.start, first.end), message),)
    unchecked = (each._replace(state=State.NOT_CHECKED, reason=skipped[0].message) for each in results.kernels)
    return results._replace(
        findings=results.findings + findings,
        skipped=results.skipped + skipped,
        kernels=tuple(unchecked) if skipped else results.kernels,
    )


def _checked(unit: Unit, module: Module) -> tuple[tuple[Finding, ...], tuple[Cause, ...]]:
    text = to_llvm(module)
    lifted = Unit(
        replace(unit.snapshot, data=encode(text.text), language=Language.LLVM_IR),
        replace(unit.state, interactive=False),
    )
    analysis = None if lifted.loaded.error else workitem.AREA.analyze(lifted)
    if analysis is None:
        raise Untranslatable
    findings = (each._replace(fixes=()) for each in workitem.AREA.findings(analysis._replace(facts=None)))
    placing = Placing(unit.source, text, module.span)
    return placing.placed(tuple(findings)), placing.placed(analysis.skipped)
