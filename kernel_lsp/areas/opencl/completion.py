"""Completion: what libclang finds in scope, the built-ins, and the components of vectors."""

import re
from collections.abc import Callable, Iterator

from kernel_lsp.areas.builtin.catalogue import builtins
from kernel_lsp.areas.opencl.declarations import plain_type, symbol_kind
from kernel_lsp.areas.opencl.text import code_before, is_in_code
from kernel_lsp.compilation.unit import Unit
from kernel_lsp.frontends.clang.lookup import candidates, vector_width_before
from kernel_lsp.frontends.clang.opencl_arguments import version_of
from kernel_lsp.model.features import Completion, SymbolKind
from kernel_lsp.model.span import Position
from kernel_lsp.model.text import SourceText, encode

_PREFIX = re.compile(r"(\.|->|::)?\s*(\w*)\Z")
_LONGEST_PREFIX = 200
# libclang leaves these out.
_KEYWORDS = (
    *("kernel", "global", "local", "constant", "private", "read_only", "write_only", "read_write", "half", "bool"),
    *("event_t", "sampler_t", "image1d_t", "image1d_array_t", "image1d_buffer_t", "image2d_t", "image2d_array_t"),
    *("image3d_t", "true", "false", "vec_step", "reqd_work_group_size", "work_group_size_hint", "vec_type_hint"),
    *("__kernel", "__global", "__local", "__constant", "__private", "__read_only", "__write_only", "__attribute__"),
)


def complete(unit: Unit, at: Position) -> Iterator[Completion]:
    code = code_before(unit, at)[-_LONGEST_PREFIX:]
    typed = _PREFIX.search(code)
    if typed is None or unit.ast is None or not is_in_code(unit, at) or typed[2][:1].isdigit():
        return
    operator, prefix = typed.groups()
    if operator and re.search(r"(?<![\w.])\d+\Z" if operator == "." else r"\A\Z", code[: typed.start()]):
        return
    start, wanted = at._replace(column=at.column - len(prefix)), _matcher(prefix)
    found = {
        label: Completion(label, symbol_kind(kind) or SymbolKind.KEYWORD, plain_type(detail))
        for label, kind, detail in candidates(unit.ast, unit.source, start, unit.texts, wanted)
    }
    if operator == "." and not found:
        yield from _components(unit, start, at)
    elif not operator:
        for completion in _of_the_language(version_of(unit.snapshot)):
            if wanted(completion.label):
                found.setdefault(completion.label, completion)
    yield from sorted(found.values(), key=lambda each: (not each.label.startswith(prefix), _rank(each, prefix)))


def _rank(completion: Completion, prefix: str) -> int:
    """Once a word is begun, the language's keywords go before its functions and macros."""
    is_variable = completion.kind in (SymbolKind.VARIABLE, SymbolKind.FIELD)
    return 0 if not prefix or is_variable else 1 if completion.label in _KEYWORDS else 2


def _matcher(prefix: str) -> Callable[[str], bool]:
    """Whatever an editor's own filter may still want, as the word grows."""

    def is_wanted(label: str) -> bool:
        if label.startswith("__KLSP") or (label.startswith("_") and not prefix.startswith("_")):
            return False
        letters = iter(label.casefold())
        return all(letter in letters for letter in prefix.casefold())

    return is_wanted


def _of_the_language(version: str) -> Iterator[Completion]:
    yield from (Completion(word, SymbolKind.KEYWORD) for word in _KEYWORDS)
    for name, builtin in builtins().items():
        if builtin.since <= version:
            detail = builtin.signatures[0].spelled(name)
            yield Completion(name, SymbolKind.FUNCTION, detail, documentation=builtin.summary)


def _components(unit: Unit, start: Position, end: Position) -> Iterator[Completion]:
    """clang completes none, so the file is parsed with one filled in, to learn the vector's width."""
    source = unit.source
    before, after = source.text[: source.offset(start)], source.text[source.offset(end) :]
    rest = re.sub(r"\A\w*", "", after)
    is_last = not rest.partition("\n")[0].strip()
    closers = ")" * (before.count("(") - before.count(")")) + ";" if is_last else ""
    probe = SourceText(unit.path, encode(f"{before}s0{closers}{rest}"))
    ast = unit.parse({**unit.texts, unit.path: probe.data})
    width = vector_width_before(ast, probe, start) if ast else 0
    names = [*"xyzw"[:width], *("xy", "xyz", "xyzw")[: max(width - 1, 0)]] if width <= 4 else []
    names += [f"s{index:x}" for index in range(width)] + (["lo", "hi", "even", "odd"] if width else [])
    yield from (Completion(name, SymbolKind.FIELD) for name in names)
