"""Follows a file's includes by their text alone, which spares most files a parse."""

import os
import re
from collections.abc import Callable, Sequence

from kernel_lsp.compilation.files import Files
from kernel_lsp.project.flag_values import values

_INCLUDE = re.compile(rb'#[ \t]*(?:include|import)\b[ \t]*(?:([<"])([^>"\r\n\0]+))?|include_next|#[ \t]*(?:/\*|\\)')


def own_texts(
    path: str, flags: Sequence[str], search_path: Sequence[str], files: Files, is_own: Callable[[str], bool]
) -> list[bytes] | None:
    """Of the file and of every header of the project that it can include, whatever the conditions around that.

    None if only a parse can tell: a header is not found, or its name is computed.
    """
    forced = values([flag for flag in flags if flag != "-Xclang"], "-include", "-imacros")
    found = dict.fromkeys((path, *forced))
    queue = list(found)
    for includer in queue:
        if not (os.path.isabs(includer) and files.note(includer)):
            return None
        for bracket, name in _INCLUDE.findall(files.text(includer).data):
            folders = (os.path.dirname(includer), *search_path) if bracket == b'"' else search_path
            places = (os.path.normpath(os.path.join(folder, os.fsdecode(name))) for folder in folders)
            header = next(filter(files.note, places), None) if name else None
            if header is None:
                return None
            if header not in found and is_own(header):
                found[header] = None
                queue.append(header)
    return [files.text(each).data for each in queue]
