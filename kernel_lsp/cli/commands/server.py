"""`kernel-lsp server`: the language server."""

import argparse


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("--stdio", action="store_true", help="the only transport; accepted because clients pass it")
    # vscode-languageclient adds this one by itself.
    parser.add_argument("--clientProcessId", help=argparse.SUPPRESS)


def run(_arguments: argparse.Namespace) -> int:
    from kernel_lsp.server.main import serve

    return serve()
