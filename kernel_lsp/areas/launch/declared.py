"""The signatures of kernels from their text, with only what no build option can change."""

import re
from collections.abc import Iterator, Sequence
from itertools import zip_longest

from kernel_lsp.areas.launch.facts import Kernel, Parameter
from kernel_lsp.frontends.c.conditions import conditionals_of
from kernel_lsp.frontends.c.lexer import DIRECTIVE, KERNEL, closing, code_of, words_of
from kernel_lsp.frontends.host import host_types
from kernel_lsp.frontends.host.declarations import macros_in
from kernel_lsp.frontends.host.host_types import Kind
from kernel_lsp.model.mapped_text import BLANK_PREFIX
from kernel_lsp.model.text import SourceText, decode, encode

_SPACES = {"global": Kind.GLOBAL, "constant": Kind.GLOBAL, "local": Kind.LOCAL}
_QUALIFIERS = frozenset(
    {"const", "volatile", "restrict", "private", "read_only", "write_only", "read_write", "struct", "union", "enum"}
)
_BOUNDS = rb"(?:__launch_bounds__\s*\([^{};]{0,200}?\)\s*)?"
_CUDA_KERNEL = re.compile(rb"\b__global__\s+%b(?:(?:static|inline)\s+)?void\s+%b(\w+)\s*\(" % (_BOUNDS, _BOUNDS))
_CUDA_QUALIFIER = re.compile(r"\b(?:const|volatile|struct|__restrict(?:__)?|__grid_constant__)\b")
_OF_CUDA = re.compile(
    r"(?P<type>(?:(?:unsigned|signed|long|short) )*[\w:]+(?: ?<[\w: ]+>)?)(?: |(?P<stars> ?\*[* ]*))"
    r"(?P<name>\w+) ?(?P<extent>(?:\[\w*\])*)"
)
_KEYWORD = re.compile(rb"\b(?:__kernel\b|__global__\b|kernel\s+(?:#|__attribute__|(?:[A-Z_]+\s+)*void\b))")
_PASTED = re.compile(r"\w+(?:[\s\\]*##[\s\\]*\w+)+")
_TOKEN = re.compile(r"\w+|\[[^\]]*\]|\S")
_REQUIRED_SIZE = re.compile(rb"reqd_work_group_size\s*\(\s*(\d{1,6})\s*,\s*(\d{1,6})\s*,\s*(\d{1,6})\s*\)")
_CHOICE = re.compile(r"#\s*if[^\r\n]*+([^#]*)(?:#\s*else\b([^#]*))?#\s*endif\b")
_MOST_DIRECTIVES = 15
_BODY = re.compile(rb"[^;{}]*\{")


def kernels_in(source: SourceText, text: bytes, *, is_cuda: bool = False) -> Iterator[Kernel]:
    """`text` is the device code of the file, with each byte in its place."""
    code = code_of(text)
    macros = {name for name, macro in macros_in(text) if macro.parameters is None}
    macros |= {each for each in words_of(code) if BLANK_PREFIX in each}
    definitions = [each.span() for each in DIRECTIVE.finditer(code) if each[1] == b"define"]
    for head in (_CUDA_KERNEL if is_cuda else KERNEL).finditer(code):
        end = closing(code, head.end())
        if end is None or not _BODY.match(code, end) or any(a <= head.start() < b for a, b in definitions):
            continue
        attributes = code[max(code.rfind(mark, 0, head.start()) for mark in (b";", b"}")) + 1 : head.end()]
        required = _REQUIRED_SIZE.search(attributes) if b"#" not in attributes else None
        size = tuple(map(int, required.groups())) if required else None
        bare = Kernel(decode(head[1]), source.span_of_bytes(*head.span(1)), None, required_size=size)
        lists = [] if b"#" in head[0] else _variants(decode(code[head.end() : end]))
        variants = [bare._replace(parameters=_parameters(each, macros, is_cuda=is_cuda)) for each in lists]
        yield common(variants or [bare])._replace(has_copies=False)


