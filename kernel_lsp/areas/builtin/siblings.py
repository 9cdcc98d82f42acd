"""Looks through the project's other kernel files, which the host may compile or link together with this one."""

import re

from kernel_lsp.context.neighbours import neighbours_of
from kernel_lsp.unit import Unit

_COMMENT = re.compile(r"//[^\r\n]*|/\*.*?\*/", re.DOTALL)


def is_defined_by_a_sibling(unit: Unit, name: str, *, is_function: bool) -> bool:
    word = name.rpartition("::")[2]
    body = r"\((?:[^(){};]|\([^(){};]*\))*\)(?:\s*(?:const|__attribute__\s*\(\([^{};]*\)\)))*\s*\{"
    definition = re.compile(rf"\b{re.escape(word)}\s*" + (body if is_function else r"(?:\[[^\]]*\]\s*)*=[^=]"))
    near = neighbours_of(unit)
    paths = near.mentioning(word, near.kernel_files)
    return any(definition.search(_COMMENT.sub(" ", unit.files.text(path).text)) for path in paths)
