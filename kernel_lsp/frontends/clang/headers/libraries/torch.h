// What kernels use of PyTorch: its halves, accessors, accumulation types, atomics and macros. Tensors are host code.
#pragma once
#pragma clang system_header

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>
#include <type_traits>
#include <vector>

#ifdef __HIP__
#include <hip/hip_bf16.h>
#include <hip/hip_fp16.h>
#define C10_WARP_SIZE __KLSP_WARP_SIZE
#define __KLSP_BFLOAT __hip_bfloat16
#elif defined(__CUDA__)
#include <cuda_bf16.h>
#include <cuda_fp16.h>
#define C10_WARP_SIZE 32
#define __KLSP_BFLOAT __nv_bfloat16
#else
#include "../gpu/qualifiers.h"
#endif

#define C10_HOST __host__
#define C10_DEVICE __device__
#define C10_HOST_DEVICE __host__ __device__
#define C10_ALWAYS_INLINE inline __attribute__((always_inline))
#define C10_RESTRICT __restrict
#define C10_UNUSED __attribute__((unused))
#define C10_LIKELY(condition) __builtin_expect(bool(condition), 1)
#define C10_UNLIKELY(condition) __builtin_expect(bool(condition), 0)
#define C10_MAX_THREADS_PER_BLOCK(threads) ((threads) <= 1024 ? (threads) : 256)
#define C10_LAUNCH_BOUNDS_0 __launch_bounds__(256, 4)
#define C10_LAUNCH_BOUNDS_1(threads) __launch_bounds__(C10_MAX_THREADS_PER_BLOCK(threads))
#define C10_LAUNCH_BOUNDS_2(threads, blocks) __launch_bounds__(C10_MAX_THREADS_PER_BLOCK(threads), (blocks))
#define CUDA_KERNEL_ASSERT(...) ((__VA_ARGS__) ? void() : __builtin_trap())
#define CUDA_KERNEL_ASSERT_MSG(condition, message) CUDA_KERNEL_ASSERT(condition)
// They follow most launches, whose functions are kept if they compile.
#define C10_CUDA_CHECK(...) void(__VA_ARGS__)
#define AT_CUDA_CHECK(...) void(__VA_ARGS__)
#define C10_CUDA_KERNEL_LAUNCH_CHECK() void()

