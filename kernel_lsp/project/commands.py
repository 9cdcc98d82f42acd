"""Merges all that is said about compiling a file into its language and its `Command`."""

import os
from collections.abc import Iterable, Sequence
from typing import TypeVar

from kernel_lsp.project.allowed_flags import WARNING
from kernel_lsp.project.database import Found
from kernel_lsp.project.disk import Disk, names_in
from kernel_lsp.project.languages import Language, is_header, language_of_name
from kernel_lsp.project.proteus import LambdaApi, Plugin
from kernel_lsp.project.settings import Settings
from kernel_lsp.project.snapshot import SPIRV, Command

_ARCH_PREFIX = {Language.CUDA: "sm_", Language.HIP: "gfx"}
_MOST_BUILDS = 4
Value = TypeVar("Value")


def configured_language(path: str, settings: Settings) -> Language | None:
    return _last(language for files, language in settings.languages if files.match(path))


def choose_language(
    path: str, settings: Settings, entry: Found | None, extras: Sequence[Found], hint: Language | None, disk: Disk
) -> Language | None:
    configured = configured_language(path, settings)
    by_name = language_of_name(path)
    # `-x hip` for a whole folder is not meant for its IR files.
    if (plain := configured or by_name) and not plain.is_c_family:
        return plain
    if stated := _last(extra.flags.language for extra in extras) or configured:
        return stated
    built_as = entry.flags.language if entry else None
    if entry and built_as and (not entry.borrowed or (by_name and _may_follow(path, by_name, built_as))):
        return built_as
    if by_name is None or (by_name is Language.CPP and hint and hint.is_gpu):
        return hint
    if is_header(path) and (beside := _language_beside(path, disk)) and _may_follow(path, by_name, beside):
        return beside
    return by_name


def _may_follow(path: str, by_name: Language, neighbour: Language) -> bool:
    if neighbour is Language.C:
        return path.lower().endswith((".h", ".inc"))
    if neighbour is Language.HIP and by_name is Language.CUDA:
        return True
    return by_name is Language.CPP and neighbour.is_c_family


def _source_languages(folder: str) -> frozenset[Language]:
    languages = (language_of_name(name) for name in names_in(folder) if not is_header(name))
    return frozenset(language for language in languages if language and language.is_c_family)


def _language_beside(header: str, disk: Disk) -> Language | None:
    """The language of the source of the same name, else the one that all sources in the folder share."""
    stem = os.path.splitext(header)[0]
    for suffix in (".cpp", ".cc", ".cxx", ".cu", ".hip", ".c"):
        if disk.look(os.path.isfile, stem + suffix):
            return language_of_name(stem + suffix)
    languages = disk.look(_source_languages, os.path.dirname(header))
    return next(iter(languages)) if len(languages) == 1 else None


def merge_command(language: Language, settings: Settings, entry: Found | None, extras: Sequence[Found]) -> Command:
    """Later parts win, as later flags do."""
    parts = [entry, *extras] if entry else list(extras)
    said = [part.flags for part in parts]
    flags = [flag for each in said for flag in each.kept if language.is_opencl or not WARNING.fullmatch(flag)]
    standard = _last(each.c_standard if language is Language.C else each.cpp_standard for each in said)
    if standard and language.is_c_family:
        flags.append(f"-std={standard}")
    if language.is_c_family and settings.proteus_version.api is not LambdaApi.TYPED:
        flags.append(f"-D__KLSP_LAMBDAS_{settings.proteus_version.api.name}")  # For the stand-in header.
    for path in settings.compile_prepend:
        flags += ["-include", path]
    prefix = _ARCH_PREFIX.get(language)
    named = ([arch for arch in each.gpu_archs if prefix and arch.startswith((prefix, SPIRV))] for each in said)
    archs = list(dict.fromkeys(_last(named) or ()))
    # A file that only borrows nvcc's command may still be HIP.
    stating = [part for part in parts if not (part.borrowed and language is Language.CUDA)]
    return Command(
        flags=tuple(flags),
        optimization=_last(each.optimization for each in said),
        target=_last(
            [entry.flags.target if entry else None, settings.compile_target, *(each.flags.target for each in extras)]
        ),
        gpu_arch=next(iter(archs), None),
        other_archs=tuple(archs[1:]),
        host_flags=tuple(flag for each in said for flag in each.host_only),
        device_flags=tuple(flag for each in said for flag in each.device_only),
        by_nvcc=entry.flags.by_nvcc if entry else None,
        origin="; ".join(part.origin for part in parts),
        dropped=tuple(dict.fromkeys(flag for each in said for flag in each.dropped)),
        plugin=_plugin(parts),
        states_language=any(part.flags.language for part in stating) or bool(settings.languages),
    )


def _plugin(parts: Sequence[Found]) -> Plugin:
    if any(part.flags.annotates_all for part in parts):
        return Plugin.ANNOTATES_ALL
    if any(part.flags.loads_proteus for part in parts):
        return Plugin.LOADED
    return Plugin.ABSENT if any(part.is_a_build for part in parts) else Plugin.UNKNOWN


def other_builds(
    builds: Sequence[tuple[Language | None, Found | None]], settings: Settings, extras: Sequence[Found]
) -> tuple[tuple[Language, Command], ...]:
    """Of all a file's builds, those after the first that differ in their language or in a macro of Proteus."""
    distinct: dict[object, tuple[Language, Command]] = {}
    for language, entry in builds:
        if language:
            command = merge_command(language, settings, entry, extras)
            distinct.setdefault((language, proteus_macros(command)), (language, command))
    return tuple(distinct.values())[1:_MOST_BUILDS]


def proteus_macros(command: Command) -> tuple[str, ...]:
    return tuple(sorted({flag[2:] for flag in command.flags if flag.startswith("-D") and "PROTEUS" in flag}))


def _last(values: Iterable[Value | None]) -> Value | None:
    return next((value for value in reversed(list(values)) if value), None)
