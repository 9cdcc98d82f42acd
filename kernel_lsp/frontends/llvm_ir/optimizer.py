"""LLVM's `-O3` and its code generators, for the target that a module names."""

import re
from typing import Any

from kernel_lsp.frontends.llvm_ir import native

_PROCESSOR = re.compile(r'"target-cpu"="([^"]*)"')
_FEATURES = re.compile(r'"target-features"="([^"]*)"')
_EMISSION_KIND = re.compile(r"(?<=emissionKind: )\w+")

# A real build takes these from the vendor's library. A GPU's code generator aborts on most, so they stay calls.
_LIBRARY_MATHS = re.compile(
    r"@llvm\.(a?(?:sin|cos|tan)h?|atan2|sincos|exp(?:2|10)?|log(?:2|10)?|powi?|modf|ldexp|frexp|ll?r(?:ound|int))\."
)


def processor_of(text: str) -> str:
    found = _PROCESSOR.search(text)
    return found[1] if found else ""


def optimized(text: str) -> str:
    """With LLVM's default tuning, as in Proteus: loops are unrolled and vectorized, and straight code is not."""
    llvm = native.binding()
    module = native.parse(text)
    native.verify(module)
    tuning = llvm.create_pipeline_tuning_options(speed_level=3)
    tuning.loop_unrolling = tuning.loop_vectorization = tuning.loop_interleaving = True
    tuning.slp_vectorization = False
    builder = llvm.create_pass_builder(_machine_for(module, text), tuning)
    builder.getModulePassManager().run(module, builder)
    return str(module)


def assembly(text: str, triple: str) -> str:
    if triple.startswith(("nvptx", "amdgcn")):
        text = _LIBRARY_MATHS.sub(r"@device_library_\1_", text)
    module = native.parse(_EMISSION_KIND.sub("NoDebug", text))
    return str(_machine_for(module, text).emit_assembly(module))


def _machine_for(module: Any, text: str) -> Any:
    if not module.triple and not processor_of(text).startswith(("sm_", "gfx")):
        module.triple = native.binding().get_default_triple()
    # PTX takes its version from the machine, and not from each function.
    features = _FEATURES.search(text) if module.triple.startswith("nvptx") else None
    return native.machine_for(module, processor_of(text), features[1] if features else "")
