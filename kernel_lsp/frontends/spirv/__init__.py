"""SPIR-V, as assembly or as a binary of either byte order.

Both forms are read into one model with positions, so that no SPIR-V tool need be installed. The *grammar* gives each
instruction's operands, and a *vocabulary* the names and numbers of one kind of operand.
"""
