"""Finds values and blocks that a function in text uses and never defines."""

import re
from collections.abc import Iterator

from kernel_lsp.frontends.mlir.model import Function
from kernel_lsp.frontends.mlir.scanner import STRING, SUFFIX
from kernel_lsp.frontends.mlir.wire import Malformed

_NO_CODE = re.compile(rf"{STRING}|//[^\r\n]*")
_NAME = re.compile(rf"[%^]{SUFFIX}")
_RESULTS = re.compile(rf"%{SUFFIX}(?:\s*:\s*\d+)?(?:\s*,\s*%{SUFFIX}(?:\s*:\s*\d+)?){{0,64}}\s*=")
_LABEL = re.compile(rf"\^{SUFFIX}\s*(?:\([^^=]*?\)\s*)?:")


def undefined_names(text: str, function: Function, end: int) -> Iterator[Malformed]:
    # Other dialects define values in ways of their own.
    if not function.operations or not all(each.name.startswith("llvm.") for each in function.operations):
        return
    code = _NO_CODE.sub(lambda found: " " * len(found[0]), text[function.at : end])
    header = code[: code.rfind("{", 0, function.operations[0].at - function.at) + 1]
    defined = set(_NAME.findall(" ".join([header, *_RESULTS.findall(code), *_LABEL.findall(code)])))
    for use in _NAME.finditer(code):
        if use[0] not in defined:
            defined.add(use[0])
            message = f"`{use[0]:.80}` is not defined in this function"
            yield Malformed(message, function.at + use.start(), function.at + use.end())
