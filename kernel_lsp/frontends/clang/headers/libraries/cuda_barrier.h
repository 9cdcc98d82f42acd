// libcu++'s barriers, pipelines and asynchronous copies. Any threads may meet at such a barrier, from anywhere in the
// code, so it is no block barrier: it lowers to `mbarrier`, as libcu++'s does.
#pragma once
#pragma clang system_header

#include "../gpu/groups.h"
#include "cuda_atomic.h"

namespace cuda {
template <size_t Alignment> struct aligned_size_t {
  static constexpr size_t align = Alignment;
  size_t value;
  __host__ __device__ explicit constexpr aligned_size_t(size_t value) : value(value) {}
  __host__ __device__ constexpr operator size_t() const { return value; }
};

struct __no_completion {};
template <thread_scope Scope, class Completion = __no_completion> struct barrier {
  typedef uint64_t arrival_token;
  uint64_t __state;
  barrier() = default;
  __host__ __device__ barrier(ptrdiff_t expected, Completion = {}) : __state(expected) {}
  friend __host__ __device__ void init(barrier *self, ptrdiff_t expected) { self->__state = expected; }
  friend __host__ __device__ void init(barrier *self, ptrdiff_t expected, Completion) { init(self, expected); }
  __device__ arrival_token arrive(ptrdiff_t count = 1) {
    arrival_token token;
    asm volatile("mbarrier.arrive.b64 %0, [%1], %2;" : "=l"(token) : "l"(this), "r"(int(count)) : "memory");
    return token;
  }
  __device__ void wait(arrival_token &&token) const {
    asm volatile("{ .reg .pred done; mbarrier.try_wait.b64 done, [%0], %1; }" : : "l"(this), "l"(token) : "memory");
  }
  __device__ void wait_parity(bool phase) const { wait(phase); }
  __device__ void arrive_and_wait() { wait(arrive()); }
  __device__ void arrive_and_drop() { arrive(); }
};
namespace std {
template <class Completion = __no_completion> using barrier = cuda::barrier<thread_scope_system, Completion>;
}
namespace device {
template <class Barrier> __device__ uint64_t *barrier_native_handle(Barrier &gate) { return &gate.__state; }
template <class Barrier> __device__ uint64_t barrier_arrive_tx(Barrier &gate, ptrdiff_t count, ptrdiff_t) { return gate.arrive(count); }
} // namespace device

enum class pipeline_role { producer, consumer };
template <thread_scope Scope, uint8_t Stages> struct pipeline_shared_state { barrier<Scope> __stages[2 * Stages]; };
template <thread_scope Scope> struct pipeline {
  barrier<Scope> *__gate;
  __device__ void __meet() { if (Scope != thread_scope_thread) __gate->arrive_and_wait(); }
  __device__ void producer_acquire() { __meet(); }
  __device__ void producer_commit() {}
  __device__ void consumer_wait() { __meet(); }
  __device__ void consumer_release() {}
  __device__ bool quit() { return __klsp::exchanged(false); }
};
__KLSP_DEVICE pipeline<thread_scope_thread> make_pipeline() { return {}; }
template <class Group, thread_scope Scope, uint8_t Stages, class... Role>
__device__ pipeline<Scope> make_pipeline(const Group &group, pipeline_shared_state<Scope, Stages> *state, Role...) {
  if (group.thread_rank() == 0) init(state->__stages, group.size());
  group.sync();
  return {state->__stages};
}
template <uint8_t Prior, thread_scope Scope> __device__ void pipeline_consumer_wait_prior(pipeline<Scope> &stages) {
  stages.consumer_wait();
}
template <class Barrier> __device__ void pipeline_producer_commit(pipeline<thread_scope_thread> &, Barrier &) {}

template <class Sync> __device__ void memcpy_async(void *to, const void *from, size_t size, Sync &) {
  __klsp_copy_async(to, from, size);
}
template <class Group, class Sync> __device__ void memcpy_async(const Group &, void *to, const void *from, size_t size, Sync &) {
  __klsp_copy_async(to, from, size);
}
} // namespace cuda
