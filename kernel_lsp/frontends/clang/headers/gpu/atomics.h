// Atomic functions, for each scope. Programs define the overloads that their GPU lacks, so each is a template, which a
// program's own function overrides without a clash.
#pragma once

#define __KLSP_OPERAND typename __klsp::enable_if<__klsp::is_number<T>::value, T>::type
#define __KLSP_ATOMIC(name, builtin)                                                                                   \
  template <class T> __KLSP_DEVICE T name(T *address, __KLSP_OPERAND value) {                                          \
    return builtin(address, value, __ATOMIC_RELAXED);                                                                  \
  }

#define __KLSP_ATOMICS(scope)                                                                                          \
  __KLSP_ATOMIC(atomicAdd##scope, __atomic_fetch_add) __KLSP_ATOMIC(atomicSub##scope, __atomic_fetch_sub)              \
  __KLSP_ATOMIC(atomicMin##scope, __atomic_fetch_min) __KLSP_ATOMIC(atomicMax##scope, __atomic_fetch_max)              \
  __KLSP_ATOMIC(atomicAnd##scope, __atomic_fetch_and) __KLSP_ATOMIC(atomicOr##scope, __atomic_fetch_or)                \
  __KLSP_ATOMIC(atomicXor##scope, __atomic_fetch_xor)                                                                  \
  template <class T> __KLSP_DEVICE T atomicExch##scope(T *address, __KLSP_OPERAND value) {                             \
    __atomic_exchange(address, &value, &value, __ATOMIC_RELAXED);                                                      \
    return value;                                                                                                      \
  }                                                                                                                    \
  template <class T> __KLSP_DEVICE T atomicCAS##scope(T *address, __KLSP_OPERAND old, __KLSP_OPERAND value) {          \
    __atomic_compare_exchange(address, &old, &value, false, __ATOMIC_RELAXED, __ATOMIC_RELAXED);                       \
    return old;                                                                                                        \
  }                                                                                                                    \
  __device__ unsigned atomicInc##scope(unsigned *address, unsigned limit);                                             \
  __device__ unsigned atomicDec##scope(unsigned *address, unsigned limit);
__KLSP_ATOMICS() __KLSP_ATOMICS(_block) __KLSP_ATOMICS(_system)

#ifdef __HIP__
__KLSP_ATOMIC(unsafeAtomicAdd, __atomic_fetch_add) __KLSP_ATOMIC(safeAtomicAdd, __atomic_fetch_add)
__KLSP_ATOMIC(atomicAddNoRet, __atomic_fetch_add)
#else
template <class T, class = typename __klsp::enable_if<__is_same(T, float2) || __is_same(T, float4)>::type>
__KLSP_DEVICE T atomicAdd(T *address, T value) {
  float *parts = &value.x;
  for (unsigned i = 0; i < sizeof(T) / sizeof(float); i++) parts[i] = atomicAdd(&address->x + i, parts[i]);
  return value;
}

// nvcc's own built-ins. They take an order and a scope more, which no check tells apart.
enum { __NV_ATOMIC_RELAXED, __NV_ATOMIC_CONSUME, __NV_ATOMIC_ACQUIRE };
enum { __NV_ATOMIC_RELEASE = 3, __NV_ATOMIC_ACQ_REL, __NV_ATOMIC_SEQ_CST };
enum { __NV_THREAD_SCOPE_THREAD, __NV_THREAD_SCOPE_BLOCK, __NV_THREAD_SCOPE_CLUSTER };
enum { __NV_THREAD_SCOPE_DEVICE = 3, __NV_THREAD_SCOPE_SYSTEM };
#define __KLSP_NV_UPDATE(name)                                                                                         \
  template <class T, class U> __KLSP_DEVICE T __nv_atomic_fetch_##name(T *address, U value, int, int = 0) {            \
    return __atomic_fetch_##name(address, T(value), __ATOMIC_RELAXED);                                                 \
  }                                                                                                                    \
  template <class T, class U> __KLSP_DEVICE void __nv_atomic_##name(T *address, U value, int, int = 0) {               \
    __atomic_fetch_##name(address, T(value), __ATOMIC_RELAXED);                                                        \
  }
__KLSP_NV_UPDATE(add) __KLSP_NV_UPDATE(sub) __KLSP_NV_UPDATE(min) __KLSP_NV_UPDATE(max)
__KLSP_NV_UPDATE(and) __KLSP_NV_UPDATE(or) __KLSP_NV_UPDATE(xor)
#define __nv_atomic_load(from, to, ...) __atomic_load(from, to, __ATOMIC_RELAXED)
#define __nv_atomic_load_n(from, ...) __atomic_load_n(from, __ATOMIC_RELAXED)
#define __nv_atomic_store(to, from, ...) __atomic_store(to, from, __ATOMIC_RELAXED)
#define __nv_atomic_store_n(to, value, ...) __atomic_store_n(to, value, __ATOMIC_RELAXED)
#define __nv_atomic_exchange(at, from, old, ...) __atomic_exchange(at, from, old, __ATOMIC_RELAXED)
#define __nv_atomic_exchange_n(at, value, ...) __atomic_exchange_n(at, value, __ATOMIC_RELAXED)
#define __nv_atomic_compare_exchange(at, old, from, ...) __atomic_compare_exchange(at, old, from, false, 0, 0)
#define __nv_atomic_compare_exchange_n(at, old, value, ...) __atomic_compare_exchange_n(at, old, value, false, 0, 0)
#define __nv_atomic_thread_fence(...) __threadfence()
#endif
