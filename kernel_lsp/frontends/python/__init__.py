"""Reads a Python file for the kernels that stand in its strings. It is parsed with `ast`, and never imported.

Terms:
- A *program* is a text that the file hands to PyOpenCL, CuPy, PyCUDA or PyTorch to compile (`programs`).
- A *mapped text* is a string's value, with the place in the file of each character (`literals`, `strings`).
- A *handle* is a kernel object, which the file asks a program for by name (`kernel_calls`).
- A *blank* is a part of a formatted string that only a run can fill.
"""
