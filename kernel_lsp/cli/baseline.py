"""The findings that a project has accepted for now, so that a check fails only on new ones."""

import json
import os
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from kernel_lsp.cli.sources import Sources
from kernel_lsp.model.errors import UserError
from kernel_lsp.model.finding import Finding
from kernel_lsp.model.paths import relative_name
from kernel_lsp.model.report import Report
from kernel_lsp.project.atomic import rewrite
from kernel_lsp.project.disk import MEGABYTE, Disk
from kernel_lsp.project.languages import language_of_name
from kernel_lsp.project.loader import Project

VERSION = 1
_LARGEST = 64 * MEGABYTE
_AT_LEAST = {"error": ("error",), "warning": ("error", "warning"), "info": ("error", "warning", "info")}


class _Key(NamedTuple):
    """Has no line number and no message, so that it survives edits elsewhere in the file and new releases."""

    path: str
    """From the baseline's folder."""
    code: str
    severity: str
    context: str


class Baseline:
    def __init__(self, name: str, *, may_be_absent: bool) -> None:
        self._name = name
        self._path = os.path.abspath(name)
        self._accepted: Counter[_Key] = Counter()
        if os.path.lexists(self._path):
            try:
                self._accepted = _parse(Disk().text(self._path, _LARGEST))
            except UserError as error:
                raise UserError(f"the baseline {name} cannot be used: {error}") from None
        elif not may_be_absent:
            raise UserError(f"the baseline {name} does not exist; --update-baseline writes it")

    def new_among(self, findings: Sequence[Finding], sources: Sources) -> list[Finding]:
        matches = self._matches(findings, sources)
        return [finding for at, finding in enumerate(findings) if at not in matches]

    def _matches(self, findings: Sequence[Finding], sources: Sources) -> dict[int, _Key]:
        """The entry that accepts each finding, by the finding's index. Exact matches go first.

        An entry also accepts a finding of lower severity. In a binary file its context is a message, which releases
        reword, so there the context need not match.
        """
        keys, left = [self._key(finding, sources) for finding in findings], self._accepted.copy()
        matches, alike = {}, defaultdict[object, list[_Key]](list)
        for at, key in enumerate(keys):
            if left[key]:
                left[key] -= 1
                matches[at] = key
        for entry, count in sorted(left.items()):
            copies = [entry] * min(count, len(keys))
            alike[entry.path, entry.code, "" if _is_binary(entry.path) else entry.context] += copies
        merged = list(map(_old_merge_key, findings))
        firsts = {each: at for at, each in reversed(list(enumerate(merged)))}
        for at in sorted(range(len(keys)), key=lambda at: merged[at] is not None and firsts[merged[at]] != at):
            key = keys[at]
            entries = alike[key.path, key.code, "" if _is_binary(key.path) else key.context]
            as_severe = (each for each in entries if each.severity in _AT_LEAST[key.severity])
            if at not in matches and (accepting := next(as_severe, None)):
                entries.remove(accepting)
                matches[at] = accepting
            elif merged[at] and (shared := matches.get(firsts[merged[at]])) and not shared.context.startswith("("):
                matches.setdefault(at, shared)
        return matches

    def mended(self, reports: Sequence[Report], findings: Sequence[Finding], sources: Sources, project: Project) -> int:
        """How many of its findings are gone."""
        matched = Counter(self._matches(findings, sources).values())
        return (self._accepted - self._still_accepted(reports, matched, sources, project)).total()

    def update(
        self, reports: Sequence[Report], findings: Sequence[Finding], sources: Sources, project: Project
    ) -> None:
        matched = Counter(self._matches(findings, sources).values())
        found = Counter(self._key(finding, sources) for finding in findings)
        self._accepted = self._still_accepted(reports, matched, sources, project) - matched + found
        entries = [{**key._asdict(), "count": number} for key, number in sorted(self._accepted.items())]
        text = json.dumps({"version": VERSION, "findings": entries}, indent=2) + "\n"
        try:
            rewrite(self._path, text.encode())
        except OSError as error:
            raise UserError(f"the baseline {self._name} cannot be written: {error.strerror}") from None

    def _still_accepted(
        self, reports: Sequence[Report], found: Counter[_Key], sources: Sources, project: Project
    ) -> Counter[_Key]:
        """An entry stays unless its file is gone, or this run has fully checked all that could find it."""
        settled = {self._name_of(report.path): report.path for report in reports if report.complete}
        folder = os.path.dirname(self._path)
        kept = {key for key in self._accepted if key.path not in settled}
        kept = {key for key in kept if os.path.lexists(os.path.join(folder, key.path))}
        lost = sorted(key for key in self._accepted - found if key.path in settled)
        # A template's fault shows only in the files that instantiate it.
        if doubtful := [key for key in lost if key.context in sources.contexts(settled[key.path])]:
            from kernel_lsp.cli.includers import included_by_others

            shared = included_by_others({settled[key.path] for key in doubtful}, set(settled.values()), project)
            kept |= {key for key in doubtful if settled[key.path] in shared}
        return Counter({key: self._accepted[key] for key in kept}) | found

    def _key(self, finding: Finding, sources: Sources) -> _Key:
        return _Key(self._name_of(finding.span.path), finding.code, finding.severity.value, sources.context(finding))

    def _name_of(self, path: str) -> str:
        return relative_name(path, os.path.dirname(self._path))


def _old_merge_key(finding: Finding) -> Hashable:
    """The key by which the first release merged findings in bitcode, so that its baselines still accept them all.

    The entries that it wrote are those whose context does not start with a place in parentheses.
    """
    if finding.place is None or finding.span.offset:
        return None
    area, kind = finding.code.partition("-")[0], (finding.span.path, finding.code, finding.severity)
    if area == "decoration":
        return kind, finding.place.function, finding.place.source
    return kind if area in ("memory", "workitem") else (kind, finding.message.removesuffix(finding.place.words))


def _is_binary(path: str) -> bool:
    language = language_of_name(path)
    return language is not None and language.is_binary


def _parse(text: str) -> Counter[_Key]:
    try:
        content = json.loads(text)
    except (ValueError, RecursionError) as error:
        raise UserError(f"it is not JSON: {error}") from None
    if not isinstance(content, dict) or "version" not in content or not isinstance(content.get("findings"), list):
        raise UserError("it is not an object with `version` and `findings`")
    if content["version"] != VERSION:
        raise UserError(f"it has version {content['version']!r:.20}, and this kernel-lsp reads version {VERSION}")
    accepted: Counter[_Key] = Counter()
    for number, entry in enumerate(content["findings"], 1):
        has_key = isinstance(entry, dict) and all(isinstance(entry.get(field), str) for field in _Key._fields)
        if not has_key or type(entry.get("count")) is not int or entry["count"] < 1:
            raise UserError(f"finding {number} needs the strings {', '.join(_Key._fields)} and a count from 1 up")
        accepted[_Key._make(entry[field] for field in _Key._fields)] += entry["count"]
    return accepted
