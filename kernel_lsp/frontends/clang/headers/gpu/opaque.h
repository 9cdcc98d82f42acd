// What stand-ins call where they do not model a value: the checks, like the optimizer, then assume nothing of it.
#pragma once

#if defined(__HIP__) && !(defined(__GFX10__) || defined(__GFX11__) || defined(__GFX12__))
#define __KLSP_WARP_SIZE 64
#else
#define __KLSP_WARP_SIZE 32
#endif

extern "C" __device__ void __klsp_copy_async(void *to, const void *from, size_t size);

namespace __klsp {
template <class T> __host__ __device__ T &any();
// Threads of a warp meet, and each gets what another has.
__device__ void __exchange(void *value, unsigned lane = 0);
template <class T> __KLSP_DEVICE T exchanged(T value, unsigned lane = 0) {
  __exchange(&value, lane);
  return value;
}
} // namespace __klsp
