"""The pipelines that prepare a module for analysis."""

import re
from collections.abc import Collection, Iterable

from kernel_lsp.frontends.llvm_ir import native

# Blanked and not removed, since the word may stand in a string whose length is declared.
_AGAINST_PASSES = re.compile(r"(?<=\s)(?:noinline|optnone)(?=[\s}])")
# The passes ask the host's code generator about costs, and it aborts on a GPU's name.
_PROCESSOR = re.compile(r'"(?:target-cpu|target-features|tune-cpu)"="[^"]*"')


def inline_and_promote(text: str, inlined: Collection[str], kept: Collection[str]) -> str:
    """SSA form with constants propagated and loops closed. Branches stay as they were written."""
    text = _AGAINST_PASSES.sub(lambda word: " " * len(word[0]), re.sub(r"\r(?!\n)", "\n", text))
    module = native.parse_for_passes(_PROCESSOR.sub('"kernel-lsp"', text))
    for name in inlined:
        module.get_function(name).add_function_attribute("alwaysinline")
    for name in kept:
        module.get_function(name).linkage = "external"
    # Constants that the first round uncovers let the second split more arrays.
    native.apply_passes(module, ("always_inliner", "sroa", "sccp", "sroa", "sccp", "lcssa"))
    return str(module)


def optimize(text: str, levels: Iterable[int]) -> str:
    """The default pipeline of each level in turn, without unrolling or vectorizing; then loops in their simple form."""
    llvm = native.binding()
    module = native.parse_for_passes(text)
    for level in levels:
        tuning = llvm.create_pipeline_tuning_options(speed_level=level)
        tuning.loop_unrolling = tuning.loop_vectorization = tuning.slp_vectorization = False
        builder = llvm.create_pass_builder(native.host_machine(), tuning)
        builder.getModulePassManager().run(module, builder)
    native.apply_passes(module, ("simplify_cfg", "loop_simplify"))
    return str(module)
