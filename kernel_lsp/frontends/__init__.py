"""Readers: bytes in, a model with spans out."""
