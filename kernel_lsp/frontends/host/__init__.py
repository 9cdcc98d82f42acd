"""Reads a host program, in C, C++ or Python, for the strings and constants that it hands to a kernel's compiler.

Nothing is run, and no header is needed. An expression has a *value* if literals and constants alone decide it. What
only a run can tell is an `Unknown`, which leaves a *hole* in the string that it is printed into.
"""
