// Device maths. What C also has goes to clang's built-ins, which the optimizer can fold; the rest is only declared.
#pragma once

// libstdc++ promotes integers and mixed arguments in `constexpr` templates, which device code may call. libc++ does not.
#if __has_include(<__config>)
#define __KLSP_PROMOTE_1(R, f)                                                                                         \
  template <class T> __KLSP_DEVICE typename __klsp::enable_if<__is_integral(T), R>::type f(T x) { return f(double(x)); }
#define __KLSP_PROMOTE_2(f)                                                                                            \
  template <class A, class B>                                                                                          \
  __KLSP_DEVICE typename __klsp::enable_if<__klsp::is_number<A>::value && __klsp::is_number<B>::value, double>::type f(A x, B y) {       \
    return f(double(x), double(y));                                                                                    \
  }
#else
#define __KLSP_PROMOTE_1(R, f)
#define __KLSP_PROMOTE_2(f)
#endif

// Defines `name(double)`, `name(float)` and `namef(float)`, each in the given shape.
#define __KLSP_OVERLOADS(SHAPE, name)                                                                                  \
  SHAPE(double, name, __builtin_##name)                                                                                \
  SHAPE(float, name, __builtin_##name##f) SHAPE(float, name##f, __builtin_##name##f)

#define __KLSP_OF_X(T, name, builtin) __KLSP_DEVICE auto name(T x) -> decltype(builtin(x)) { return builtin(x); }
#define __KLSP_UNARY(name) __KLSP_OVERLOADS(__KLSP_OF_X, name) __KLSP_PROMOTE_1(decltype(name(0.0)), name)
__KLSP_UNARY(acos) __KLSP_UNARY(acosh) __KLSP_UNARY(asin) __KLSP_UNARY(asinh) __KLSP_UNARY(atan) __KLSP_UNARY(atanh)
__KLSP_UNARY(cbrt) __KLSP_UNARY(ceil) __KLSP_UNARY(cos) __KLSP_UNARY(cosh) __KLSP_UNARY(erf) __KLSP_UNARY(erfc)
__KLSP_UNARY(exp) __KLSP_UNARY(exp2) __KLSP_UNARY(expm1) __KLSP_UNARY(fabs) __KLSP_UNARY(floor) __KLSP_UNARY(ilogb)
__KLSP_UNARY(lgamma) __KLSP_UNARY(llrint) __KLSP_UNARY(llround) __KLSP_UNARY(log) __KLSP_UNARY(log10)
__KLSP_UNARY(log1p) __KLSP_UNARY(log2) __KLSP_UNARY(logb) __KLSP_UNARY(lrint) __KLSP_UNARY(lround)
__KLSP_UNARY(nearbyint) __KLSP_UNARY(rint) __KLSP_UNARY(round) __KLSP_UNARY(sin) __KLSP_UNARY(sinh) __KLSP_UNARY(sqrt)
__KLSP_UNARY(tan) __KLSP_UNARY(tanh) __KLSP_UNARY(tgamma) __KLSP_UNARY(trunc)

#define __KLSP_OF_X_Y(T, name, builtin) __KLSP_DEVICE T name(T x, T y) { return builtin(x, y); }
#define __KLSP_BINARY(name) __KLSP_OVERLOADS(__KLSP_OF_X_Y, name) __KLSP_PROMOTE_2(name)
__KLSP_BINARY(atan2) __KLSP_BINARY(copysign) __KLSP_BINARY(fdim) __KLSP_BINARY(fmax) __KLSP_BINARY(fmin)
__KLSP_BINARY(fmod) __KLSP_BINARY(hypot) __KLSP_BINARY(nextafter) __KLSP_BINARY(pow) __KLSP_BINARY(remainder)

#define __KLSP_OF_X_Y_Z(T, name, builtin) __KLSP_DEVICE T name(T x, T y, T z) { return builtin(x, y, z); }
#define __KLSP_OF_X_POWER(T, name, builtin) __KLSP_DEVICE T name(T x, int power) { return builtin(x, power); }
#define __KLSP_TO_POWER(T, name, builtin) __KLSP_DEVICE T name(T x, int *power) { return builtin(x, power); }
#define __KLSP_TO_WHOLE(T, name, builtin) __KLSP_DEVICE T name(T x, T *whole) { return builtin(x, whole); }
#define __KLSP_TO_QUOTIENT(T, name, builtin) __KLSP_DEVICE T name(T x, T y, int *low) { return builtin(x, y, low); }
__KLSP_OVERLOADS(__KLSP_OF_X_Y_Z, fma)
__KLSP_OVERLOADS(__KLSP_OF_X_POWER, ldexp)
__KLSP_OVERLOADS(__KLSP_OF_X_POWER, scalbn)
__KLSP_OVERLOADS(__KLSP_OF_X_POWER, powi)
__KLSP_OVERLOADS(__KLSP_TO_POWER, frexp)
__KLSP_OVERLOADS(__KLSP_TO_WHOLE, modf)
__KLSP_OVERLOADS(__KLSP_TO_QUOTIENT, remquo)
__KLSP_DEVICE float pow(float x, int power) { return __builtin_powif(x, power); }
__KLSP_DEVICE double pow(double x, int power) { return __builtin_powi(x, power); }
__KLSP_DEVICE double nan(const char *) { return __builtin_nan(""); }
__KLSP_DEVICE float nanf(const char *) { return __builtin_nanf(""); }

#define __KLSP_TEST(name)                                                                                              \
  __KLSP_DEVICE bool name(float x) { return __builtin_##name(x); }                                                     \
  __KLSP_DEVICE bool name(double x) { return __builtin_##name(x); }
__KLSP_TEST(isfinite) __KLSP_TEST(isinf) __KLSP_TEST(isnan) __KLSP_TEST(isnormal) __KLSP_TEST(signbit)

#define __KLSP_ABS(T, name) __KLSP_DEVICE T name(T x) { return x < 0 ? -x : x; }
__KLSP_ABS(int, abs) __KLSP_ABS(long, abs) __KLSP_ABS(long long, abs) __KLSP_ABS(long, labs) __KLSP_ABS(long long, llabs)
__KLSP_OF_X(float, abs, __builtin_fabsf) __KLSP_OF_X(double, abs, __builtin_fabs)

// Templates, so that a program's own `min` and `max`, and those of `std`, are preferred.
#define __KLSP_EXTREME(name, wins)                                                                                     \
  template <class A, class B,                                                                                          \
            class = typename __klsp::enable_if<__klsp::is_number<A>::value &&                                 \
                                               __klsp::is_number<B>::value>::type>                            \
  __KLSP_BOTH constexpr decltype(A() + B()) name(A a, B b) {                                                           \
    return b wins a || a != a ? b : a;                                                                                 \
  }                                                                                                                    \
  __KLSP_DEVICE unsigned u##name(unsigned a, unsigned b) { return b wins a ? b : a; }                                  \
  __KLSP_DEVICE long long ll##name(long long a, long long b) { return b wins a ? b : a; }                              \
  __KLSP_DEVICE unsigned long long ull##name(unsigned long long a, unsigned long long b) { return b wins a ? b : a; }
__KLSP_EXTREME(min, <) __KLSP_EXTREME(max, >)

// Beyond standard C. Some C libraries have these on the host too.
#define __KLSP_EXTRA(name, SHAPE)                                                                                      \
  __device__ double name(SHAPE(double));                                                                         \
  __device__ float name(SHAPE(float));                                                                           \
  __device__ float name##f(SHAPE(float));
#define __KLSP_X(T) T
#define __KLSP_X_Y(T) T, T
#define __KLSP_X_Y_Z(T) T, T, T
#define __KLSP_X_Y_Z_W(T) T, T, T, T
#define __KLSP_ORDER_X(T) int, T
#define __KLSP_LIST(T) int, const T *
#define __KLSP_SPECIAL(name) __KLSP_EXTRA(name, __KLSP_X)
__KLSP_SPECIAL(cospi) __KLSP_SPECIAL(cyl_bessel_i0) __KLSP_SPECIAL(cyl_bessel_i1) __KLSP_SPECIAL(erfcinv)
__KLSP_SPECIAL(erfcx) __KLSP_SPECIAL(erfinv) __KLSP_SPECIAL(exp10) __KLSP_SPECIAL(j0) __KLSP_SPECIAL(j1)
__KLSP_SPECIAL(normcdf) __KLSP_SPECIAL(normcdfinv) __KLSP_SPECIAL(rcbrt) __KLSP_SPECIAL(sinpi) __KLSP_SPECIAL(y0)
__KLSP_SPECIAL(y1)
__KLSP_EXTRA(jn, __KLSP_ORDER_X) __KLSP_EXTRA(yn, __KLSP_ORDER_X) __KLSP_EXTRA(rhypot, __KLSP_X_Y)
__KLSP_EXTRA(norm3d, __KLSP_X_Y_Z) __KLSP_EXTRA(rnorm3d, __KLSP_X_Y_Z) __KLSP_EXTRA(norm4d, __KLSP_X_Y_Z_W)
__KLSP_EXTRA(rnorm4d, __KLSP_X_Y_Z_W) __KLSP_EXTRA(norm, __KLSP_LIST) __KLSP_EXTRA(rnorm, __KLSP_LIST)

#define __KLSP_RSQRT(T, name, builtin) __KLSP_DEVICE T r##name(T x) { return 1 / builtin(x); }
__KLSP_OVERLOADS(__KLSP_RSQRT, sqrt)

#define __KLSP_SINCOS(T, name, half_turn)                                                                              \
  __KLSP_DEVICE void name(T x, T *sine, T *cosine) { *sine = sin(x * T(half_turn)), *cosine = cos(x * T(half_turn)); }
__KLSP_SINCOS(double, sincos, 1) __KLSP_SINCOS(float, sincos, 1) __KLSP_SINCOS(float, sincosf, 1)
__KLSP_SINCOS(float, __sincosf, 1) __KLSP_SINCOS(double, sincospi, 3.141592653589793)
__KLSP_SINCOS(float, sincospi, 3.141592653589793) __KLSP_SINCOS(float, sincospif, 3.141592653589793)

// Fast, approximate forms.
#define __KLSP_FAST(name) __KLSP_DEVICE float __##name(float x) { return name(x); }
__KLSP_FAST(cosf) __KLSP_FAST(exp10f) __KLSP_FAST(expf) __KLSP_FAST(log10f) __KLSP_FAST(log2f) __KLSP_FAST(logf)
__KLSP_FAST(sinf) __KLSP_FAST(tanf) __KLSP_FAST(tanhf)
__KLSP_DEVICE float __powf(float x, float y) { return powf(x, y); }
__KLSP_DEVICE float __fdividef(float x, float y) { return x / y; }
__KLSP_DEVICE float fdividef(float x, float y) { return x / y; }
__KLSP_DEVICE float __saturatef(float x) { return fminf(fmaxf(x, 0), 1); }

// Arithmetic with a rounding mode in its name.
#define __KLSP_ROUNDED_AS(T, prefix, mode)                                                                             \
  __device__ T prefix##add_##mode(T, T), prefix##sub_##mode(T, T), prefix##mul_##mode(T, T), prefix##div_##mode(T, T), \
      prefix##rcp_##mode(T), prefix##sqrt_##mode(T);
#define __KLSP_ROUNDED(mode)                                                                                           \
  __KLSP_ROUNDED_AS(float, __f, mode) __KLSP_ROUNDED_AS(double, __d, mode)                                             \
  __device__ float __fmaf_##mode(float, float, float), __fmaf_ieee_##mode(float, float, float),                        \
      __frsqrt_##mode(float);                                                                                          \
  __device__ double __fma_##mode(double, double, double);
__KLSP_ROUNDED(rn) __KLSP_ROUNDED(rz) __KLSP_ROUNDED(ru) __KLSP_ROUNDED(rd)
