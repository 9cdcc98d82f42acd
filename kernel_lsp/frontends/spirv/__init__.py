"""SPIR-V, as assembly or as a binary of either byte order."""
