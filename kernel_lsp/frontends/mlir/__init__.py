"""MLIR as text and as bytecode: the LLVM dialect's debug info and loop annotations, and where they are used.

Each LLVM release stores these attributes in its own *layout*, and refuses the others. The *schema* has the fields of
all releases. The *container* is the sections of a bytecode file, and an *entry* one attribute in it, either *native*
(binary) or as text. A large file is read into a *column store*, with a table for each kind of attribute. An *irregular*
file does not suit that, and is read entry by entry.
"""
