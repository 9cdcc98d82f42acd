"""A language server and linter for annotated compute kernels."""

__version__ = "0.1.0"
