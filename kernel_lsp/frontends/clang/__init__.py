"""C, C++, CUDA, HIP and OpenCL: libclang for the source, the clang driver for IR."""
