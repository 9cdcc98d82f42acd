"""LLVM IR: a lazy reader of the text, and llvmlite for what needs LLVM itself.

LLVM's parser keeps no positions and stops at the first error, so we read the text ourselves. An *entity* is a function,
variable, type or metadata node. All are indexed at once, and each is parsed when asked for. Bitcode is turned into text
first.
"""
