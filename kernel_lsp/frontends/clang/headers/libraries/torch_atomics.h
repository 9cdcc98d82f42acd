// PyTorch's atomic functions, which also take its halves.
#pragma once
#pragma clang system_header

#include "torch.h"

// Only that the access is atomic matters, not the bits that it leaves.
#define __KLSP_TORCH_ATOMIC(name)                                                                                      \
  template <class T> __KLSP_DEVICE T name(T *address, typename __klsp::enable_if<true, T>::type value) {               \
    __atomic_exchange(address, &value, &value, __ATOMIC_RELAXED);                                                      \
    return value;                                                                                                      \
  }
__KLSP_TORCH_ATOMIC(gpuAtomicMul) __KLSP_TORCH_ATOMIC(gpuAtomicMax) __KLSP_TORCH_ATOMIC(gpuAtomicMin)
__KLSP_TORCH_ATOMIC(__klsp_atomic_update)

template <class T> __KLSP_DEVICE T gpuAtomicAdd(T *address, typename __klsp::enable_if<true, T>::type value) {
  if constexpr (std::is_arithmetic<T>::value && sizeof(T) > 1) return __atomic_fetch_add(address, value, __ATOMIC_RELAXED);
  else return __klsp_atomic_update(address, value);
}
template <class T> __KLSP_DEVICE void gpuAtomicAddNoReturn(T *address, typename __klsp::enable_if<true, T>::type value) {
  gpuAtomicAdd(address, value);
}
__KLSP_DEVICE c10::Half atomicAdd(c10::Half *address, c10::Half value) { return gpuAtomicAdd(address, value); }
__KLSP_DEVICE c10::BFloat16 atomicAdd(c10::BFloat16 *address, c10::BFloat16 value) { return gpuAtomicAdd(address, value); }

namespace at::native {
template <class T, class Index> __KLSP_DEVICE void fastAtomicAdd(T *tensor, Index at, Index, T value, bool) {
  gpuAtomicAdd(tensor + at, value);
}
} // namespace at::native
