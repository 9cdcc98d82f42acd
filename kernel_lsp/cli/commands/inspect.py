"""`kernel-lsp inspect`: all that the hovers know about a file."""

import argparse
import json

from kernel_lsp.cli.batch import Batch
from kernel_lsp.cli.formats import as_json, print_concise
from kernel_lsp.cli.options import add_analysis_options
from kernel_lsp.cli.terminal import short_path, show
from kernel_lsp.model.coverage import Coverage


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("file", metavar="FILE")
    parser.add_argument("--output-format", choices=("text", "json"), default="text", help="default: text")
    add_analysis_options(parser, many_files=False)


def run(arguments: argparse.Namespace) -> int:
    batch = Batch(arguments)
    snapshot, report = batch.only(arguments.file, with_overviews=True)
    if arguments.output_format == "json":
        result = {
            "path": short_path(report.path),
            "language": snapshot.language,
            "complete": report.complete,
            **{key: value for table in report.tables for key, value in table.inspect().items()},
            "coverage": [kernel.as_json() for kernel in report.coverage],
            "findings": [as_json(finding) for finding in report.findings],
        }
        print(json.dumps(result, indent=2))
    else:
        show(f"{short_path(report.path)} ({snapshot.language}{'' if report.complete else ', not fully checked'})")
        lines = [*map(_coverage_line, report.coverage), *(line for table in report.tables for line in table.describe())]
        for line in lines or ["Nothing to show."]:
            show(line)
        if report.findings:
            show()
            print_concise(report.findings)
    return batch.status(failed=report.has_errors)


def _coverage_line(kernel: Coverage) -> str:
    place = f", line {kernel.span.line}" if kernel.span.line else ""
    reason = f" ({kernel.reason})" if kernel.reason else ""
    return f"kernel {kernel.name}{place}: {kernel.state.replace('-', ' ')}{reason}"
