"""Moves what is found in a library's kernel to the user's lambda that it was instantiated for."""

from kernel_lsp.areas.jit.facts import Facts
from kernel_lsp.model.finding import Finding, Related


def on_users_lambda(finding: Finding, facts: Facts) -> Finding:
    if finding.span.path == facts.path:
        return finding
    holders = {target.symbol for target in facts.targets if target.declaration.extent.contains(finding.span)}
    holders |= {target.symbol for target, request in facts.requests() if request.span == finding.span}
    for closure in facts.closures:
        span = closure.declaration.span
        if span.path == facts.path and any(runner.symbol in holders for runner in closure.runners):
            if not facts.is_library(finding.span.path):
                return finding._replace(anchor=span)
            return finding._replace(
                span=span, fixes=(), related=(Related(finding.span, "in the library"), *finding.related)
            )
    return finding