namespace c10 {
// Arithmetic goes through `float`, and gives a half again only if both operands are halves.
#define __KLSP_TORCH_OPERATOR(Name, op)                                                                                \
  inline C10_HOST_DEVICE Name operator op(const Name &a, const Name &b) { return float(a) op float(b); }               \
  inline C10_HOST_DEVICE Name &operator op##=(Name &a, const Name &b) { return a = a op b; }                           \
  template <class T, class R = __mixed<T, Name>> C10_HOST_DEVICE R operator op(Name a, T b) { return R(a) op R(b); }   \
  template <class T, class R = __mixed<T, Name>> C10_HOST_DEVICE R operator op(T a, Name b) { return R(a) op R(b); }
#ifdef __KLSP_BFLOAT
#define __KLSP_TORCH_NATIVE(Name, Native)                                                                              \
  C10_HOST_DEVICE Name(const Native &);                                                                                \
  C10_HOST_DEVICE operator Native() const;
#else
#define __KLSP_TORCH_NATIVE(Name, Native)
#endif
#define __KLSP_TORCH_HALF(Name, Native)                                                                                \
  struct alignas(2) Name {                                                                                             \
    unsigned short x;                                                                                                  \
    struct from_bits_t {};                                                                                             \
    static constexpr from_bits_t from_bits() { return {}; }                                                            \
    Name() = default;                                                                                                  \
    constexpr Name(unsigned short bits, from_bits_t) : x(bits) {}                                                      \
    C10_HOST_DEVICE Name(float value) : x(__to_##Name(value)) {}                                                       \
    C10_HOST_DEVICE operator float() const { return __from_##Name(x); }                                                \
    __KLSP_TORCH_NATIVE(Name, Native)                                                                                  \
  };                                                                                                                   \
  inline C10_HOST_DEVICE Name operator-(const Name &a) { return -float(a); }                                           \
  __KLSP_TORCH_OPERATOR(Name, +) __KLSP_TORCH_OPERATOR(Name, -)                                                        \
  __KLSP_TORCH_OPERATOR(Name, *) __KLSP_TORCH_OPERATOR(Name, /)

template <class T, class Half>
using __mixed = typename std::enable_if<std::is_arithmetic<T>::value,
                                        typename std::conditional<std::is_integral<T>::value, Half, T>::type>::type;
C10_HOST_DEVICE __attribute__((const)) unsigned short __to_Half(float), __to_BFloat16(float);
C10_HOST_DEVICE __attribute__((const)) float __from_Half(unsigned short), __from_BFloat16(unsigned short);
__KLSP_TORCH_HALF(Half, __half) __KLSP_TORCH_HALF(BFloat16, __KLSP_BFLOAT)
} // namespace c10

#define __KLSP_TORCH_LIMIT(Name, name, bits) static constexpr c10::Name name() { return {bits, c10::Name::from_bits()}; }
#define __KLSP_TORCH_LIMITS(Name, smallest, largest, step, endless)                                                    \
  template <> struct std::numeric_limits<c10::Name> {                                                                  \
    static constexpr bool is_specialized = true, is_signed = true, is_integer = false, has_infinity = true;            \
    __KLSP_TORCH_LIMIT(Name, min, smallest) __KLSP_TORCH_LIMIT(Name, max, largest)                                     \
    __KLSP_TORCH_LIMIT(Name, lowest, largest | 0x8000) __KLSP_TORCH_LIMIT(Name, epsilon, step)                         \
    __KLSP_TORCH_LIMIT(Name, infinity, endless) __KLSP_TORCH_LIMIT(Name, quiet_NaN, 0x7fff)                            \
  };
__KLSP_TORCH_LIMITS(Half, 0x0400, 0x7bff, 0x1400, 0x7c00) __KLSP_TORCH_LIMITS(BFloat16, 0x0080, 0x7f7f, 0x3c00, 0x7f80)

namespace at {
using namespace c10;

template <class T> struct OpMathType { typedef T type; };
template <> struct OpMathType<Half> { typedef float type; };
template <> struct OpMathType<BFloat16> { typedef float type; };
template <class T> using opmath_type = typename OpMathType<T>::type;

template <class T, bool OnDevice> struct AccumulateType {
  typedef typename std::conditional<std::is_integral<T>::value, int64_t, opmath_type<T>>::type type;
};
template <> struct AccumulateType<float, false> { typedef double type; };
template <bool OnDevice> struct AccumulateType<bool, OnDevice> { typedef bool type; };
template <class T, bool OnDevice> using acc_type = typename AccumulateType<T, OnDevice>::type;

template <class T> struct DefaultPtrTraits { typedef T *PtrType; };
template <class T> struct RestrictPtrTraits { typedef T *__restrict__ PtrType; };

template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
struct TensorAccessor {
  T *data_;
  const Index *sizes_, *strides_;
  C10_HOST_DEVICE T *data() const { return data_; }
  C10_HOST_DEVICE Index size(Index axis) const { return sizes_[axis]; }
  C10_HOST_DEVICE Index stride(Index axis) const { return strides_[axis]; }
  C10_HOST_DEVICE decltype(auto) operator[](Index at) const {
    if constexpr (N == 1) return data_[at * strides_[0]];
    else return TensorAccessor<T, N - 1, Traits, Index>{data_ + at * strides_[0], sizes_ + 1, strides_ + 1};
  }
};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
struct GenericPackedTensorAccessor {
  T *data_;
  Index sizes_[N], strides_[N];
  C10_HOST_DEVICE T *data() const { return data_; }
  C10_HOST_DEVICE Index size(Index axis) const { return sizes_[axis]; }
  C10_HOST_DEVICE Index stride(Index axis) const { return strides_[axis]; }
  C10_HOST_DEVICE decltype(auto) operator[](Index at) const {
    return TensorAccessor<T, N, Traits, Index>{data_, sizes_, strides_}[at];
  }
};
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits, class Index = int64_t>
using PackedTensorAccessor = GenericPackedTensorAccessor<T, N, Traits, Index>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor32 = GenericPackedTensorAccessor<T, N, Traits, int32_t>;
template <class T, size_t N, template <class> class Traits = DefaultPtrTraits>
using PackedTensorAccessor64 = GenericPackedTensorAccessor<T, N, Traits, int64_t>;

template <class T> C10_HOST_DEVICE constexpr T ceil_div(T a, T b) { return (a + b - 1) / b; }
template <class T> C10_HOST_DEVICE constexpr T round_up(T a, T b) { return ceil_div(a, b) * b; }
namespace cuda {
template <class T> C10_HOST_DEVICE constexpr T ATenCeilDiv(T a, T b) { return ceil_div(a, b); }
} // namespace cuda
} // namespace at

namespace torch {
using namespace at;
}
