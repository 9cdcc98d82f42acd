// Votes, shuffles and reductions within a warp. Only declared: clang takes every device call to be convergent.
#pragma once

#ifdef __HIP__
typedef unsigned long long __klsp_lanes;
__device__ unsigned __lane_id();
#else
typedef unsigned __klsp_lanes;
#endif

__device__ int __all(int vote), __any(int vote);
__device__ int __all_sync(__klsp_lanes, int vote), __any_sync(__klsp_lanes, int vote), __uni_sync(__klsp_lanes, int);
__device__ __klsp_lanes __ballot(int vote), __ballot_sync(__klsp_lanes, int vote), __activemask();

#define __KLSP_SHUFFLE(T, name, Lane)                                                                                  \
  __device__ T name(T value, Lane, int width = warpSize), name##_sync(__klsp_lanes, T value, Lane, int width = warpSize);
#define __KLSP_SHUFFLES(T)                                                                                             \
  __KLSP_SHUFFLE(T, __shfl, int) __KLSP_SHUFFLE(T, __shfl_xor, int)                                                    \
  __KLSP_SHUFFLE(T, __shfl_up, unsigned) __KLSP_SHUFFLE(T, __shfl_down, unsigned)                                      \
  __device__ __klsp_lanes __match_any_sync(__klsp_lanes, T), __match_all_sync(__klsp_lanes, T, int *all_equal);
__KLSP_SHUFFLES(int) __KLSP_SHUFFLES(long) __KLSP_SHUFFLES(long long) __KLSP_SHUFFLES(float) __KLSP_SHUFFLES(double)
__KLSP_SHUFFLES(unsigned) __KLSP_SHUFFLES(unsigned long) __KLSP_SHUFFLES(unsigned long long)

#define __KLSP_REDUCTION(name) __device__ int name(__klsp_lanes, int); __device__ unsigned name(__klsp_lanes, unsigned);
__KLSP_REDUCTION(__reduce_add_sync) __KLSP_REDUCTION(__reduce_min_sync) __KLSP_REDUCTION(__reduce_max_sync)
__KLSP_REDUCTION(__reduce_and_sync) __KLSP_REDUCTION(__reduce_or_sync) __KLSP_REDUCTION(__reduce_xor_sync)
