"""Looks through the project's other kernel files, which the host may compile or link together with this one."""

import os
import re
from collections.abc import Iterator
from itertools import chain, islice

from kernel_lsp.project.commands import configured_language
from kernel_lsp.project.languages import language_of_name
from kernel_lsp.unit import Unit

_MOST_FOLDERS = 2000
_COMMENT = re.compile(r"//[^\r\n]*|/\*.*?\*/", re.DOTALL)


def is_defined_by_a_sibling(unit: Unit, name: str, *, is_function: bool) -> bool:
    word = re.escape(name.rpartition("::")[2])
    body = r"\((?:[^(){};]|\([^(){};]*\))*\)(?:\s*(?:const|__attribute__\s*\(\([^{};]*\)\)))*\s*\{"
    definition = re.compile(rf"\b{word}\s*" + (body if is_function else r"(?:\[[^\]]*\]\s*)*=[^=]"))
    texts = (unit.files.text(path).text for path in unit.once(_kernel_files, lambda: list(_kernel_files(unit))))
    return any(definition.search(_COMMENT.sub(" ", text)) for text in texts if name.rpartition("::")[2] in text)


def _kernel_files(unit: Unit) -> Iterator[str]:
    """Those beside the file come first, since the walk of a huge project is cut short."""
    walks = chain(islice(_walk(os.path.dirname(unit.path)), 1), islice(_walk(unit.snapshot.root), _MOST_FOLDERS))
    for path in dict.fromkeys(os.path.join(folder, name) for folder, names in walks for name in names):
        language = configured_language(path, unit.settings) or language_of_name(path)
        if language and language.is_opencl and path != unit.path:
            yield path


def _walk(top: str) -> Iterator[tuple[str, list[str]]]:
    for folder, subfolders, names in os.walk(top):
        subfolders[:] = sorted(name for name in subfolders if not name.startswith(".") and name != "node_modules")
        yield folder, sorted(names)
