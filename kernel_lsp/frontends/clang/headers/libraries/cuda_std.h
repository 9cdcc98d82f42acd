// libcu++'s standard library is the host's, whose `constexpr` functions device code may call.
#pragma once
#pragma clang system_header

#include <cstddef>
#include <cstdint>
#include <type_traits>
#include <utility>

#include "../gpu/qualifiers.h"

namespace cuda {
namespace std {
using namespace ::std;
template <class T> __host__ __device__ constexpr void swap(T &a, T &b) {
  T first = static_cast<T &&>(a);
  a = static_cast<T &&>(b), b = static_cast<T &&>(first);
}
} // namespace std

enum thread_scope { thread_scope_system, thread_scope_device, thread_scope_block, thread_scope_thread = 10 };

template <class T = void> struct maximum {
  template <class A, class B> __host__ __device__ constexpr auto operator()(A a, B b) const { return a < b ? b : a; }
};
template <class T = void> struct minimum {
  template <class A, class B> __host__ __device__ constexpr auto operator()(A a, B b) const { return b < a ? b : a; }
};
template <class A, class B> __host__ __device__ constexpr auto ceil_div(A a, B b) { return (a + b - 1) / b; }
template <class A, class B> __host__ __device__ constexpr auto round_up(A a, B b) { return ceil_div(a, b) * b; }
} // namespace cuda
