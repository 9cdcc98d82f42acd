"""A language server and linter for annotated compute kernels.

A kernel's compiler often aborts on a mistake, or drops a request in silence. We report that as the user types. A
*snapshot* (a file's bytes, settings and flags) goes in, and a *report* comes out, which the server and the command line
both show.
"""

__version__ = "0.1.0"
