#include <cooperative_groups.h>
#include <cooperative_groups/memcpy_async.h>
#include <cooperative_groups/scan.h>
#include <cuda/atomic>
#include <cuda/barrier>
#include <cuda/pipeline>
#include <cuda/std/limits>
#include <cuda_fp8.h>
#include <cuda_pipeline.h>
#include <mma.h>

namespace cg = cooperative_groups;
using namespace nvcuda;

__global__ void staged(const float *in, float *out, int *count) {
  __shared__ float tile[128];
  __shared__ cuda::barrier<cuda::thread_scope_block> gate;
  __shared__ cuda::pipeline_shared_state<cuda::thread_scope_block, 2> state;
  auto block = cg::this_thread_block();
  if (threadIdx.x == 0) init(&gate, block.size());
  auto stages = cuda::make_pipeline(block, &state);
  cuda::memcpy_async(block, tile, in, cuda::aligned_size_t<4>(sizeof(tile)), gate);
  gate.arrive_and_wait();
  float sum = tile[127 - threadIdx.x];
  stages.producer_acquire();
  block.sync();
  cg::memcpy_async(block, tile, in, sizeof(tile));
  cg::wait(block);
  __pipeline_memcpy_async(tile + threadIdx.x, in, 4);
  __pipeline_commit();
  __pipeline_wait_prior(0);
  sum += cg::inclusive_scan(cg::tiled_partition<32>(block), tile[threadIdx.x]);
  cuda::atomic_ref<int, cuda::thread_scope_device>(*count).fetch_add(1, cuda::memory_order_relaxed);
  out[threadIdx.x] = min(float(__nv_fp8_e4m3(sum)), cuda::std::numeric_limits<float>::max());
}

__global__ void product(const half *a, float *c, half2 *pairs) {
  wmma::fragment<wmma::matrix_a, 16, 16, 16, half, wmma::row_major> left;
  wmma::fragment<wmma::matrix_b, 16, 16, 16, half, wmma::col_major> right;
  wmma::fragment<wmma::accumulator, 16, 16, 16, float> sum;
  static_assert(left.num_elements == 16 && sum.num_elements == 8);
  wmma::fill_fragment(sum, 0.0f);
  wmma::load_matrix_sync(left, a, 16);
  wmma::load_matrix_sync(right, a, 16);
  wmma::mma_sync(sum, left, right, sum);
  wmma::store_matrix_sync(c, sum, 16, wmma::mem_row_major);
  half2 pair = pairs[threadIdx.x];
  if (__hgt2_mask(pair, __lows2half2(pair, pair)) && __half2_raw(pair).x) pairs[threadIdx.x] = __hfma2_relu(pair, pair, pair);
}
