"""The kernel files that a host program puts before this one."""

import os
import re
from collections.abc import Iterable, Iterator
from itertools import islice

from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.context.outline import definitions_in
from kernel_lsp.context.wrappers import unwrapped
from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.c.lexer import KERNEL, code_of, uncommented
from kernel_lsp.model.text import decode
from kernel_lsp.project.languages import is_header
from kernel_lsp.project.listing import is_build_file

_MOST_HOSTS = 12
_MOST_DEFINERS = 200
_MOST_LINES = 32
_DEFINE = re.compile(rb"#[ \t]*define[ \t]+(\w+)(?:[ \t]+([\w.+-]+))?")
_FILE_OR_BRANCH = re.compile(rb"""["']([^"'\r\n\0]{1,300}\.\w{1,8})["']|"(?:\\n)*#(if|el|endif)""")


def opencl_of(near: Neighbours, path: str) -> bytes:
    data = near.data(path)
    return unwrapped(data) or data


def hosts_of(near: Neighbours, path: str) -> list[str]:
    """The files that name this one, with or without its suffix, nearest first."""
    stem = os.path.splitext(os.path.basename(path))[0]
    others = [each for each in near.paths if each not in near.kernel_files]
    named = list(near.mentioning(os.path.basename(path), others))
    if all(map(is_build_file, named)):
        # The build turns the file into a string, which the host knows by a like name.
        by_stem = near.mentioning(stem, others)
        named += sorted(by_stem, key=lambda each: not stem.startswith(os.path.splitext(os.path.basename(each))[0]))
    return list(dict.fromkeys(named))[:_MOST_HOSTS]


def orders(near: Neighbours, path: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each host, with the kernel files and headers that it names before this one."""
    for host in hosts_of(near, path):
        files: list[str] = []
        branches: list[int] = []
        included = {each.name for each in includes_of(near.data(host))}
        for name, directive in _FILE_OR_BRANCH.findall(uncommented(near.data(host))):
            # The host may paste the branches of one `#if` around its files.
            if directive == b"if":
                branches.append(len(files))
            elif directive == b"el" and branches:
                del files[branches[-1] :]
            elif directive:
                del branches[-1:]
            elif name and (file := near.resolve(os.fsdecode(name), host)):
                if file == path:
                    yield host, tuple(dict.fromkeys(files))
                    break
                # A header that the host names and does not include is one that it reads when it runs.
                if near.is_kernel_file(file) or (is_header(file) and os.fsdecode(name) not in included):
                    files.append(file)


def preludes(near: Neighbours, path: str) -> Iterator[tuple[str, list[str], list[str]]]:
    """Each script with a string that includes this file, and the macros and includes on the lines right above."""
    for host in hosts_of(near, path):
        if near.language(host):
            continue
        data = near.data(host)
        for include in includes_of(data):
            if near.resolve(include.name, host) != path:
                continue
            flags: list[str] = []
            files: list[str] = []
            for line in reversed(data[: include.start].rsplit(b"\n", _MOST_LINES)[1:-1]):
                if macro := _DEFINE.fullmatch(line.strip()):
                    flags.insert(0, "-D" + decode(b"=".join(filter(None, macro.groups()))))
                elif (above := includes_of(line)) and (file := near.resolve(above[0].name, host)):
                    files.insert(0, file)
                else:
                    break
            if files and path not in files:
                yield host, flags, files


def definers(near: Neighbours, names: Iterable[str]) -> list[str]:
    """The kernel files and shared headers that define some of `names`: first those that define the most."""
    wanted = set(names)
    words = [name.encode() for name in wanted]
    candidates = (
        path for path in (*near.shared_headers, *near.kernel_files) if any(map(near.data(path).__contains__, words))
    )
    counts = {path: len(wanted & definitions_in(opencl_of(near, path))) for path in islice(candidates, _MOST_DEFINERS)}
    return sorted(filter(counts.__getitem__, counts), key=lambda path: -counts[path])


def has_kernels(near: Neighbours, path: str) -> bool:
    return bool(KERNEL.search(code_of(opencl_of(near, path))))
