// The runtime API from a file that is neither CUDA nor HIP, in a spelling that is both C and C++.
#ifdef USE_HIP
#include <hip/hip_complex.h>
#include <hip/hip_fp16.h>
#include <hip/hip_runtime.h>
#define GPU(name) hip##name
#else
#include <cuComplex.h>
#include <cuda.h>
#include <cuda_fp16.h>
#include <cuda_runtime.h>
#define GPU(name) cuda##name
#endif

[[clang::annotate("jit", 1)]] __host__ __device__ float first(float scale, float4 cell) { return scale * cell.x; }

GPU(Error_t) upload(void **to, const float2 *from, size_t size) {
  GPU(Malloc)(to, size);
  return GPU(Memcpy)(*to, from, size, GPU(MemcpyHostToDevice));
}
