"""Launches kernels on a real OpenCL runtime: `python runtime.py LIBRARY SOURCE LAUNCHES-AS-JSON`.

Every kernel has the parameters of `kernels.PARAMETERS`. A line on standard error comes before each launch, so that
what a debugger or a simulator prints can be told apart.
"""

import ctypes
import json
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_uint64, c_void_p
from pathlib import Path

MARKER = "@launch"
_ALL_DEVICES, _COPY_HOST_POINTER = 0xFFFFFFFF, 1 << 5
_WORDS = 1024


def _checked(status, call):
    if status:
        sys.exit(f"{call} failed with status {status}")


class Runtime:
    def __init__(self, library, source):
        self.api = ctypes.CDLL(library)
        platform, device = c_void_p(), c_void_p()
        self.call("clGetPlatformIDs", 1, byref(platform), None)
        self.call("clGetDeviceIDs", platform, c_uint64(_ALL_DEVICES), 1, byref(device), None)
        self.context = self.create("clCreateContext", None, 1, byref(device), None, None)
        self.queue = self.create("clCreateCommandQueue", self.context, device, c_uint64(0))
        self.program = self.create("clCreateProgramWithSource", self.context, 1, byref(c_char_p(source)), None)
        self.call("clBuildProgram", self.program, 0, None, b"", None, None)

    def call(self, name, *arguments):
        _checked(getattr(self.api, name)(*arguments), name)

    def create(self, name, *arguments):
        function, status = getattr(self.api, name), c_int()
        function.restype = c_void_p
        made = c_void_p(function(*arguments, byref(status)))
        _checked(status.value, name)
        return made

    def buffer(self, words):
        contents = (c_int * _WORDS)(*words)
        size = c_size_t(ctypes.sizeof(contents))
        return self.create("clCreateBuffer", self.context, c_uint64(_COPY_HOST_POINTER), size, contents)

    def launch(self, name, size, n, m):
        kernel = self.create("clCreateKernel", self.program, name.encode())
        buffers = [self.buffer((index * step + n) % 5 for index in range(_WORDS)) for step in (7, 3)]
        for index, value in enumerate([*buffers, None, c_int(n), c_int(m)]):
            length = 4 * _WORDS if value is None else ctypes.sizeof(value)
            self.call("clSetKernelArg", kernel, index, c_size_t(length), None if value is None else byref(value))
        local, whole = (c_size_t * 3)(*size), (c_size_t * 3)(2 * size[0], *size[1:])
        self.call("clEnqueueNDRangeKernel", self.queue, kernel, 3, None, whole, local, 0, None, None)
        self.call("clFinish", self.queue)


def main(library, source, launches):
    runtime = Runtime(library, Path(source).read_bytes())
    for number, launch in enumerate(json.loads(Path(launches).read_text())):
        print(MARKER, number, file=sys.stderr, flush=True)
        runtime.launch(*launch)
    print(MARKER, "end", file=sys.stderr, flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
