"""C-like text, read without a compiler.

A compile is slow and needs the headers, while edits are frequent and files often broken. `lexer.py` tells code from
comments and literals, and defines the terms.
"""
