// The basics of cooperative groups: blocks, tiles, coalesced threads, clusters and grids.
// Each `sync` keeps its debug info, by which the barrier check knows it, and lowers to what the SDK's does.
#pragma once
#pragma clang system_header

#if defined(__CUDA__) || defined(__HIP__)
extern "C" __device__ void __klsp_grid_sync();

namespace cooperative_groups {

#define __KLSP_MEMBER __device__ __forceinline__
#ifdef __HIP__
__KLSP_DEVICE unsigned __lane() { return __lane_id(); }
__KLSP_DEVICE void __sync_block() { __syncthreads(); }
#else
__KLSP_DEVICE unsigned __lane() { return __nvvm_read_ptx_sreg_laneid(); }
__KLSP_DEVICE void __sync_block() { __barrier_sync(0); }
#endif
__KLSP_DEVICE __klsp_lanes __tile_lanes(unsigned size) {
  return size >= warpSize ? ~__klsp_lanes() : ~__klsp_lanes() >> (sizeof(__klsp_lanes) * 8 - size) << (__lane() & ~(size - 1));
}
__KLSP_DEVICE unsigned __block_size() { return blockDim.x * blockDim.y * blockDim.z; }
__KLSP_DEVICE unsigned __rank_in_block() { return (threadIdx.z * blockDim.y + threadIdx.y) * blockDim.x + threadIdx.x; }

// Like the SDK's, it knows what kind of group it is, so that any group can be passed as one.
struct thread_group {
  enum __kind { __warp, __block, __cluster, __grid } __is;
  unsigned __size, __rank;
  __klsp_lanes __members;

