// The parts of the C and C++ libraries that device code may call.
#pragma once

extern "C" __device__ void *malloc(size_t size);
extern "C" __device__ void free(void *memory);

#ifndef __KLSP_ROCM
extern "C" {
__device__ int printf(const char *format, ...);
__device__ long clock();
// What `assert` expands to in glibc and musl, on macOS and on Windows.
__device__ void __assert_fail(const char *, const char *, unsigned, const char *) __attribute__((noreturn));
__device__ void __assert_rtn(const char *, const char *, int, const char *) __attribute__((noreturn));
__device__ void _assert(const char *, const char *, unsigned) __attribute__((noreturn));
}
__KLSP_DEVICE void *memcpy(void *to, const void *from, size_t size) { return __builtin_memcpy(to, from, size); }
__KLSP_DEVICE void *memset(void *to, int byte, size_t size) { return __builtin_memset(to, byte, size); }
#ifdef __HIP__
__KLSP_DEVICE __attribute__((noreturn)) void abort() { __builtin_trap(); }
#endif
#endif

__device__ void *operator new(size_t size);
__device__ void *operator new[](size_t size);
__device__ void operator delete(void *memory) noexcept;
__device__ void operator delete[](void *memory) noexcept;
__device__ void operator delete(void *memory, size_t) noexcept;
__device__ void operator delete[](void *memory, size_t) noexcept;
__device__ inline void *operator new(size_t, void *place) noexcept { return place; }
__device__ inline void *operator new[](size_t, void *place) noexcept { return place; }
__device__ inline void operator delete(void *, void *) noexcept {}
__device__ inline void operator delete[](void *, void *) noexcept {}
