// In C++, HIP's vectors are instances of one template, with arithmetic on each element.
#pragma once

template <class T, unsigned N> struct HIP_vector_base;
template <class T> struct HIP_vector_base<T, 1> { T x; };
template <class T> struct alignas(2 * sizeof(T)) HIP_vector_base<T, 2> { T x, y; };
template <class T> struct HIP_vector_base<T, 3> { T x, y, z; };
template <class T> struct alignas(4 * sizeof(T)) HIP_vector_base<T, 4> { T x, y, z, w; };

template <class T, unsigned N> struct HIP_vector_type : HIP_vector_base<T, N> {
  typedef T value_type;

  HIP_vector_type() = default;
  template <class... Elements, class = typename __klsp::enable_if<sizeof...(Elements) == N && (N > 1)>::type>
  __host__ __device__ constexpr HIP_vector_type(Elements... each) : HIP_vector_base<T, N>{static_cast<T>(each)...} {}
  __host__ __device__ HIP_vector_type(T all) {
    for (unsigned i = 0; i < N; ++i)
      (*this)[i] = all;
  }

  __host__ __device__ T &operator[](size_t i) { return (&this->x)[i]; }
  __host__ __device__ const T &operator[](size_t i) const { return (&this->x)[i]; }
};

#define __KLSP_V HIP_vector_type<T, N>
// Takes no part in deduction, so that a scalar converts.
#define __KLSP_LIKE_V const typename __klsp::enable_if<true, HIP_vector_type<T, N>>::type &
#define __KLSP_ELEMENTWISE(op)                                                                                         \
  template <class T, unsigned N> __KLSP_BOTH __KLSP_V &operator op##=(__KLSP_V &a, __KLSP_LIKE_V b) {                  \
    for (unsigned i = 0; i < N; ++i)                                                                                   \
      a[i] op##= b[i];                                                                                                 \
    return a;                                                                                                          \
  }                                                                                                                    \
  template <class T, unsigned N> __KLSP_BOTH __KLSP_V operator op(__KLSP_V a, __KLSP_LIKE_V b) { return a op##= b; }   \
  template <class T, unsigned N> __KLSP_BOTH __KLSP_V operator op(typename __KLSP_V::value_type a, __KLSP_V b) {       \
    return __KLSP_V(a) op b;                                                                                           \
  }
__KLSP_ELEMENTWISE(+) __KLSP_ELEMENTWISE(-) __KLSP_ELEMENTWISE(*) __KLSP_ELEMENTWISE(/) __KLSP_ELEMENTWISE(%)
__KLSP_ELEMENTWISE(&) __KLSP_ELEMENTWISE(|) __KLSP_ELEMENTWISE(^) __KLSP_ELEMENTWISE(<<) __KLSP_ELEMENTWISE(>>)

template <class T, unsigned N> __KLSP_BOTH __KLSP_V operator-(__KLSP_V a) { return T() - a; }
template <class T, unsigned N> __KLSP_BOTH bool operator==(__KLSP_V a, __KLSP_LIKE_V b) {
  for (unsigned i = 0; i < N; ++i)
    if (a[i] != b[i])
      return false;
  return true;
}
template <class T, unsigned N> __KLSP_BOTH bool operator!=(__KLSP_V a, __KLSP_LIKE_V b) { return !(a == b); }
