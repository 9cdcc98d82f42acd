- id: kernel-lsp
  name: kernel-lsp
  description: Checks annotated compute kernels.
  language: python
  entry: kernel-lsp check --force-exclude
  # pre-commit's own file types know neither .cl nor .hip.
  files: (?i)\.(c|cc|cpp|cxx|h|hh|hpp|hxx|inc|cu|cuh|hip|hiph|cl|clcpp|opencl|ll|llir|bc|spvasm|spv|mlir|mlirbc|py)$
  # It runs files in parallel itself, and shows a header's finding once.
  require_serial: true
