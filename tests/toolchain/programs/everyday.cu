// What ordinary programs use, in a spelling that is both CUDA and HIP.
#include <algorithm>
#include <cassert>
#include <cmath>
#include <complex>
#include <cstdlib>
#include <new>

#ifdef __HIP__
#include <hip/hip_runtime.h>

#include <hip/hip_bf16.h>
#include <hip/hip_complex.h>
#include <hip/hip_cooperative_groups.h>
#include <hip/hip_fp16.h>
#define GPU(name) hip##name
#else
#include <cooperative_groups.h>
#include <cuComplex.h>
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#include <device_launch_parameters.h>
#define GPU(name) cuda##name
#endif

__constant__ float weights[4];
__device__ unsigned counter;

template <class T> __host__ __device__ T standard_maths(T x) {
  int power;
  return std::sqrt(x) + sqrt(x) + std::pow(x, 2) + pow(x, x) + std::abs(x) + std::exp(2) + std::frexp(x, &power) +
         std::isnan(x) + std::min(x, x) + std::fma(x, x, x) + fmax(x, 0.5) + std::abs(3L) + T(M_PI);
}

__global__ void __launch_bounds__(128, 2) maths(float *out, double x, std::complex<double> z) {
  using namespace std;
  out[0] = standard_maths(out[0]) + standard_maths(x) + rsqrtf(out[1]) + __expf(1) + __fadd_rn(1, 2) + min(1, 2);
  out[1] = max(threadIdx.x, 2u) + abs(z * z + exp(z)) + __float2int_rn(weights[0]) + __popc(3) + __ldg(out);
  sincosf(1, out, out + 1);
}

__global__ void cooperation(float4 *cells, double *sum, __half *small) {
  extern __shared__ float staged[];
  auto block = cooperative_groups::this_thread_block();
  auto tile = cooperative_groups::tiled_partition<16>(block);
  staged[block.thread_rank()] = tile.shfl_down(cells[blockIdx.x].w, 1);
  block.sync();
  cells[0] = make_float4(__shfl_xor_sync(~0ul, staged[0], warpSize / 2), 0, 0, 0);
  atomicAdd(sum, 1);
  atomicCAS(&counter, 0, atomicInc(&counter, gridDim.x));
#ifndef __HIP__
  __nv_atomic_or(&counter, __nv_atomic_load_n(&counter, __NV_ATOMIC_RELAXED), __NV_ATOMIC_RELAXED);
  __nv_atomic_fetch_add(sum, 1.0, __NV_ATOMIC_RELAXED, __NV_THREAD_SCOPE_DEVICE);
#endif
  __threadfence();
  small[0] = __hadd(small[0] * small[1], __float2half(2)) + __half(__bfloat162float(__float2bfloat16(1)));
}

__global__ void c_library(int n) {
  assert(n > 0);
  int *numbers = new (malloc(4)) int(n), *more = new int[n];
  memcpy(more, numbers, sizeof(int));
  printf("%d\n", *more);
  delete[] more;
  free(numbers);
}

float run(const float *from) {
  float *out, milliseconds;
  GPU(Stream_t) stream;
  GPU(Event_t) start;
  GPU(StreamCreate)(&stream);
  GPU(EventCreate)(&start);
  if (GPU(Error_t) error = GPU(Malloc)(&out, 64))
    puts(GPU(GetErrorString)(error));
  GPU(Memcpy)(out, from, 64, GPU(MemcpyHostToDevice));
  GPU(MemcpyToSymbol)(weights, from, sizeof weights);
  maths<<<dim3(2, 2), 128, 0, stream>>>(out, standard_maths(1.0), {});
  GPU(EventElapsedTime)(&milliseconds, start, start);
  return milliseconds;
}
