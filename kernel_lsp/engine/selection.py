"""Decides which findings are shown, and how: settings and suppression comments."""

import re
from collections.abc import Iterable

from kernel_lsp.model.finding import Finding
from kernel_lsp.project.settings import Settings
from kernel_lsp.unit import Unit

_SUPPRESSION = re.compile(r"(?://|/\*|;).*?\bkernel-lsp:\s*ignore\[([^\]]*)\]")


def shown_findings(findings: Iterable[Finding], unit: Unit) -> tuple[Finding, ...]:
    # Instantiations, and the host and device sides, repeat each other's findings.
    distinct: dict[object, Finding] = {}
    for finding in findings:
        if _is_selected(finding.code, unit.settings) and not _is_suppressed(finding, unit):
            distinct.setdefault((finding.code, finding.span, finding.message), _adjusted(finding, unit))
    return tuple(sorted(distinct.values(), key=lambda finding: (finding.span.sort_key, finding.code, finding.message)))


def _match(names: Iterable[str], code: str) -> int:
    """How closely a list of codes and areas names a rule: 2 by its code, 1 by its area, 0 not at all."""
    return max((2 if name == code else int(code.startswith(f"{name}-")) for name in names), default=0)


def _is_selected(code: str, settings: Settings) -> bool:
    selected = _match(settings.select or (), code)
    ignored = _match(settings.ignore, code)
    # The rules of all areas stay on under any `select`: silence must not hide a file that was never read.
    by_default = settings.select is None or code in ("syntax-error", "not-checked")
    return selected > ignored or (by_default and not ignored)


def _is_suppressed(finding: Finding, unit: Unit) -> bool:
    for span in filter(None, (finding.span, finding.anchor)):
        if span.line and (comment := _SUPPRESSION.search(unit.files.text(span.path).line(span.line))):
            names = [name.strip() for name in comment[1].split(",")]
            if _match(names, finding.code):
                return True
    return False


def _adjusted(finding: Finding, unit: Unit) -> Finding:
    closeness, severity = max(
        ((_match([name], finding.code), severity) for name, severity in unit.settings.severity),
        default=(0, finding.severity),
    )
    anchor = None if finding.span.path == unit.path else finding.anchor or unit.place_that_includes(finding.span.path)
    return finding._replace(severity=severity if closeness else finding.severity, anchor=anchor)
