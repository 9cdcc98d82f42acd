"""`kernel-lsp explain`: a rule's page, or the list of rules."""

import argparse

from kernel_lsp.areas.registry import all_rules
from kernel_lsp.cli.status import Exit
from kernel_lsp.model.errors import UserError
from kernel_lsp.project.setting_kinds import suggestion


def configure(parser: argparse.ArgumentParser) -> None:
    parser.add_argument("rule", nargs="?", metavar="RULE", help="a rule's code, or an area to list")


def run(arguments: argparse.Namespace) -> int:
    rules = all_rules()
    if rule := rules.get(arguments.rule):
        print(f"# {rule.code} ({rule.severity})\n\n{rule.page}")
        return Exit.OK
    codes = sorted(code for code in rules if arguments.rule is None or code.startswith(f"{arguments.rule}-"))
    if not codes:
        ending = suggestion(arguments.rule, rules) or "; `kernel-lsp explain` lists them"
        raise UserError(f"there is no rule `{arguments.rule}`{ending}")
    width = max(map(len, codes))
    for code in codes:
        print(f"{code:{width}}  {rules[code].severity:7}  {rules[code].summary}")
    return Exit.OK
