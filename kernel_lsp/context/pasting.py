"""The kernel files that a host program puts before this one."""

import os
import re
from collections.abc import Callable, Iterable, Iterator

from kernel_lsp.context.lexing import KERNEL, code_of, includes_of, uncommented
from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.context.wrappers import unwrapped

_MOST_HOSTS = 12
_MOST_LINES = 32
_DEFINE = re.compile(rb"#[ \t]*define[ \t]+(\w+)(?:[ \t]+([\w.+-]+))?")
_FILE_NAME = re.compile(rb"""["']([^"'\r\n\0]{1,300}\.\w{1,8})["']""")


def opencl_of(near: Neighbours, path: str) -> bytes:
    data = near.data(path)
    return unwrapped(data) or data


def hosts_of(near: Neighbours, path: str) -> list[str]:
    """The files that name this one, with or without its suffix, nearest first."""
    stem = os.path.splitext(os.path.basename(path))[0]
    others = [each for each in near.paths if each not in near.kernel_files]
    named = list(near.mentioning(os.path.basename(path), others)) or list(near.mentioning(stem, others))
    return named[:_MOST_HOSTS]


def orders(near: Neighbours, path: str) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Each host, with the kernel files that it names before this one."""
    for host in hosts_of(near, path):
        names = map(os.fsdecode, _FILE_NAME.findall(uncommented(near.data(host))))
        files = [each for name in names if (each := near.resolve(name, host)) and near.is_kernel_file(each)]
        if path in files:
            yield host, tuple(dict.fromkeys(files[: files.index(path)]))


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
                    flags.insert(0, "-D" + b"=".join(filter(None, macro.groups())).decode())
                elif (above := includes_of(line)) and (file := near.resolve(above[0].name, host)):
                    files.insert(0, file)
                else:
                    break
            if files and path not in files:
                yield host, flags, files


def definer(near: Neighbours, names: Iterable[str], may_paste: Callable[[str], bool]) -> str | None:
    """The kernel file that defines the most of `names`."""
    patterns = {name.encode(): _definition(name.encode()) for name in names}
    best, most = None, 0
    for path in near.kernel_files:
        present = [pattern for name, pattern in patterns.items() if name in near.data(path)]
        code = code_of(opencl_of(near, path)) if len(present) > most else b""
        count = sum(bool(pattern.search(code)) for pattern in present)
        if count > most and may_paste(path):
            best, most = path, count
    return best


def has_kernels(near: Neighbours, path: str) -> bool:
    return bool(KERNEL.search(code_of(opencl_of(near, path))))


def _definition(name: bytes) -> re.Pattern[bytes]:
    forms = (
        rb"#[ \t]*define[ \t]+NAME\b",
        rb"(?:\btypedef\b[^;{}]{1,200}|\}\s*)\bNAME\s*;",
        rb"\w[ \t*]+NAME\s*\([^;{}]{0,2000}\)\s*\{",
        rb"constant\b[^;(){}=]{1,200}\bNAME\s*(?:\[[^\]]*\]\s*)*=",
    )
    return re.compile(b"|".join(forms).replace(b"NAME", re.escape(name)))
