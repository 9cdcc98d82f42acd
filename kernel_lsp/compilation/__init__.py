"""One file in one configuration, on its way to IR.

Verdicts come from IR, and real files often do not compile: a header is missing, a line is half typed, a template has no
instance. This package gets IR for as much of the file as it can, quickly, and says what was left out.

Terms:
- A *translation* is a file with its flags, before the compilers (`translation`). A *unit* adds its IR, and is all that
  an area sees (`unit`). A *side* is the host or the device.
- The *inputs* are the files that were read or looked for (`files`, `includes`). They decide when a result is stale.
- A *preamble* is the directives that a file starts with, which are precompiled (`compiler`, `preamble_store`).
- *Reduction* goes on without a missing library (`reduction`, `needed_code`, `exactness`). *Error recovery* cuts out
  what else does not compile (`error_recovery`).
- A *trial instance* is one that we ask for, of a template that nothing instantiates (`instances`).
"""