  __KLSP_MEMBER void sync() const {
    switch (__is) {
    case __warp: return __syncwarp(__members);
    case __block: return __sync_block();
    case __cluster: return __cluster_barrier_arrive(), __cluster_barrier_wait();
    case __grid: return __klsp_grid_sync();
    }
  }
  __KLSP_MEMBER unsigned size() const { return __size; }
  __KLSP_MEMBER unsigned num_threads() const { return __size; }
  __KLSP_MEMBER unsigned thread_rank() const { return __rank; }
  __KLSP_MEMBER bool is_valid() const { return true; }
};

struct thread_block : thread_group {
  __KLSP_MEMBER thread_block() : thread_group{__block, size(), thread_rank()} {}
  static __KLSP_MEMBER void sync() { __sync_block(); }
  __KLSP_DEVICE unsigned size() { return __block_size(); }
  __KLSP_DEVICE unsigned num_threads() { return size(); }
  __KLSP_DEVICE unsigned thread_rank() { return __rank_in_block(); }
  __KLSP_DEVICE dim3 thread_index() { return dim3(threadIdx.x, threadIdx.y, threadIdx.z); }
  __KLSP_DEVICE dim3 group_index() { return dim3(blockIdx.x, blockIdx.y, blockIdx.z); }
  __KLSP_DEVICE dim3 group_dim() { return dim3(blockDim.x, blockDim.y, blockDim.z); }
  __KLSP_DEVICE dim3 dim_threads() { return group_dim(); }
};

struct grid_group : thread_group {
  __KLSP_MEMBER grid_group()
      : thread_group{__grid, unsigned(num_blocks()) * __block_size(),
                     unsigned(block_rank()) * __block_size() + __rank_in_block()} {}
  __KLSP_MEMBER void sync() const { __klsp_grid_sync(); }
  __KLSP_DEVICE unsigned long long block_rank() { return (blockIdx.z * gridDim.y + blockIdx.y) * gridDim.x + blockIdx.x; }
  __KLSP_DEVICE unsigned long long num_blocks() { return gridDim.x * gridDim.y * gridDim.z; }
  __KLSP_DEVICE dim3 block_index() { return thread_block::group_index(); }
  __KLSP_DEVICE dim3 group_dim() { return dim3(gridDim.x, gridDim.y, gridDim.z); }
  __KLSP_DEVICE dim3 dim_blocks() { return group_dim(); }
};

struct cluster_group : thread_group {
  struct arrival_token {};
  __KLSP_MEMBER cluster_group()
      : thread_group{__cluster, num_blocks() * __block_size(), block_rank() * __block_size() + __rank_in_block()} {}
  static __KLSP_MEMBER arrival_token barrier_arrive() { return __cluster_barrier_arrive(), arrival_token(); }
  static __KLSP_MEMBER void barrier_wait(arrival_token && = {}) { __cluster_barrier_wait(); }
  static __KLSP_MEMBER void sync() { barrier_wait(barrier_arrive()); }
  __KLSP_DEVICE unsigned block_rank() { return __clusterRelativeBlockRank(); }
  __KLSP_DEVICE unsigned num_blocks() { return __clusterSizeInBlocks(); }
  __KLSP_DEVICE dim3 block_index() { return __clusterRelativeBlockIdx(); }
  __KLSP_DEVICE dim3 dim_blocks() { return __clusterDim(); }
  template <class T> __KLSP_DEVICE T *map_shared_rank(T *address, int rank) {
    return (T *)__cluster_map_shared_rank(address, rank);
  }
};

struct coalesced_group : thread_group {
  __KLSP_MEMBER explicit coalesced_group(__klsp_lanes members)
      : thread_group{__warp, unsigned(__popcll(members)), unsigned(__popcll(members & ((__klsp_lanes(1) << __lane()) - 1))),
                     members} {}
  __KLSP_MEMBER coalesced_group(unsigned size, __klsp_lanes members)
      : thread_group{__warp, size, __rank_in_block() % size, members} {}
  __KLSP_MEMBER void sync() const { __syncwarp(__members); }
  __KLSP_MEMBER unsigned meta_group_rank() const { return __rank_in_block() / __size; }
  __KLSP_MEMBER unsigned meta_group_size() const { return (__block_size() + __size - 1) / __size; }
  __KLSP_MEMBER int any(int vote) const { return __any_sync(__members, vote); }
  __KLSP_MEMBER int all(int vote) const { return __all_sync(__members, vote); }
  __KLSP_MEMBER __klsp_lanes ballot(int vote) const { return __ballot_sync(__members, vote); }
  template <class T> __KLSP_MEMBER __klsp_lanes match_any(T value) const { return __match_any_sync(__members, value); }
  template <class T> __device__ T shfl(T value, unsigned lane) const { return __klsp::exchanged(value, lane); }
  template <class T> __device__ T shfl_up(T value, unsigned by) const { return __klsp::exchanged(value, by); }
  template <class T> __device__ T shfl_down(T value, unsigned by) const { return __klsp::exchanged(value, by); }
  template <class T> __device__ T shfl_xor(T value, unsigned mask) const { return __klsp::exchanged(value, mask); }
};

template <unsigned Size, class Parent = void> struct thread_block_tile : coalesced_group {
  __KLSP_MEMBER thread_block_tile() : coalesced_group(Size, __tile_lanes(Size)) {}
  template <class Other> __KLSP_MEMBER thread_block_tile(const thread_block_tile<Size, Other> &) : thread_block_tile() {}
  static __KLSP_MEMBER void sync() { __syncwarp(__tile_lanes(Size)); }
  __KLSP_DEVICE unsigned meta_group_rank() { return __rank_in_block() / Size; }
  __KLSP_DEVICE constexpr unsigned size() { return Size; }
  __KLSP_DEVICE constexpr unsigned num_threads() { return Size; }
  __KLSP_DEVICE unsigned thread_rank() { return thread_block::thread_rank() % Size; }
};

__KLSP_DEVICE thread_block this_thread_block() { return {}; }
template <unsigned Threads = 1024> struct block_tile_memory {};
template <unsigned Threads> __KLSP_DEVICE thread_block this_thread_block(block_tile_memory<Threads> &) { return {}; }
__KLSP_DEVICE thread_block_tile<1> this_thread() { return {}; }
__KLSP_DEVICE grid_group this_grid() { return {}; }
__KLSP_DEVICE cluster_group this_cluster() { return {}; }
__KLSP_DEVICE coalesced_group coalesced_threads() { return coalesced_group(__activemask()); }
__KLSP_DEVICE coalesced_group tiled_partition(const thread_group &, unsigned size) { return {size, __tile_lanes(size)}; }
__KLSP_DEVICE coalesced_group labeled_partition(const coalesced_group &parent, int label) {
  return coalesced_group(__match_any_sync(parent.__members, label));
}
__KLSP_DEVICE coalesced_group binary_partition(const coalesced_group &parent, bool side) {
  return labeled_partition(parent, side);
}
template <unsigned Size, class Parent> __KLSP_DEVICE thread_block_tile<Size, Parent> tiled_partition(const Parent &) {
  return {};
}
template <class Group> __KLSP_MEMBER void sync(const Group &group) { group.sync(); }

#define __KLSP_COMBINER(name, result)                                                                                  \
  template <class T> struct name {                                                                                     \
    __device__ T operator()(T a, T b) const { return result; }                                                         \
  };
__KLSP_COMBINER(plus, a + b) __KLSP_COMBINER(less, b < a ? b : a) __KLSP_COMBINER(greater, a < b ? b : a)
__KLSP_COMBINER(bit_and, a & b) __KLSP_COMBINER(bit_or, a | b) __KLSP_COMBINER(bit_xor, a ^ b)
template <class Group, class T, class Combine> __device__ T reduce(const Group &, T value, Combine combine) {
  return combine(value, __klsp::exchanged(value, 0));
}

#define __KLSP_SCAN(name)                                                                                              \
  template <class Group, class T, class Combine = plus<T>> __device__ T name(const Group &group, T value, Combine combine = {}) { \
    return __klsp::exchanged(reduce(group, value, combine), group.thread_rank());                                            \
  }
__KLSP_SCAN(inclusive_scan) __KLSP_SCAN(exclusive_scan)

template <class Group> __device__ void memcpy_async(const Group &, void *to, const void *from, size_t size) {
  __klsp_copy_async(to, from, size);
}
template <class Group, class T> __device__ void memcpy_async(const Group &, T *to, size_t room, const T *from, size_t count) {
  __klsp_copy_async(to, from, (room < count ? room : count) * sizeof(T));
}
template <class Group> __KLSP_MEMBER void wait(const Group &group) { group.sync(); }
template <unsigned Stages, class Group> __KLSP_MEMBER void wait_prior(const Group &group) { group.sync(); }
template <class Group, class Function, class... Arguments>
__device__ void invoke_one(const Group &group, Function &&function, Arguments &&...arguments) {
  if (group.thread_rank() == 0) function(arguments...);
}

} // namespace cooperative_groups
#endif
