"""Data-flow and control-flow analyses of LLVM IR, shared by the areas.

The IR decides what a kernel does, whatever macros, templates and calls spell it. These modules know LLVM, and nothing
of OpenCL, CUDA or the user's source; an area tells them what a built-in returns.

Terms:
- A *flattened* function has its calls inlined and its variables promoted to SSA values (`flatten`).
- A value is *uniform* if all threads of a group compute the same, and *varying* if not (`uniformity`).
- An *affine expression* says how a value varies (`affine`), and a *transfer function* computes an instruction's from
  those of its operands (`transfer`).
- A branch on a varying value is *divergent*. Its *sync dependence* is the blocks that run for only some threads, and
  the joins where they meet again (`sync_dependence`).
"""
