"""Checks a kernel file inside a program that a real run built, as Intel's OpenCL intercept layer dumped it.

A *dump* is one program's source, all its strings joined, and a file with the options of each of its builds. A kernel
file belongs to a dump that includes it, or that defines its kernels. In the second case the dump holds an older copy of
the file. That copy is blanked, and an `#include` of the file takes its place.
"""

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context.neighbours import neighbours_of
from kernel_lsp.context.outline import Declared, declarations_in, definitions_in
from kernel_lsp.context.trial import amended, listed, noted
from kernel_lsp.frontends.c.declarations import index_of
from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.c.lexer import DIRECTIVE, WORD, blank, code_of, uncommented
from kernel_lsp.frontends.c.macros import MacroWords
from kernel_lsp.model.digest import digest
from kernel_lsp.model.text import decode
from kernel_lsp.model.unchecked import Cause
from kernel_lsp.project.disk import Disk
from kernel_lsp.project.flags import read_flags, split_command

_SOURCE = "_source.cl"
_MOST_DUMPS = 2000
_OPTIONS = re.compile(r"(.+)_\d+_[\dA-Fa-f]+_(?:compile_)?options\.txt")


class Dump(NamedTuple):
    path: str
    data: bytes
    options: str | None
    """The path of its first build's options, or None if it had none."""


class _Damaged(Exception):
    pass


def with_its_dump(unit: Unit) -> Unit:
    folder = unit.settings.opencl_dumps
    if folder is None or unit.context.includer:
        return unit
    dumps = list(_dumps(unit, folder))
    problems = (
        [] if dumps else [f"{folder} holds no `CLI_…{_SOURCE}`. Run with `CLI_DumpProgramSource=1`, and no cache"]
    )
    problems += (f"{each.path} is damaged: it {why}" for each in dumps if (why := _why_unreadable(unit, each)))
    readable = (each for each in dumps if not _why_unreadable(unit, each))
    for _, dump in sorted((-fit, each) for each in readable if (fit := _fit(unit, each))):
        try:
            return _inside(unit, dump)
        except _Damaged as error:
            problems.insert(0, f"{dump.path} is damaged: {error}")
    reason = problems[0] if problems else f"no program in {folder} defines this file's kernels or includes it"
    unit = amended(unit, f"no dump was used: {reason}")
    # A file that no run built needs no note if it compiles by itself.
    if problems or unit.as_written().errors or not any(_is_of_the_project(unit, each) for each in dumps):
        return noted(unit, Cause(unit.start, f"the file was checked without `opencl.dumps`: {reason}"))
    return unit


def _dumps(unit: Unit, folder: str) -> Iterator[Dump]:
    names = unit.files.listing(folder)
    builds = filter(None, map(_OPTIONS.fullmatch, reversed(names)))
    options = {found[1]: os.path.join(folder, found[0]) for found in builds}
    for name in [each for each in names if each.startswith("CLI_") and each.endswith(_SOURCE)][:_MOST_DUMPS]:
        start, path = name.removesuffix(_SOURCE), os.path.join(folder, name)
        yield Dump(path, unit.files.text(path).data, options.get(start))


def _why_unreadable(unit: Unit, dump: Dump) -> str | None:
    return unit.files.why_unreadable(dump.path) or (None if dump.data.strip() else "is empty")


def _kernels(data: bytes, macros: MacroWords) -> set[str]:
    heads = ((each, frozenset(WORD.findall(each.code.partition(b"{")[0]))) for each in declarations_in(data))
    kernels = (each for each, words in heads if b"{" in each.code and macros.expanded(words) & {b"kernel", b"__kernel"})
    return {name for each in kernels for name in each.names}


def _includes(unit: Unit, dump: Dump) -> bool:
    """Directly, or through other files of the project."""
    near, paths = neighbours_of(unit), [dump.path]
    for path in paths:
        data = dump.data if path == dump.path else near.data(path)
        found = (near.resolve(each.name, unit.path if path == dump.path else path) for each in includes_of(data))
        paths += [each for each in dict.fromkeys(found) if each and each not in paths]
    return unit.path in paths


