"""Reads a host program, in C or C++, for its strings, its constants and the calls between its functions.

Nothing is run, and no header is needed. An expression has a *value* if literals and constants alone decide it. What
only a run can tell is an `Unknown`, which leaves a *hole* in the string that it is printed into.
"""
