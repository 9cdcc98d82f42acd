#include <ATen/AccumulateType.h>
#include <ATen/cuda/Atomic.cuh>
#include <ATen/cuda/DeviceUtils.cuh>
#include <ATen/cuda/detail/KernelUtils.h>
#include <glm/glm.hpp>
#include <torch/extension.h>
#ifdef __HIP__
#include <hiprand/hiprand_kernel.h>
#define RAND(name) hiprand##name
#else
#include <curand_kernel.h>
#define RAND(name) curand##name
#endif

template <class T>
C10_LAUNCH_BOUNDS_1(256) __global__ void rows(const torch::PackedTensorAccessor32<T, 2, torch::RestrictPtrTraits> in, T *out) {
  at::acc_type<T, true> sum = 0;
  CUDA_KERNEL_LOOP(i, in.size(0)) sum += in[i][0] * 2 + in[i][1] * 0.5f - in[i][2] / in[i][3];
  CUDA_KERNEL_ASSERT(sum < std::numeric_limits<T>::max());
  T part = WARP_SHFL_DOWN(T(sum), C10_WARP_SIZE / 2);
  part += 1;
  gpuAtomicAdd(out, part > 0 ? part : T(exp(sum)));
}
template __global__ void rows(torch::PackedTensorAccessor32<at::Half, 2, torch::RestrictPtrTraits>, at::Half *);
template __global__ void rows(torch::PackedTensorAccessor32<c10::BFloat16, 2, torch::RestrictPtrTraits>, c10::BFloat16 *);
template __global__ void rows(torch::PackedTensorAccessor32<double, 2, torch::RestrictPtrTraits>, double *);

__global__ void scatter(glm::vec3 *points, glm::vec4 turn) {
  RAND(StatePhilox4_32_10_t) state;
  RAND(_init)(1, threadIdx.x, 0, &state);
  glm::mat3 scale = glm::mat3(1.0f), shear(1.f, 0, turn.x, 0, 1, turn.y, 0, 0, 1);
  scale[0][0] = RAND(_uniform4)(&state).x + RAND(_log_normal)(&state, 0.f, 1.f);
  glm::vec3 point = glm::transpose(2.0f * scale * shear) * points[threadIdx.x] - glm::vec3(turn), origin = {0, 0, 0};
  point += 0.5f;
  point *= glm::dot(glm::vec4(point, 1), turn) / glm::length(point - origin);
  points[threadIdx.x] = glm::max(glm::sqrt(point), 0.0f);
}
