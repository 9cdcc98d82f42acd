"""What a specialization gains: the function through LLVM's optimizer, with and without its values."""