def _fit(unit: Unit, dump: Dump) -> float:
    """How well the dump matches the file, or 0. Two files may have kernels of one name, so shared lines decide."""
    if _includes(unit, dump):
        return 1
    text = unit.written[unit.path]
    own = {name for each in declarations_in(text) if b"{" in each.code for name in each.names}
    if not any(name.encode() in dump.data for name in own):
        return 0
    macros = MacroWords((text, dump.data), ())
    wanted = _kernels(text, macros) or own
    if 2 * len(wanted & {name for each in declarations_in(dump.data) for name in each.names}) < len(wanted):
        return 0
    lines, dumped = ({line.strip() for line in each.splitlines()} for each in (text, dump.data))
    return (1 + len(lines & dumped)) / (1 + len(lines))


def _is_of_the_project(unit: Unit, dump: Dump) -> bool:
    near, kernels = neighbours_of(unit), _kernels(dump.data, MacroWords([dump.data], ()))
    is_included = any(near.resolve(each.name, unit.path) for each in includes_of(dump.data))
    others = [path for path in near.paths if os.path.dirname(path) != os.path.dirname(dump.path)]
    return is_included or any(any(near.mentioning(name, others)) for name in kernels)


def _inside(unit: Unit, dump: Dump) -> Unit:
    if not index_of(dump.data).is_sound:
        raise _Damaged("its braces or conditionals do not match, as if it were cut short")
    flags, dropped = _options(unit, dump)
    near, path, generated = neighbours_of(unit), dump.path, dict(unit.context.generated)
    if not _includes(unit, dump):
        text = _with_the_file(dump.data, unit.written[unit.path], os.path.basename(unit.path))
        path = os.path.join(os.path.dirname(unit.path), f".kernel-lsp-{digest(text)}.cl")
        generated[path] = text
    step = f"it is checked inside {near.shown(dump.path)}" + f", with {listed(flags)}" * bool(flags)
    step += f", and without {listed(dropped)}" * bool(dropped)
    own = unit.snapshot.command.flags  # Repeated last, so that the settings override the dump's options.
    return amended(unit, step, (*flags, *own), includer=path, generated=generated)


def _options(unit: Unit, dump: Dump) -> tuple[list[str], list[str]]:
    """Those that pass the allow-list, and the others. The run's folder is not recorded, so paths start at the root."""
    if dump.options is None:
        return [], []
    if reason := unit.files.why_unreadable(dump.options):
        raise _Damaged(f"{os.path.basename(dump.options)} {reason}")
    try:
        words = split_command(decode(unit.files.text(dump.options).data))
    except ValueError:
        raise _Damaged(f"{os.path.basename(dump.options)} has an open quote") from None
    flags = read_flags([word for word in words if not word.startswith("@")], unit.snapshot.root, Disk())
    return flags.kept, flags.dropped


def _with_the_file(program: bytes, text: bytes, name: str) -> bytes:
    """Replaces the dump's copy of the file with an `#include`. Its conditionals stay, to keep `#if`s paired."""
    names, declared = definitions_in(text).keys(), declarations_in(program)
    copies = [each for each in declared if each.names & names or (each.names and each.code in code_of(text))]
    if not copies:
        return program
    start, end = _extent(program, text, declared, copies)
    kept = bytearray(blank(program[start:end]))
    for found in DIRECTIVE.finditer(uncommented(program)[start:end]):
        if found[1].startswith((b"if", b"el", b"endif")):
            kept[found.start() : found.end()] = found[0]
    return b'%b\n#include "%b"\n%b\n%b' % (program[:start], os.fsencode(name), bytes(kept), program[end:])


def _extent(program: bytes, text: bytes, declared: tuple[Declared, ...], copies: list[Declared]) -> tuple[int, int]:
    """From the first of the file's declarations to the last, with the file's directives right before them."""
    if (start := program.find(text.strip())) >= 0:
        return start, start + len(text.strip())
    start = copies[0].start
    earlier = max((each.end for each in declared if each.end <= start), default=0)
    own = {found[0].strip() for found in DIRECTIVE.finditer(uncommented(text))}
    for found in DIRECTIVE.finditer(uncommented(program), earlier, start):
        if found[0].strip() in own and not found[1].startswith((b"el", b"endif")):
            return found.start(), copies[-1].end
    return start, copies[-1].end
