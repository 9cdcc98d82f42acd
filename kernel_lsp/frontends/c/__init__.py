"""C-like text, read without a compiler.

A compile is slow and needs the headers, while edits are frequent and files often broken. `lexer` tells code from
comments and literals, and defines the terms. `declarations` cuts a file into top-level declarations, and `uses` is the
graph between them. `conditions`, `includes` and `macros` read directives. `scopes` and `names` serve completion.
"""
