// Stands in for CUDA's warp matrix functions. How a fragment is spread over the lanes is not specified, so they are
// only declared.
#pragma once
#pragma clang system_header

#include <cuda_bf16.h>
#include <cuda_fp16.h>

namespace nvcuda::wmma {
struct row_major;
struct col_major;
struct matrix_a;
struct matrix_b;
struct accumulator;
enum layout_t { mem_row_major, mem_col_major };
namespace precision {
struct tf32;
}
__KLSP_DEVICE float __float_to_tf32(float value) { return value; }

template <class T> struct __stored { typedef T type; };
template <> struct __stored<precision::tf32> { typedef float type; };

template <class Use, int M, int N, int K, class T, class Layout = void> struct fragment {
  typedef typename __stored<T>::type element_type, storage_element_type;
  static constexpr int num_elements = __is_same(Use, accumulator) ? M * N / 32
                                      : __is_same(T, __half)      ? 16
                                                                  : (__is_same(Use, matrix_a) ? M : N) * K / 32;
  static constexpr int num_storage_elements = num_elements;
  element_type x[num_elements];
};

extern "C" __device__ void __klsp_load_matrix(void *fragment, const void *from, unsigned stride),
    __klsp_store_matrix(void *to, const void *fragment, unsigned stride);
template <class Fragment> __KLSP_DEVICE void fill_fragment(Fragment &to, const typename Fragment::element_type &value) {
  for (auto &each : to.x) each = value;
}
template <class Fragment> __KLSP_DEVICE void load_matrix_sync(Fragment &to, const void *from, unsigned stride, layout_t = {}) {
  __klsp_load_matrix(&to, from, stride);
}
template <class Fragment> __KLSP_DEVICE void store_matrix_sync(void *to, const Fragment &from, unsigned stride, layout_t) {
  __klsp_store_matrix(to, &from, stride);
}
template <class D, class A, class B, class C> __KLSP_DEVICE void mma_sync(D &sum, const A &, const B &, const C &, bool = false) {
  __klsp::__exchange(&sum);
}
} // namespace nvcuda::wmma