def common(kernels: Sequence[Kernel]) -> Kernel:
    """What holds for whichever of them is meant. It has the name and the place of the one with most parameters."""
    longest = max(kernels, key=lambda each: len(each.parameters or ()))
    if all(each == longest for each in kernels):
        return longest
    columns = zip_longest(*(each.parameters or () for each in kernels))
    parameters = tuple(_common_parameter(list(dict.fromkeys(filter(None, each)))) for each in columns)
    return longest._replace(
        parameters=None if any(each.parameters is None for each in kernels) else parameters,
        required_size=longest.required_size if len({each.required_size for each in kernels}) == 1 else None,
        most_threads=longest.most_threads if len({each.most_threads for each in kernels}) == 1 else None,
        static_bytes=min(each.static_bytes for each in kernels),
        has_copies=True,
        optional=len(parameters) - min(each.fewest for each in kernels),
    )


def _common_parameter(parameters: list[Parameter]) -> Parameter:
    name = "/".join(dict.fromkeys(each.name for each in parameters))
    is_alike = len({each[1:] for each in parameters}) == 1
    return parameters[0]._replace(name=name) if is_alike else Parameter(name, Kind.OTHER)


def _variants(listed: str) -> list[str]:
    """The text with each choice of its conditionals' arms. A directive that is left makes it unreadable."""
    if listed.count("#") > _MOST_DIRECTIVES or not (found := _CHOICE.search(listed)):
        return [listed]
    arms = (listed[: found.start()] + (arm or "") + listed[found.end() :] for arm in found.groups())
    return [variant for each in arms for variant in _variants(each)]


def _parameters(listed: str, macros: set[str], *, is_cuda: bool) -> tuple[Parameter, ...] | None:
    read = _cuda_parameter if is_cuda else _opencl_parameter
    found = [read(each, macros) for each in listed.split(",")] if listed.strip() not in ("", "void") else []
    return tuple(filter(None, found)) if all(found) else None


def _opencl_parameter(text: str, macros: set[str]) -> Parameter | None:
    """None unless it is a type and a name: anything else may hide more parameters, or none."""
    tokens = [each for each in _TOKEN.findall(text) if each.strip("_") not in _QUALIFIERS]
    space = next((_SPACES[each.strip("_")] for each in tokens if each.strip("_") in _SPACES), None)
    words = [each for each in tokens if each.strip("_") not in _SPACES and each[0] not in "*["]
    if words[:1] in (["unsigned"], ["signed"]):
        words = words[1:] if len(words) > 2 else ["int", *words[1:]]
    if words[:2] in (["long", "int"], ["short", "int"]):
        del words[1]
    if len(words) != 2 or not all(each.isidentifier() for each in words) or words[1] in macros:
        return None
    spelling, name = words
    if space or spelling in macros or any(each[0] in "*[" for each in tokens):
        return Parameter(name, space or Kind.OTHER)
    kind, size, is_float = host_types.in_opencl(spelling)
    return Parameter(name, kind or Kind.OTHER, size, is_float)


def _cuda_parameter(text: str, macros: set[str]) -> Parameter | None:
    found = _OF_CUDA.fullmatch(" ".join(_CUDA_QUALIFIER.sub(" ", text).split()))
    if found is None or found["name"] in macros:
        return None
    if found["stars"] or found["extent"]:
        return Parameter(found["name"], Kind.GLOBAL)
    kind, size, is_float = host_types.named("" if found["type"] in macros else found["type"])
    return Parameter(found["name"], kind or Kind.OTHER, size, is_float)


def shows_all_kernels(data: bytes, kernels: Sequence[Kernel]) -> bool:
    """A string that is cut in the middle of a name, or has a blank for it, shows no kernel there."""
    return len(_KEYWORD.findall(code_of(data))) == len(kernels)


def has_word(data: bytes, name: str) -> bool:
    return bool(re.search(rb"\b%b\b" % re.escape(encode(name)), code_of(data)))


def may_paste(data: bytes, name: str) -> bool:
    """`a##f` makes only names with an `f`."""
    for _, body, _ in conditionals_of(data).definitions if b"##" in data else ():
        parameters = {"__VA_ARGS__", *re.findall(r"\w+", body.partition(")")[0] if body[:1] == "(" else "")}
        chains = (re.findall(r"\w+", each) for each in _PASTED.findall(body))
        if any(all(part in parameters or part in name for part in chain) for chain in chains):
            return True
    return False


def may_make(data: bytes, name: str) -> bool:
    """A plain function of that name is no kernel."""
    others = re.sub(
        rb"(?:\A|[;}])\s*(?:(?:static|inline)\s+)*\w+\s+%b\s*\(" % re.escape(encode(name)), b";", code_of(data)
    )
    is_only_called = others != code_of(data) and b"define" not in others
    return may_paste(data, name) or (has_word(data, name) and not is_only_called)
