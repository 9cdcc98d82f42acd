"""Tells which of Proteus's lambda interfaces a file is built against."""

import os

from kernel_lsp.compilation.unit import Unit
from kernel_lsp.project.proteus import LambdaApi

_HEADERS = [os.path.join("proteus", name) for name in ("JitInterface.h", "JitInterface.hpp")]
_STAND_IN_MARK = b"__KLSP_"


def api_of(unit: Unit) -> LambdaApi:
    """By the real header, whether or not the file includes it; without one, by `proteus.version`."""
    if unit.language.is_llvm:
        is_wrapped = unit.module is not None and "LambdaFunctorWrapper" in unit.module.text
        return LambdaApi.WRAPPED if is_wrapped else unit.settings.proteus_version.api
    included = [path for path in (unit.ast.includes if unit.ast else ()) if path.endswith(tuple(_HEADERS))]
    within_reach = (os.path.join(folder, name) for folder in unit.invocation().search_path for name in _HEADERS)
    for path in included or within_reach:
        # A header that only forwards to the other says nothing.
        if unit.files.note(path) and b"register_lambda" in (text := unit.files.text(path).data):
            return unit.settings.proteus_version.api if _STAND_IN_MARK in text else LambdaApi.of_header(text)
    return unit.settings.proteus_version.api
