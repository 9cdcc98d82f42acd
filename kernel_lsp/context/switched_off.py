"""Annotations and kernels that an `#if` hides: they are checked with their macro on, or named in a note."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context.conditions import Macros, conditionals_of, macro_of
from kernel_lsp.context.declared import HostMacros, is_put_together
from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.context.opencl import Search
from kernel_lsp.context.reach import reaches
from kernel_lsp.context.trial import VENDORS_EXTENSION, amended, listed, setting_fix, with_extensions
from kernel_lsp.frontends.c.lexer import ANNOTATION, KERNEL, code_of, uncommented
from kernel_lsp.frontends.clang.driver import CompileError
from kernel_lsp.frontends.clang.recovery import missing_headers
from kernel_lsp.model.report import Certainty
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import decode
from kernel_lsp.model.unchecked import Cause

MOST_CONFIGURATIONS = 6
WORDS = (b'"jit"', b"jit_", b"register_lambda")
_CONDITIONAL = re.compile(rb"#[ \t]*if")


class Hidden(NamedTuple):
    span: Span
    what: str
    flags: tuple[str, ...]


def own_texts(unit: Unit, included: Iterable[str]) -> dict[str, bytes]:
    paths = (unit.path, unit.main, *filter(unit.is_own, included))
    return {path: unit.texts.get(path) or unit.files.text(path).data for path in paths}


def hidden_annotations(unit: Unit, texts: dict[str, bytes]) -> list[Hidden]:
    """Those of Proteus's own headers are not the user's."""
    marked = {path: data for path, data in texts.items() if (b"jit" in data or b"register_l" in data)}
    sites = [
        (path, found.start(), found.start() + len(re.split(rb"\W", found[0])[0]), "this annotation")
        for path, data in marked.items()
        if "/proteus/" not in path.removeprefix(unit.snapshot.root) or path == unit.path
        for found in (ANNOTATION.finditer(uncommented(data)) if _CONDITIONAL.search(data) else ())
        if code_of(data)[found.start()] != ord(" ")
    ]
    return _hidden(unit, texts, sites)


def _hidden(unit: Unit, texts: dict[str, bytes], sites: list[tuple[str, int, int, str]]) -> list[Hidden]:
    guarded = [(site, conditions) for site in sites if (conditions := conditionals_of(texts[site[0]]).at(site[1]))]
    if not guarded:
        return []
    macros = Macros(unit.snapshot.command.flags, texts.values())
    return [
        Hidden(unit.files.text(path).span_of_bytes(start, end), what, flags)
        for (path, start, end, what), conditions in guarded
        if (flags := macros.switches(conditions))
    ]


def switched_on(unit: Unit, near: Neighbours) -> Iterator[Unit]:
    """The file in each configuration that shows more of it. What none can show is noted in `unit`."""
    if unit.language.is_opencl:
        data = unit.texts[unit.path]
        if not _CONDITIONAL.search(data):
            return
        texts = own_texts(unit, unit.as_written().includes)
        kernels = KERNEL.finditer(code_of(data))
        sites = [(unit.path, *found.span(1), f"the kernel `{decode(found[1])}`") for found in kernels]
        hidden = _hidden(unit, texts, sites)
    elif not reaches(unit, WORDS):
        return
    else:
        texts = own_texts(unit, unit.ast.includes if unit.ast else ())
        hidden = hidden_annotations(unit, texts)
    groups: dict[tuple[str, ...], list[Hidden]] = {}
    for each in hidden:
        if each.span.path == unit.path or not unit.context.includer:
            groups.setdefault(each.flags, []).append(each)
    macros = Macros(unit.snapshot.command.flags, texts.values() if groups else ())
    for number, (flags, members) in enumerate(groups.items()):
        if fixed := [name for name in map(macro_of, flags) if macros.is_fixed(name)]:
            _note(unit, members, f"the source itself sets {listed(fixed)}", ())
        elif number >= MOST_CONFIGURATIONS:
            _note(unit, members, f"only {MOST_CONFIGURATIONS} configurations are tried", flags)
        elif error := _new_error(unit, other := _configured(unit, near, flags)):
            _note(unit, members, f"with {listed(flags)} the file does not compile: {error.message}", flags)
            # What the compiler says of a kernel is worth showing, at the severity that the configuration allows.
            if unit.language.is_opencl and other.context.certainty is Certainty.EXACT:
                yield other
        else:
            yield other


def _configured(unit: Unit, near: Neighbours, flags: tuple[str, ...]) -> Unit:
    """For C++, a configuration that the build files name has been chosen already, where it could be."""
    step = f"{listed(flags)} switches on more of it"
    if unit.language.is_opencl and all(_is_passed(unit, near, flag) for flag in flags):
        other = amended(unit, f"{step}, and the host program passes that", flags)
    else:
        changes: dict[str, object] = {"certainty": Certainty.GUESSED, "guess": listed(flags), "doubted": None}
        if unit.language.is_c_family and unit.ast and missing_headers(unit.ast, unit.is_own):
            # What had to go for want of a header would have to go again.
            changes["texts"] = unit.ir(unit.sides[-1]).texts
        other = amended(unit, f"{step}: a guess", flags, None, **changes)
    with_extensions(other, [flag[2:] for flag in flags if flag[1] == "D" and VENDORS_EXTENSION.fullmatch(flag[2:])])
    return Search(other, near).run() if unit.language.is_opencl else other


def _is_passed(unit: Unit, near: Neighbours, flag: str) -> bool:
    declared = HostMacros(unit.path, near).get(macro_of(flag))
    if declared:
        return flag[1] == "D" and (
            declared.value is None or "=" not in flag or flag == f"-D{declared.name}={declared.value}"
        )
    return flag[1] == "D" and is_put_together(near, flag[2:])


def _new_error(unit: Unit, other: Unit) -> CompileError | None:
    errors = [error for side in other.sides for error in other.as_written(side).errors]
    known = {error for side in unit.sides for error in unit.as_written(side).errors} if errors else set()
    return next((error for error in errors if error not in known), None)


def _note(unit: Unit, members: list[Hidden], reason: str, flags: tuple[str, ...]) -> None:
    for span, what, needed in members:
        message = f"{what} is switched off, and was not checked. It needs {listed(needed)}, but {reason}"
        unit.unchecked.skipped.append(Cause(span, message, (), setting_fix(unit, flags)))
