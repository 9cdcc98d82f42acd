"""C-like text, read without a compiler."""
