"""C, C++, CUDA, HIP and OpenCL: libclang for the source, the clang driver for IR.

To agree with the real compiler, we ask it. A CUDA or HIP file has two *sides*, host and device, and an *invocation* is
the arguments for one. The *preamble* is the directives that a file starts with. *Stand-ins* are our own headers, for an
SDK that is not installed.
"""
