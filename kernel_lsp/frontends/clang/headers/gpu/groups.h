// The basics of cooperative groups: blocks, tiles, coalesced threads and grids.
#pragma once
#pragma clang system_header

#if defined(__CUDA__) || defined(__HIP__)
namespace cooperative_groups {

// An opaque exchange between threads, so that the optimizer assumes nothing of the result.
__device__ void __exchange(void *value, unsigned lane);
template <class T> __device__ T __exchanged(T value, unsigned lane) {
  __exchange(&value, lane);
  return value;
}

struct thread_group {
  __device__ void sync() const;
  __device__ unsigned size() const, num_threads() const, thread_rank() const;
  __device__ bool is_valid() const;
};

struct thread_block : thread_group {
  __KLSP_DEVICE void sync() { __syncthreads(); }
  __KLSP_DEVICE unsigned size() { return blockDim.x * blockDim.y * blockDim.z; }
  __KLSP_DEVICE unsigned num_threads() { return size(); }
  __KLSP_DEVICE unsigned thread_rank() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }
  __KLSP_DEVICE dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  __KLSP_DEVICE dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  __KLSP_DEVICE dim3 group_dim() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
  __KLSP_DEVICE dim3 dim_threads() { return group_dim(); }
};

struct grid_group : thread_group {
  __device__ unsigned long long block_rank() const, num_blocks() const;
  __device__ dim3 group_dim() const, dim_blocks() const, block_index() const;
};

struct coalesced_group : thread_group {
  __device__ unsigned meta_group_rank() const, meta_group_size() const;
  __device__ int any(int vote) const, all(int vote) const;
  __device__ unsigned ballot(int vote) const;
  template <class T> __device__ T shfl(T value, unsigned lane) const { return __exchanged(value, lane); }
  template <class T> __device__ T shfl_up(T value, unsigned by) const { return __exchanged(value, by); }
  template <class T> __device__ T shfl_down(T value, unsigned by) const { return __exchanged(value, by); }
  template <class T> __device__ T shfl_xor(T value, unsigned mask) const { return __exchanged(value, mask); }
};

template <unsigned Size, class Parent = void> struct thread_block_tile : coalesced_group {
  thread_block_tile() = default;
  template <class Other> __device__ thread_block_tile(const thread_block_tile<Size, Other> &) {}
  __KLSP_DEVICE constexpr unsigned size() { return Size; }
  __KLSP_DEVICE constexpr unsigned num_threads() { return Size; }
  __KLSP_DEVICE unsigned thread_rank() { return thread_block::thread_rank() % Size; }
};

__KLSP_DEVICE thread_block this_thread_block() { return {}; }
__KLSP_DEVICE grid_group this_grid() { return {}; }
__KLSP_DEVICE coalesced_group coalesced_threads() { return {}; }
__KLSP_DEVICE coalesced_group tiled_partition(const thread_group &, unsigned size) { return {}; }
__KLSP_DEVICE coalesced_group binary_partition(const coalesced_group &, bool side) { return {}; }
__KLSP_DEVICE coalesced_group labeled_partition(const coalesced_group &, int label) { return {}; }
template <unsigned Size, class Parent> __KLSP_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent &) {
  return {};
}
template <class Group> __KLSP_DEVICE void sync(const Group &group) { group.sync(); }

#define __KLSP_COMBINER(name, result)                                                                                  \
  template <class T> struct name {                                                                                     \
    __device__ T operator()(T a, T b) const { return result; }                                                         \
  };
__KLSP_COMBINER(plus, a + b) __KLSP_COMBINER(less, b < a ? b : a) __KLSP_COMBINER(greater, a < b ? b : a)
__KLSP_COMBINER(bit_and, a & b) __KLSP_COMBINER(bit_or, a | b) __KLSP_COMBINER(bit_xor, a ^ b)
template <class Group, class T, class Combine> __device__ T reduce(const Group &, T value, Combine combine) {
  return combine(value, __exchanged(value, 0));
}

} // namespace cooperative_groups
#endif
