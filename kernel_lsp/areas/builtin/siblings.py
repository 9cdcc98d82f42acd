"""Looks through the project's other kernel files and its host's strings, which may be built together with this file."""

import re

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context.neighbours import Neighbours, neighbours_of
from kernel_lsp.context.wrappers import stringified
from kernel_lsp.frontends.c.lexer import NOT_CODE, uncommented
from kernel_lsp.model.text import decode


def is_defined_by_a_sibling(unit: Unit, name: str, *, is_function: bool) -> bool:
    word = name.rpartition("::")[2]
    body = r"\((?:[^(){};]|\([^(){};]*\))*\)(?:\s*(?:const|__attribute__\s*\(\([^{};]*\)\)))*\s*\{"
    definition = re.compile(rf"\b{re.escape(word)}\s*" + (body if is_function else r"(?:\[[^\]]*\]\s*)*=[^=]"))
    near = neighbours_of(unit)
    # Kernels in a dialect of macros have a C++ suffix, and so have their siblings.
    is_a_dialect = not near.is_kernel_file(unit.path) and unit.path not in unit.context.texts
    paths = near.mentioning(word, (*near.kernel_files, *(near.beside(unit.path) if is_a_dialect else ())))
    if any(definition.search(decode(uncommented(near.unwrapped(path)))) for path in paths):
        return True
    hosts = near.mentioning(word, near.hosts_of(unit.path) if near.is_kernel_file(unit.path) else [unit.path])
    return any(definition.search(_strings(near, host)) for host in hosts)


def _strings(near: Neighbours, host: str) -> str:
    """Of a script, all of it. A host's own function of that name does not count."""
    data = near.data(host)
    if near.language(host):
        literals = (found for found in NOT_CODE.finditer(data) if found["raw"] or found[0][:1] == b'"')
        texts = [found["raw"] or found[0][1:-1] for found in literals]
        data = b"".join([*texts, *(data[piece.start : piece.end] for piece in stringified(data))])
    return decode(data).replace("\\n", " ")
