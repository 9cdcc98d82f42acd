"""Readers: bytes in, a model with spans out.

They keep formats and native libraries away from the areas: only this package imports libclang and llvmlite. A *span* is
a range in the user's file, which lets a finding point at its cause.
"""
