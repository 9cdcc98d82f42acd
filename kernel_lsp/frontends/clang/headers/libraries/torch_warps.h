// PyTorch's names for votes and shuffles.
#pragma once
#pragma clang system_header

#include "torch.h"

__KLSP_DEVICE auto ACTIVE_MASK() { return __activemask(); }
__KLSP_DEVICE void WARP_SYNC(unsigned lanes = ~0u) { __syncwarp(lanes); }
__KLSP_DEVICE auto WARP_BALLOT(int vote, unsigned lanes = ~0u) { return __ballot_sync(lanes, vote); }

#define __KLSP_TORCH_SHUFFLE(NAME, name)                                                                               \
  template <class T> __KLSP_DEVICE T NAME(T value, int lane, int width = C10_WARP_SIZE, unsigned lanes = ~0u) {        \
    return name(lanes, at::opmath_type<T>(value), lane, width);                                                        \
  }
__KLSP_TORCH_SHUFFLE(WARP_SHFL, __shfl_sync) __KLSP_TORCH_SHUFFLE(WARP_SHFL_XOR, __shfl_xor_sync)
__KLSP_TORCH_SHUFFLE(WARP_SHFL_UP, __shfl_up_sync) __KLSP_TORCH_SHUFFLE(WARP_SHFL_DOWN, __shfl_down_sync)
template <class T> __KLSP_DEVICE T doLdg(const T *from) { return *from; }
