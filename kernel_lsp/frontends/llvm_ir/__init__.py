"""LLVM IR: a lazy reader of the text, and llvmlite for what needs LLVM itself."""
