"""The language of a C or C++ file whose name does not tell it: CUDA, HIP, or a project's own dialect of macros."""

import os
import re
from collections.abc import Iterator

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.context.needs import errors_of
from kernel_lsp.context.neighbours import Neighbours
from kernel_lsp.context.trial import amended
from kernel_lsp.frontends.c.conditions import Macros, conditionals_of
from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.c.lexer import code_of, words_of
from kernel_lsp.model.text import decode, encode
from kernel_lsp.project.languages import Language, is_header

_MOST_INCLUDERS = 8
_DEVICE_CODE = re.compile(rb"\b__(?:global|device)__\b")
_BUILT_IN = re.compile(rb"__syncthreads\(|threadIdx\.")
_BEFORE_A_KERNEL = re.compile(
    rb"(?<![^\n])[ \t]*([A-Z][A-Z\d_]{2,})\s+(?:[A-Z_]\w*(?:\([^;{}]{0,80}\))?\s+)?void\s+\w+\s*\("
)


def language_by_text(near: Neighbours, path: str, language: Language, flags: tuple[str, ...] = ()) -> Language:
    """hipcc and nvcc compile `.cpp` and `.cu` files as their own, which only the text then shows."""
    data = near.data(path)
    has_words = b"__global__" in data or b"__device__" in data
    is_device_code = has_words and _DEVICE_CODE.search(code_of(data)) and not _defines_device_words(data)
    if language is not Language.CUDA and not (language is Language.CPP and is_device_code):
        return language
    beside = (os.path.join(os.path.dirname(path), each.name) for each in includes_of(data) if each.is_quoted)
    texts = [data, *map(near.data, beside)]
    names = list(_live_includes(texts, flags)) if any(b"hip/" in text for text in texts) else []
    is_hip = any(name.startswith("hip/") for name in names) and not any(name.startswith("cuda") for name in names)
    return Language.HIP if is_hip else Language.CUDA


def _defines_device_words(data: bytes) -> bool:
    return any(name in ("__global__", "__device__") for name, _, _ in conditionals_of(data).definitions)


def _live_includes(texts: list[bytes], flags: tuple[str, ...]) -> Iterator[str]:
    """The includes that are active with these flags, and not only under hipcc."""
    macros = Macros(flags, texts)
    for text in texts:
        conditionals = conditionals_of(text)
        for each in includes_of(text):
            is_for_hipcc = any("__HIP" in test for test in conditionals.tests_at(each.start))
            if macros.switches(conditionals.at(each.start)) == () and not is_for_hipcc:
                yield each.name


def in_its_language(unit: Unit, near: Neighbours) -> Unit:
    """A file that also compiles for the host alone, by its macros, is left as it is."""
    command, data = unit.snapshot.command, unit.snapshot.data
    if command.states_language:
        return unit
    language = language_by_text(near, unit.path, unit.language, command.flags)
    if language is Language.CPP and _needs_a_device(unit):
        return amended(unit, "it uses CUDA's built-ins, and does not compile as C++", language=Language.CUDA)
    if language is Language.CUDA and is_header(unit.path) and (source := _hip_includer(unit, near)):
        return amended(unit, f"it is HIP, like {near.shown(source)}, which includes it", language=Language.HIP)
    if language is unit.language:
        return unit
    if not unit.language.is_gpu:
        first = _DEVICE_CODE.search(code_of(data))
        is_guarded = first and conditionals_of(data).at(first.start())
        if b"__CUDACC__" in data or b"__HIPCC__" in data or (is_guarded and not errors_of(unit)):
            return unit
    return amended(unit, f"its text shows that it is {language.name}", language=language)


def _needs_a_device(unit: Unit) -> bool:
    """A header of device functions may spell `__device__` only through a macro."""
    data = unit.snapshot.data
    used = is_header(unit.path) and _BUILT_IN.search(data) and _BUILT_IN.search(code_of(data))
    return bool(used and not conditionals_of(data).at(used.start()) and errors_of(unit))


def _hip_includer(unit: Unit, near: Neighbours) -> str | None:
    """A source that includes the header, if all that do are HIP."""
    if not any(near.language(path) is Language.HIP for path in near.paths):
        return None
    sources = [(path, near.language(path)) for path, _ in near.includers(unit.path) if not is_header(path)]
    languages = {language and language_by_text(near, path, language) for path, language in sources[:_MOST_INCLUDERS]}
    return sources[0][0] if languages == {Language.HIP} else None


def in_its_dialect(unit: Unit, near: Neighbours) -> Unit:
    """Detects a file whose kernels start with a macro that the project defines as `kernel` or `__global__`.

    Such a file is pasted by its host, so it includes no system header. If the macro has both meanings, OpenCL wins.
    """
    data = unit.snapshot.data
    if unit.language.is_gpu or unit.snapshot.command.states_language:
        return unit
    if not all(each.is_quoted for each in includes_of(data)) or b"void" not in data:
        return unit
    meanings = [
        (words_of(encode(value)), name, path)
        for name in sorted(set(map(decode, _BEFORE_A_KERNEL.findall(code_of(data)))))[:_MOST_INCLUDERS]
        for path in near.all_mentioning(f"define {name}")
        for defined, value, _ in conditionals_of(near.data(path)).definitions
        if defined == name
    ]
    for language, words in ((Language.OPENCL, {"kernel", "__kernel"}), (Language.CUDA, {"__global__"})):
        for meaning, name, path in meanings:
            # A header that it includes chooses for itself, unless it only knows OpenCL.
            is_included = path == unit.path or path in unit.includes.headers
            if meaning & words and not (is_included and any("__global__" in each for each, *_ in meanings)):
                step = f"it is {language.name}, since {near.shown(path)} defines `{name}` to start a kernel"
                return amended(unit, step, language=language)
    return unit
