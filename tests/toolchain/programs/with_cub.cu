#ifdef __HIP__
#include <hipcub/hipcub.hpp>
namespace cub = hipcub;
#else
#include <cub/block/block_load.cuh>
#include <cub/cub.cuh>
#endif

struct Larger {
  __device__ float operator()(float a, float b) const { return a < b ? b : a; }
};
struct Running {
  int total;
  __device__ int operator()(int tile) { return (total += tile) - tile; }
};

template <cub::BlockLoadAlgorithm Loading, cub::BlockStoreAlgorithm Storing> __global__ void tiles(const int *in, int *out, int n) {
  using Load = cub::BlockLoad<int, 128, 4, Loading>;
  using Store = cub::BlockStore<int, 128, 4, Storing>;
  using Scan = cub::BlockScan<int, 128>;
  using Sort = cub::BlockRadixSort<int, 128, 4, int>;
  __shared__ union {
    typename Load::TempStorage load;
    typename Store::TempStorage store;
    typename Scan::TempStorage scan;
    typename Sort::TempStorage sort;
  } storage;
  int items[4], values[4] = {}, total;
  Running running{0};
  Load(storage.load).Load(in + blockIdx.x * 512, items, n, 0);
  __syncthreads();
  Scan(storage.scan).ExclusiveSum(items, items, running);
  __syncthreads();
  Scan(storage.scan).ExclusiveScan(items[0], items[1], 0, [](int a, int b) { return a + b; }, total);
  __syncthreads();
  Sort(storage.sort).SortDescending(items, values, 0, 8);
  __syncthreads();
  Store(storage.store).Store(out + blockIdx.x * 512, items, total);
}

__global__ void largest(const float *in, float *out) {
  __shared__ cub::BlockReduce<float, 128>::TempStorage block;
  __shared__ cub::WarpScan<float>::TempStorage warps[4];
  float value = in[threadIdx.x], heads[2] = {value, value};
  int flags[2];
  cub::WarpScan<float>(warps[threadIdx.x / 32]).InclusiveSum(value, value);
  cub::BlockDiscontinuity<float, 128>().FlagHeads(flags, heads, Larger());
  value = cub::BlockReduce<float, 128>(block).Reduce(value + flags[0], Larger());
  if (threadIdx.x == 0) out[blockIdx.x] = value;
}

void launch(int *in, int *out, float *from, float *to) {
  tiles<cub::BLOCK_LOAD_DIRECT, cub::BLOCK_STORE_TRANSPOSE><<<2, 128>>>(in, out, 500);
  tiles<cub::BLOCK_LOAD_WARP_TRANSPOSE, cub::BLOCK_STORE_WARP_TRANSPOSE><<<2, 128>>>(in, out, 500);
  tiles<cub::BLOCK_LOAD_TRANSPOSE, cub::BLOCK_STORE_VECTORIZE><<<2, 128>>>(in, out, 500);
  largest<<<2, 128>>>(from, to);
}
