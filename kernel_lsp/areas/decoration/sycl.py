"""SYCL's cache hints exist only in the IR that a SYCL compiler makes, so its sources get a note and no check."""

import os
import re
import shlex
from typing import TYPE_CHECKING

from kernel_lsp.frontends.c.includes import includes_of
from kernel_lsp.frontends.c.lexer import code_of
from kernel_lsp.model.unchecked import Cause
from kernel_lsp.project.languages import is_header

if TYPE_CHECKING:
    from kernel_lsp.compilation.unit import Unit
    from kernel_lsp.frontends.llvm_ir.module import Module

_HEADER = re.compile(r"(?:sycl/sycl|CL/sycl|SYCL/sycl|sycl|sycl/ext/[\w/]+)\.hpp")
_USE = re.compile(rb"\bsycl::\w+")
_PROPERTY = re.compile(r'c"sycl-cache-(?:read-hint|write-hint|read-assertion)\\00"')


def unchecked_source(unit: "Unit") -> Cause | None:
    if b"sycl" not in unit.snapshot.data:
        return None
    code = code_of(unit.source.data)
    headers = (each for each in includes_of(unit.source.data) if _HEADER.fullmatch(each.name))
    found = next(((each.start, each.end) for each in headers if code.startswith(b"#", each.start)), None)
    if found is None and "-fsycl" in unit.snapshot.command.dropped and (use := _USE.search(code)):
        found = use.span()  # SYCL's header may come through another.
    if found is None:
        return None
    is_included = is_header(unit.path)
    name = "FILE.cpp" if is_included else os.path.basename(unit.path)
    name = f"./{name}" if name.startswith(("-", "@")) else name
    flags = "-fsycl -fsycl-device-only -g -O2"
    words = ["icpx", *flags.split(), name, "-o", f"{os.path.splitext(name)[0]}.bc"]
    of = " of a file that includes it" if is_included else ""
    message = f"SYCL's cache hints were not checked, since they exist only in the device IR. Dump the IR{of}"
    return Cause(unit.source.span_of_bytes(*found), f"{message} with `{shlex.join(words)}`, and open or check the dump")


def unlowered_properties(unit: "Unit", module: "Module") -> Cause | None:
    is_annotated = any(name.startswith("llvm.ptr.annotation") for name in module.functions)
    if is_annotated and "!spirv.Decoration" not in module.text and (found := _PROPERTY.search(module.text)):
        message = (
            "this dump was taken before SYCL's cache properties became decorations, so they were not checked. "
            "Dump it again with LLVM's passes on, or check the SPIR-V"
        )
        return Cause(unit.span_in_module(*found.span()), message)
    return None
