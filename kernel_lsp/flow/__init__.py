"""Analyses of LLVM IR that several areas share."""
