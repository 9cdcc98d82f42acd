"""What tells an OpenCL host from other C and C++, before anything is parsed."""

CREATORS = ("clCreateKernel", "cl::Kernel", "::make_kernel")


def creates_kernels(data: bytes) -> bool:
    return any(word.encode() in data for word in CREATORS)
