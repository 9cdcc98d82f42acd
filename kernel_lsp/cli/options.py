"""The options that several commands share."""

import argparse
import os

from kernel_lsp.project.loader import Project


def add_project_options(parser: argparse.ArgumentParser) -> None:
    parser.add_argument(
        "--config",
        action="append",
        default=[],
        type=_assignment,
        metavar="KEY=VALUE",
        help="override a setting with a TOML value or a bare word; repeatable",
    )
    parser.set_defaults(flags=[])
    parser.epilog = "Compiler flags go after `--`."


def add_analysis_options(parser: argparse.ArgumentParser, *, many_files: bool) -> None:
    add_project_options(parser)
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write the cache")
    if many_files:
        parser.add_argument(
            "paths", nargs="*", metavar="PATH", help="files and folders (default: the working directory)"
        )
        parser.add_argument("--no-gitignore", action="store_true", help="also search what git ignores")
        parser.add_argument("-j", "--jobs", type=_positive, metavar="N", help="files at a time (default: one per core)")
    parser.set_defaults(jobs=len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1)


def project_of(arguments: argparse.Namespace) -> Project:
    return Project(overrides=dict(arguments.config), flags=arguments.flags, rule_names=_rule_names)


def _rule_names() -> list[str]:
    from kernel_lsp.areas.registry import rule_names

    return rule_names()


def _positive(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"`{text}` is not a number from 1 up")
    return int(text)


def _assignment(text: str) -> tuple[str, object]:
    import tomllib

    key, equals, value = (part.strip() for part in text.partition("="))
    if not key or not equals:
        raise argparse.ArgumentTypeError(f"`{text}` is not KEY=VALUE")
    try:
        return key, tomllib.loads(f"value = {value}")["value"]
    except (tomllib.TOMLDecodeError, RecursionError):
        if value.startswith(("[", "{", '"', "'")):
            example = f"""--config '{key}=["a", "b"]'"""
            raise argparse.ArgumentTypeError(f"`{value:.100}` is not a TOML value; quote it as in {example}") from None
        return key, value
