"""The pipelines that prepare a module for analysis."""

import re
from collections.abc import Collection, Iterable

from kernel_lsp.frontends.llvm_ir import native

# Blanked and not removed, since the word may stand in a string whose length is declared.
_AGAINST_PASSES = {word: re.compile(rf"{word}(?<=\s{word})(?=[\s}}])") for word in ("noinline", "optnone")}
_PROCESSOR = re.compile(r'"(?:target-cpu|target-features|tune-cpu)"="[^"]*"')
_NESTED_FIELD = re.compile(r"= insertvalue .*, \d+, \d+")


def inline_and_promote(text: str, inlined: Collection[str], kept: Collection[str]) -> str:
    """SSA form with constants propagated and loops closed. Branches stay as they were written.

    The inliner takes functions in the order of the text, and drops each that is then unused. So its time is linear if
    callers come first, and none is in a comdat.
    """
    text = re.sub(r"\r(?!\n)", "\n", text)
    for word, pattern in _AGAINST_PASSES.items():
        text = pattern.sub(" " * len(word), text)
    module = native.parse_for_passes(text)
    for name in inlined:
        function = module.get_function(name)
        function.add_function_attribute("alwaysinline")
        function.linkage = "internal"
    for name in kept:
        module.get_function(name).linkage = "external"
    # A callee's variables are promoted once, before it is copied. Constants that SCCP finds let SROA split more arrays.
    native.apply_passes(module, ("sroa", "always_inliner", "sroa", "sccp", "sroa", "sccp", "lcssa"))
    text = str(module)
    if not _NESTED_FIELD.search(text):
        return text
    # Only the combiner sees through a struct in a struct that a callee returned. It rewrites much else, so it is not
    # run without need.
    native.apply_passes(module, ("instruction_combine", "sccp", "lcssa"))
    return str(module)


def optimize_for_host(text: str, levels: Iterable[int]) -> str:
    """The default pipeline of each level in turn, without unrolling or vectorizing; then loops in their simple form.

    The module is first retargeted to this machine, as a driver for CPUs does.
    """
    llvm = native.binding()
    module = native.parse_for_passes(_PROCESSOR.sub('"kernel-lsp"', text))
    module.triple = llvm.get_default_triple()
    machine = native.machine_for(module)
    for level in levels:
        tuning = llvm.create_pipeline_tuning_options(speed_level=level)
        tuning.loop_unrolling = tuning.loop_vectorization = tuning.slp_vectorization = False
        builder = llvm.create_pass_builder(machine, tuning)
        builder.getModulePassManager().run(module, builder)
    native.apply_passes(module, ("simplify_cfg", "loop_simplify"), machine)
    return str(module)
