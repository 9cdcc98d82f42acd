// Thrust's small types: pairs, tuples, function objects and execution policies.
#pragma once
#pragma clang system_header

#include "../../gpu/qualifiers.h"

#include <tuple>
#include <type_traits>
#include <utility>

#define THRUST_VERSION 200700
#define THRUST_MAJOR_VERSION 2
#define THRUST_MINOR_VERSION 7
#define __KLSP_ANYWHERE __KLSP_GPU_ONLY(host, device)

namespace thrust {

using std::get;
using std::make_pair;
using std::make_tuple;
using std::pair;
using std::tie;
using std::tuple;
using std::tuple_element;
using std::tuple_size;

template <class T> __KLSP_ANYWHERE T min(const T &a, const T &b) { return b < a ? b : a; }
template <class T> __KLSP_ANYWHERE T max(const T &a, const T &b) { return a < b ? b : a; }
template <class T> __KLSP_ANYWHERE void swap(T &a, T &b) {
  T old = a;
  a = b, b = old;
}

template <class Argument, class Result> struct unary_function {
  typedef Argument argument_type;
  typedef Result result_type;
};
template <class First, class Second, class Result> struct binary_function {
  typedef First first_argument_type;
  typedef Second second_argument_type;
  typedef Result result_type;
};

#define __KLSP_UNARY(name, result)                                                                                     \
  template <class T = void> struct name {                                                                              \
    template <class U> __KLSP_ANYWHERE auto operator()(const U &a) const -> decltype(+(result)) { return result; }     \
  };
#define __KLSP_BINARY(name, Result, result)                                                                            \
  template <class T = void> struct name {                                                                              \
    template <class U, class V> __KLSP_ANYWHERE Result operator()(const U &a, const V &b) const { return result; }     \
  };
__KLSP_UNARY(identity, a) __KLSP_UNARY(negate, -a) __KLSP_UNARY(square, a * a) __KLSP_UNARY(logical_not, !a)
__KLSP_BINARY(plus, U, a + b) __KLSP_BINARY(minus, U, a - b) __KLSP_BINARY(multiplies, U, a * b)
__KLSP_BINARY(divides, U, a / b) __KLSP_BINARY(modulus, U, a % b)
__KLSP_BINARY(minimum, U, b < a ? b : a) __KLSP_BINARY(maximum, U, a < b ? b : a)
__KLSP_BINARY(bit_and, U, a & b) __KLSP_BINARY(bit_or, U, a | b) __KLSP_BINARY(bit_xor, U, a ^ b)
__KLSP_BINARY(equal_to, bool, a == b) __KLSP_BINARY(not_equal_to, bool, a != b)
__KLSP_BINARY(less, bool, a < b) __KLSP_BINARY(less_equal, bool, a <= b)
__KLSP_BINARY(greater, bool, a > b) __KLSP_BINARY(greater_equal, bool, a >= b)
__KLSP_BINARY(logical_and, bool, a && b) __KLSP_BINARY(logical_or, bool, a || b)

struct __policy {
  template <class Stream> __KLSP_ANYWHERE __policy on(Stream) const { return {}; }
  template <class Allocator> __policy operator()(Allocator &&) const { return {}; }
};
constexpr __policy host{}, device{}, seq{};
namespace cuda {
constexpr __policy par{}, par_nosync{};
}
namespace hip = cuda;

} // namespace thrust
