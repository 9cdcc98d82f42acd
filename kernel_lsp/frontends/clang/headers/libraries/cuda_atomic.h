// libcu++'s atomic objects and references.
#pragma once
#pragma clang system_header

#include "cuda_std.h"

namespace cuda {
namespace std {
enum memory_order {
  memory_order_relaxed, memory_order_consume, memory_order_acquire, memory_order_release, memory_order_acq_rel,
  memory_order_seq_cst
};
}
using std::memory_order, std::memory_order_relaxed, std::memory_order_consume, std::memory_order_acquire,
    std::memory_order_release, std::memory_order_acq_rel, std::memory_order_seq_cst;

#define __KLSP_ORDER memory_order order = memory_order_seq_cst
#define __KLSP_INLINE __host__ __device__ __attribute__((always_inline))
__KLSP_INLINE inline void atomic_thread_fence(memory_order order, thread_scope = thread_scope_system) {
#ifdef __CUDA_ARCH__
  __threadfence();
#endif
}

// `Held` is the value itself, or a reference to it.
template <class T, class Held> struct __atomic {
  typedef T value_type;
  Held __value;
  __KLSP_INLINE T *__address() const { return const_cast<T *>(&__value); }
  __KLSP_INLINE T load(__KLSP_ORDER) const {
    T value;
    __atomic_load(__address(), &value, order);
    return value;
  }
  __KLSP_INLINE void store(T value, __KLSP_ORDER) const { __atomic_store(__address(), &value, order); }
  __KLSP_INLINE T exchange(T value, __KLSP_ORDER) const { return __atomic_exchange(__address(), &value, &value, order), value; }
  __KLSP_INLINE bool compare_exchange_strong(T &old, T value, __KLSP_ORDER, memory_order = {}) const {
    return __atomic_compare_exchange(__address(), &old, &value, false, order, __ATOMIC_RELAXED);
  }
  __KLSP_INLINE bool compare_exchange_weak(T &old, T value, __KLSP_ORDER, memory_order = {}) const {
    return compare_exchange_strong(old, value, order);
  }
  __KLSP_INLINE operator T() const { return load(); }
  __KLSP_INLINE T operator=(T value) const { return store(value), value; }
  __KLSP_INLINE void wait(T old, __KLSP_ORDER) const { while (load(order) == old) {} }
  __KLSP_INLINE void notify_one() const {}
  __KLSP_INLINE void notify_all() const {}
#define __KLSP_FETCH(name) __KLSP_INLINE T fetch_##name(T value, __KLSP_ORDER) const { return __atomic_fetch_##name(__address(), value, order); }
#define __KLSP_UPDATE(name, op) __KLSP_FETCH(name) __KLSP_INLINE T operator op##=(T value) const { return fetch_##name(value) op value; }
  __KLSP_UPDATE(add, +) __KLSP_UPDATE(sub, -) __KLSP_UPDATE(and, &) __KLSP_UPDATE(or, |) __KLSP_UPDATE(xor, ^)
  __KLSP_FETCH(min) __KLSP_FETCH(max)
  __KLSP_INLINE T operator++() const { return *this += 1; }
  __KLSP_INLINE T operator--() const { return *this -= 1; }
  __KLSP_INLINE T operator++(int) const { return fetch_add(1); }
  __KLSP_INLINE T operator--(int) const { return fetch_sub(1); }
};
template <class T, thread_scope = thread_scope_system> struct atomic : __atomic<T, T> {
  atomic() = default;
  __host__ __device__ constexpr atomic(T value) : __atomic<T, T>{value} {}
  using __atomic<T, T>::operator=;
};
template <class T, thread_scope = thread_scope_system> struct atomic_ref : __atomic<T, T &> {
  __host__ __device__ explicit atomic_ref(T &value) : __atomic<T, T &>{value} {}
  using __atomic<T, T &>::operator=;
};

namespace std {
template <class T> using atomic = cuda::atomic<T>;
template <class T> using atomic_ref = cuda::atomic_ref<T>;
using cuda::atomic_thread_fence;
} // namespace std
} // namespace cuda
