"""Annotations, kernels and barriers that an `#if` hides: they are checked with their macro on, or named in a note."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import islice
from typing import NamedTuple

from kernel_lsp.compilation.kernels import DEVICE_WORDS, declaration_index, declared_kernels, uses_in
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context.barrier_words import BARRIER_IN_ASSEMBLY, may_synchronize
from kernel_lsp.context.choices import applied
from kernel_lsp.context.guesses import is_built_at_run_time
from kernel_lsp.context.inference import inferred
from kernel_lsp.context.outline import declarations_in
from kernel_lsp.context.providers import providers_of
from kernel_lsp.context.reach import WORDS, reaches
from kernel_lsp.context.trial import VENDORS_EXTENSION, amended, listed, setting_fix, with_extensions
from kernel_lsp.frontends.c.conditions import Macros, conditionals_of, macro_of
from kernel_lsp.frontends.c.lexer import ANNOTATION, WORD, code_of, uncommented, without_directives
from kernel_lsp.frontends.c.uses import closure
from kernel_lsp.frontends.clang.driver import CompileError
from kernel_lsp.model.finding import Related
from kernel_lsp.model.report import Certainty
from kernel_lsp.model.span import Span
from kernel_lsp.model.text import decode
from kernel_lsp.model.unchecked import Cause
from kernel_lsp.project.proteus import Plugin

MOST_CONFIGURATIONS = 6
_CONDITIONAL = re.compile(rb"#[ \t]*if")


class Hidden(NamedTuple):
    span: Span
    what: str
    flags: tuple[str, ...]
    is_annotation: bool = True


def own_texts(unit: Unit, included: Iterable[str]) -> dict[str, bytes]:
    paths = (unit.path, unit.main, *filter(unit.is_own, included))
    return {path: unit.written_text(path) for path in paths}


def hidden_annotations(unit: Unit, texts: dict[str, bytes]) -> list[Hidden]:
    """The annotations in disabled `#if` branches, other than those in Proteus's own headers."""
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


def _hidden_device_code(unit: Unit) -> list[Hidden]:
    if not (unit.language.is_opencl or unit.language.is_gpu):
        return []
    if not _CONDITIONAL.search(data := unit.written[unit.path]):
        return []
    texts = own_texts(unit, unit.as_written(unit.sides[-1]).includes)
    macros, kernels = Macros(unit.snapshot.command.flags, texts.values()), declared_kernels(unit)
    hidden, in_assembly = [], any(map(BARRIER_IN_ASSEMBLY.search, texts.values()))
    for start, end, conditions in conditionals_of(data).regions:
        if flags := macros.switches(conditions):
            inside = [(each.span, f"the kernel `{each.name}`") for each in kernels if start <= each.name_start < end]
            hidden += [
                Hidden(*each, flags, False)
                for each in inside or islice(_synchronizing(unit, start, end, in_assembly), 1)
            ]
    return hidden


def _synchronizing(unit: Unit, start: int, end: int, in_assembly: bool) -> Iterator[tuple[Span, str]]:
    """The words in a stretch of device code that may lead to a barrier."""
    index = declaration_index(unit)
    code = without_directives(code_of(unit.written[unit.path])[start:end])
    # A file of helpers may call a function of its includer's.
    is_a_part = unit.language.is_opencl and not declared_kernels(unit)
    wrappers = providers_of(unit).barrier_wrappers if is_a_part else set()
    for word, found in {found[0]: found for found in reversed(list(WORD.finditer(code)))}.items():
        span = unit.source.span_of_bytes(start + found.start(), start + found.end())
        uses, holder = uses_in(unit), index.at_line(span.line)
        if holder and (unit.language.is_opencl or not DEVICE_WORDS.isdisjoint(uses.words(holder))):
            words = uses.macros.expanded(frozenset([word]))
            reached = words.union(*map(uses.words, closure(uses.definers(words - holder.names), uses.used_by)))
            if decode(word) in wrappers or may_synchronize(reached) or (in_assembly and b"asm" in reached):
                yield span, f"this `{decode(word)}`"


def is_waiting_for_a_macro(unit: Unit) -> bool:
    """Whether one of its functions is switched off."""
    data = unit.written[unit.path]
    functions = (each for each in declarations_in(data) if each.code.endswith(b"}"))
    conditions = [found for each in functions if (found := conditionals_of(data).at(each.start))]
    texts = own_texts(unit, unit.includes.headers).values() if conditions else ()
    return any(map(Macros(unit.snapshot.command.flags, texts).switches, conditions))


