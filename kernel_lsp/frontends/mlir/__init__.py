"""MLIR as text and as bytecode: the LLVM dialect's debug info and loop annotations, and where they are used."""
