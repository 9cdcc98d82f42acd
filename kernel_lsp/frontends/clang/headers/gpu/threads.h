// Thread indices, barriers and fences. They lower to the intrinsics that the real headers reach.
#pragma once

#ifdef __HIP__
#define __KLSP_threadIdx(axis) __builtin_amdgcn_workitem_id_##axis()
#define __KLSP_blockIdx(axis) __builtin_amdgcn_workgroup_id_##axis()
#define __KLSP_blockDim(axis) __builtin_amdgcn_workgroup_size_##axis()
#define __KLSP_gridDim(axis) __builtin_amdgcn_grid_size_##axis() / __KLSP_blockDim(axis)
#define __KLSP_INDEX_TYPE(name) __hip_builtin_##name##_t
#else
#define __KLSP_threadIdx(axis) __nvvm_read_ptx_sreg_tid_##axis()
#define __KLSP_blockIdx(axis) __nvvm_read_ptx_sreg_ctaid_##axis()
#define __KLSP_blockDim(axis) __nvvm_read_ptx_sreg_ntid_##axis()
#define __KLSP_gridDim(axis) __nvvm_read_ptx_sreg_nctaid_##axis()
#define __KLSP_INDEX_TYPE(name) __cuda_builtin_##name##_t
#endif

#define __KLSP_AXIS(name, axis)                                                                                        \
  __KLSP_DEVICE unsigned __read_##axis() { return __KLSP_##name(axis); }                                               \
  __declspec(property(get = __read_##axis)) unsigned axis;
#define __KLSP_INDEX(name)                                                                                             \
  struct __KLSP_INDEX_TYPE(name) {                                                                                     \
    __KLSP_AXIS(name, x) __KLSP_AXIS(name, y) __KLSP_AXIS(name, z)                                                     \
    __device__ __forceinline__ operator dim3() const { return dim3(x, y, z); }                                         \
    __device__ __forceinline__ operator uint3() const { return uint3{x, y, z}; }                                       \
  };                                                                                                                   \
  extern const __device__ __attribute__((weak)) __KLSP_INDEX_TYPE(name) name;
__KLSP_INDEX(threadIdx) __KLSP_INDEX(blockIdx) __KLSP_INDEX(blockDim) __KLSP_INDEX(gridDim)

constexpr int warpSize = __KLSP_WARP_SIZE;

#ifdef __HIP__
__KLSP_DEVICE __attribute__((convergent)) void __syncthreads() {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}
extern "C" __device__ int __ockl_wgred_add_i32(int), __ockl_wgred_and_i32(int), __ockl_wgred_or_i32(int);
__KLSP_DEVICE int __syncthreads_count(int vote) { return __ockl_wgred_add_i32(vote != 0); }
__KLSP_DEVICE int __syncthreads_and(int vote) { return __ockl_wgred_and_i32(vote != 0); }
__KLSP_DEVICE int __syncthreads_or(int vote) { return __ockl_wgred_or_i32(vote != 0); }
__KLSP_DEVICE void __syncwarp(unsigned long long = ~0ull) { __builtin_amdgcn_wave_barrier(); }
__KLSP_DEVICE void __threadfence_block() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "workgroup"); }
__KLSP_DEVICE void __threadfence() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, "agent"); }
__KLSP_DEVICE void __threadfence_system() { __builtin_amdgcn_fence(__ATOMIC_SEQ_CST, ""); }
#else
// `__syncthreads` is built into clang.
__KLSP_DEVICE int __syncthreads_count(int vote) { return __nvvm_bar0_popc(vote); }
__KLSP_DEVICE int __syncthreads_and(int vote) { return __nvvm_bar0_and(vote); }
__KLSP_DEVICE int __syncthreads_or(int vote) { return __nvvm_bar0_or(vote); }
__KLSP_DEVICE void __syncwarp(unsigned lanes = ~0u) { __nvvm_bar_warp_sync(lanes); }
__KLSP_DEVICE void __barrier_sync(unsigned barrier) { __nvvm_barrier_sync(barrier); }
__KLSP_DEVICE void __barrier_sync_count(unsigned barrier, unsigned count) { __nvvm_barrier_sync_cnt(barrier, count); }
__KLSP_DEVICE void __threadfence_block() { __nvvm_membar_cta(); }
__KLSP_DEVICE void __threadfence() { __nvvm_membar_gl(); }
__KLSP_DEVICE void __threadfence_system() { __nvvm_membar_sys(); }
#endif

// Clusters, by the SDK's names for what nvcc provides: clang's own built-ins would need a GPU that has them.
extern "C" {
__device__ void __nv_cluster_barrier_arrive_impl(), __nv_cluster_barrier_wait_impl();
__device__ unsigned __nv_clusterRelativeBlockRank_impl(), __nv_clusterSizeInBlocks_impl();
__device__ void __nv_clusterRelativeBlockIdx_impl(dim3 *), __nv_clusterIdx_impl(dim3 *);
}
#define __KLSP_CLUSTER_INDEX(name)                                                                                     \
  __KLSP_DEVICE dim3 __##name() {                                                                                      \
    dim3 index;                                                                                                        \
    __nv_##name##_impl(&index);                                                                                        \
    return index;                                                                                                      \
  }
__KLSP_CLUSTER_INDEX(clusterRelativeBlockIdx) __KLSP_CLUSTER_INDEX(clusterIdx)
__KLSP_DEVICE void __cluster_barrier_arrive() { __nv_cluster_barrier_arrive_impl(); }
__KLSP_DEVICE void __cluster_barrier_arrive_relaxed() { __nv_cluster_barrier_arrive_impl(); }
__KLSP_DEVICE void __cluster_barrier_wait() { __nv_cluster_barrier_wait_impl(); }
__KLSP_DEVICE unsigned __clusterRelativeBlockRank() { return __nv_clusterRelativeBlockRank_impl(); }
__KLSP_DEVICE unsigned __clusterSizeInBlocks() { return __nv_clusterSizeInBlocks_impl(); }
__device__ dim3 __clusterDim(), __clusterGridDimInClusters();
__device__ unsigned __clusterDimIsSpecified(), __cluster_query_shared_rank(const void *);
__device__ void *__cluster_map_shared_rank(const void *, unsigned rank), __threadfence_cluster();