def with_named_guards(unit: Unit) -> Unit:
    """Without a compile command, defines the macros that guard annotations, if a build file names them."""
    if unit.snapshot.command.plugin is not Plugin.UNKNOWN:
        return unit
    providers, given = providers_of(unit), Macros(unit.snapshot.command.flags, ()).given
    for flags in dict.fromkeys(each.flags for each in hidden_annotations(unit, own_texts(unit, unit.includes.headers))):
        named = [providers.of_the_build(macro_of(flag)) for flag in flags if flag[1] == "D"]
        if len(named) == len(flags) and all(named) and given.keys().isdisjoint(map(macro_of, flags)):
            step = f"{providers.near.shown(named[0][0].path)} names {listed(flags)}, which guards annotations"
            return amended(unit, step, flags)
    return unit


def switched_on(unit: Unit) -> Iterator[Unit | Cause]:
    """The file in each configuration that shows more of it, and a cause for what none can show."""
    hidden = _hidden_device_code(unit)
    if unit.language.is_c_family and reaches(unit, WORDS):
        hidden[:0] = hidden_annotations(
            unit, own_texts(unit, unit.includes.headers if unit.ast is None else unit.ast.includes)
        )
    if not hidden:
        return
    is_parsed = unit.language.is_c_family and any(each.is_annotation for each in hidden)
    texts = own_texts(unit, unit.ast.includes if is_parsed and unit.ast else unit.as_written(unit.sides[-1]).includes)
    groups: dict[tuple[str, ...], list[Hidden]] = {}
    for each in hidden:
        if each.span.path == unit.path or not unit.context.includer:
            groups.setdefault(each.flags, []).append(each)
    macros = Macros(unit.snapshot.command.flags, texts.values() if groups else ())
    for number, (flags, members) in enumerate(groups.items()):
        if fixed := [name for name in map(macro_of, flags) if macros.is_fixed(name)]:
            yield from _causes(unit, members, f"the source itself sets {listed(fixed)}", ())
        elif number >= MOST_CONFIGURATIONS:
            yield from _causes(unit, members, f"only {MOST_CONFIGURATIONS} configurations are tried", flags)
        elif error := _new_error(unit, other := _configured(unit, flags, members)):
            yield from _causes(
                unit, members, f"with {listed(flags)} the file does not compile: {error.message}", flags, error
            )
            # What the compiler says of a kernel is worth showing, at the severity that the configuration allows.
            if unit.language.is_opencl and other.context.guessed_code is not None and _has_own_errors_only(other):
                if unit.context.guess:  # The values were guessed for other code, and may not fit this.
                    other.context = replace(other.context, ignored_errors=frozenset(other.as_written().errors))
                yield other
        else:
            yield other


def _configured(unit: Unit, flags: tuple[str, ...], members: list[Hidden]) -> Unit:
    """For C++, a configuration that the build files name has been chosen already, where it could be."""
    step = f"{listed(flags)} switches on more of it"
    changes: dict[str, object] = {"sites": tuple(each.span for each in members)}
    changes["is_for_kernels"] = unit.language.is_gpu and not any(each.is_annotation for each in members)
    providers = providers_of(unit)
    if is_built_at_run_time(unit) and all(map(providers.passes, flags)):
        other = amended(unit, f"{step}, and the host program passes that", flags, None, **changes)
    elif changes["is_for_kernels"] and all(map(providers.is_built_with, flags)):
        other = amended(unit, f"{step}, and a build file names that", flags, None, **changes)
    else:
        changes |= {"certainty": Certainty.GUESSED, "guess": listed(flags), "guessed_code": None}
        other = amended(unit, f"{step}: a guess", flags, None, **changes)
    with_extensions(other, [flag[2:] for flag in flags if flag[1] == "D" and VENDORS_EXTENSION.fullmatch(flag[2:])])
    return inferred(other) if is_built_at_run_time(other) else applied(other, ())


def _has_own_errors_only(unit: Unit) -> bool:
    """False for a file of helpers with errors that its missing includer may cause."""
    return bool(declared_kernels(unit)) or unit.context.ignored_errors.issuperset(unit.as_written().errors)


def _new_error(unit: Unit, other: Unit) -> CompileError | None:
    sides = other.sides[-1:] if other.context.is_for_kernels else other.sides
    errors = [error for side in sides for error in other.as_written(side).errors]
    known = {error for side in sides for error in unit.as_written(side).errors} if errors else set()
    return next((error for error in errors if error not in known), None)


def _causes(
    unit: Unit, members: list[Hidden], reason: str, flags: tuple[str, ...], error: CompileError | None = None
) -> Iterator[Cause]:
    places = [place for place in error.places[:1] if unit.is_own(place.path)] if error else []
    related = tuple(Related(unit.span_at(place), "the error") for place in places)
    for span, what, needed, _ in members:
        message = f"{what} is switched off, and was not checked. It needs {listed(needed)}, but {reason}"
        yield Cause(span, message, related, setting_fix(unit, flags))
