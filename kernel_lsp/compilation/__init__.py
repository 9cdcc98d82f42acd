"""One file on its way to IR."""
