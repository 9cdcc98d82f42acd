"""`kernel-lsp doctor`: the tools, flags and settings in force, and where each came from."""

import argparse
import json
import os
import platform
import shlex
import sys
from collections import Counter
from collections.abc import Iterable, Iterator
from typing import Any

from kernel_lsp import __version__
from kernel_lsp.cli.options import add_project_options, project_of
from kernel_lsp.cli.status import Exit
from kernel_lsp.cli.terminal import complain, show, styled
from kernel_lsp.engine.cache import default_folder
from kernel_lsp.frontends.clang.opencl_arguments import standard_of, target_of
from kernel_lsp.model.report import NOT_CHECKED
from kernel_lsp.project import manifests, toolchain
from kernel_lsp.project.globs import Globs
from kernel_lsp.project.loader import Project
from kernel_lsp.project.settings import FIELD_OF_KEY, SETTINGS
from kernel_lsp.project.snapshot import Snapshot

Row = tuple[str, str]


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", nargs="?", metavar="FILE", help="a file or a folder (default: the working directory)")
    add_project_options(parser)


def run(arguments: argparse.Namespace) -> int:
    project = project_of(arguments)
    given = arguments.file or os.curdir
    snapshot = None if os.path.isdir(given) else project.snapshot(given)
    path = snapshot.path if snapshot else os.path.join(given, "*")
    python = ("Python", f"{platform.python_version()} ({sys.executable})")
    _section("Tools", [("kernel-lsp", __version__), python, *toolchain.describe(snapshot), ("cache", default_folder())])
    _section("Project", [("root", project.root(path)), ("settings file", project.settings_file(path) or "none")])
    _section("Settings", _settings(project, path))
    if snapshot:
        _section("File", _file(project, snapshot))
        _section("Analysis", _analysis(snapshot))
    problems = project.problems(path)
    sys.stdout.flush()
    for problem in problems:
        complain(problem)
    return Exit.COULD_NOT_RUN if problems else Exit.OK


def _section(title: str, rows: Iterable[Row]) -> None:
    print(styled(title, "bold"))
    for label, value in rows:
        show(f"  {label:<20} {value}")
    print()


def _settings(project: Project, path: str) -> Iterator[Row]:
    settings, layers = project.settings(path)
    for key, setting in SETTINGS.items():
        value = _plain(getattr(settings, FIELD_OF_KEY[key]))
        if setting.kind.is_table:
            value = {name if isinstance(name, str) else ", ".join(name): item for name, item in value}
        text = (setting.unset.replace("`", "") or "none") if value is None else json.dumps(value, ensure_ascii=False)
        yield key, f"{text} ({layers[key].origin if key in layers else 'default'})"


def _plain(value: Any) -> Any:
    if isinstance(value, Globs):
        return value.patterns
    return [_plain(item) for item in value] if isinstance(value, tuple) else value


def _file(project: Project, snapshot: Snapshot) -> Iterator[Row]:
    command = snapshot.command
    yield "path", snapshot.path + (" (excluded)" if project.is_excluded(snapshot.path) else "")
    yield "language", snapshot.language
    if snapshot.language.is_opencl:
        yield "compiled as", f"{standard_of(snapshot)} for {target_of(snapshot)}"
    yield "flags from", command.origin or "nowhere: there is no compile command for it, and no flag is set"
    yield "flags", shlex.join(command.flags) or "none"
    for side, flags in (("host", command.host_flags), ("device", command.device_flags)):
        if flags:
            yield f"{side} flags", shlex.join(flags)
    if command.by_nvcc:
        yield "compiler", "nvcc, whose macros are defined"
    if command.dropped:
        yield "flags left out", shlex.join(command.dropped)
    yield "optimization", "not known" if command.optimization is None else f"-O{command.optimization}"
    if command.gpu_arch:
        yield "GPU architecture", ", ".join((command.gpu_arch, *command.other_archs))
    yield "manifest", manifests.location(snapshot) or "none: the file is outside the project root"


def _analysis(snapshot: Snapshot) -> Iterator[Row]:
    from kernel_lsp.engine.pool import analyze_all

    (report,) = analyze_all([snapshot], 1)
    results = {key: value for table in report.tables for key, value in table.inspect().items()}
    for step in results.get("context") or ["none was looked for, or none was found"]:
        yield "context", step
    for kind in ("specializations", "kernels"):
        if counts := Counter(row.get("certainty", "exact") for row in results.get(kind, ())):
            yield kind, ", ".join(f"{count} {certainty}" for certainty, count in counts.items())
        if rows := results.get("switched_off", {}).get(kind):
            yield "switched off", ", ".join(row["name"] for row in rows)
    severities = Counter(finding.severity for finding in report.findings if finding.code != NOT_CHECKED)
    yield "findings", ", ".join(f"{count} {severity}" for severity, count in severities.items()) or "none"
    yield "fully checked", "yes" if report.complete else "no"
    for note in (finding for finding in report.findings if finding.code == NOT_CHECKED):
        for span, message in ((note.span, note.message), *note.related):
            yield "not checked", f"{os.path.basename(span.path)}:{span.line}: {message}"
        yield from (("way out", fix.title) for fix in note.fixes)
