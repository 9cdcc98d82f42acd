"""Finds the function that the user named."""

import difflib
import re
from typing import NamedTuple

from kernel_lsp.actions.preview.build import Build
from kernel_lsp.areas.jit.program import is_stub
from kernel_lsp.areas.jit.targets import Target
from kernel_lsp.frontends.clang.arguments import Side
from kernel_lsp.frontends.llvm_ir.demangle import demangle, qualified_name
from kernel_lsp.frontends.llvm_ir.module import Function, Module
from kernel_lsp.model.errors import UserError

_MOST_LISTED = 8
# A closure that no other file can name is mangled as `$_0`.
_LAMBDA_CALL = re.compile(r"_ZZ.*(Ul.*E\d*_|\$_\d+)cl[EI]")


class Subject(NamedTuple):
    side: Side
    module: Module
    function: Function
    target: Target | None
    """None if it is not annotated."""

    @property
    def title(self) -> str:
        return demangle(self.function.name)

    @property
    def is_kernel(self) -> bool:
        return self.module.is_kernel(self.function)

    @property
    def names(self) -> list[str]:
        """The names that select it, the most exact first. `name:LINE` tells overloads and lambdas apart."""
        symbol = self.function.name
        qualified = qualified_name(symbol)
        plain = "lambda" if is_lambda(symbol) else qualified.split("::")[-1]
        location = self.module.location(self.function.signature.metadata)
        with_arguments = self.title[max(self.title.find(f"{qualified}<"), 0) :].partition(">(")[0] + ">"
        return [symbol, self.title, with_arguments, qualified, f"{plain}:{location.line if location else 0}", plain]


def is_lambda(symbol: str) -> bool:
    return bool(_LAMBDA_CALL.match(symbol)) and qualified_name(symbol).endswith("operator()")


def find(build: Build, name: str) -> Subject:
    subjects = [
        Subject(side, module, function, build.targets.get((side, symbol)))
        for side, module in build.modules.items()
        for symbol, function in module.functions.items()
        if function.is_definition and not is_stub(symbol)
    ]
    # Most functions are the C++ library's, so the likely ones are tried first.
    annotated = [each for each in subjects if each.target]
    found = _named(annotated, name)
    if not found:
        subjects = [each for each in subjects if each.target or _is_own(build, each)]
        found = _named(subjects, name)
    if not found:
        raise UserError(_unknown(name, subjects, annotated))
    if len({each.function.name for each in found}) > 1:
        is_distinct = len({each.title for each in found}) == len(found)
        choices = [each.title if is_distinct else each.function.name for each in found]
        raise UserError(f"`{name}` fits {len(found)} functions; name one of {listed(choices)}")
    return found[0]


def _named(subjects: list[Subject], name: str) -> list[Subject]:
    wanted = name.replace(" ", "")
    ranked = [
        (rank, subject)
        for subject in subjects
        for rank, known in enumerate(subject.names)
        if known.replace(" ", "") == wanted
    ]
    best = min((rank for rank, _ in ranked), default=None)
    return [subject for rank, subject in ranked if rank == best]


def _is_own(build: Build, subject: Subject) -> bool:
    location = subject.module.location(subject.function.signature.metadata)
    return build.unit.language.is_llvm or (location is not None and build.unit.is_own(location.path))


def _unknown(name: str, subjects: list[Subject], annotated: list[Subject]) -> str:
    known = {each for subject in subjects for each in (subject.names[3], subject.names[-1])}
    if nearest := difflib.get_close_matches(name[:100], sorted(known), n=3):
        return f"there is no function `{name}`; did you mean {listed(nearest)}?"
    others = listed(list(dict.fromkeys(each.names[3] for each in annotated)))
    reason = "a template, or a `static` or `inline` function, has code only where it is used"
    return f"the file emits no function `{name}`: {reason}" + (f". It annotates {others}" if others else "")


def listed(names: list[str]) -> str:
    more = f" and {len(names) - _MOST_LISTED} more" if len(names) > _MOST_LISTED else ""
    return ", ".join(f"`{name}`" for name in names[:_MOST_LISTED]) + more
