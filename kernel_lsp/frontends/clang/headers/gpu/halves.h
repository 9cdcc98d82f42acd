// One 16-bit floating-point type, `__KLSP_HALF`, and its pair. Arithmetic is only declared.
// `__KLSP_NAMED(__float2, _rn)` is `__float2half_rn` or `__float2bfloat16_rn`.

#define __H __KLSP_HALF
#define __P __KLSP_PAIR

#define __KLSP_PASTE(a, b) a##b
#define __KLSP_RAW(T) __KLSP_PASTE(T, _raw)
typedef struct { unsigned short x; } __KLSP_RAW(__H);
typedef struct __align__(4) { unsigned short x, y; } __KLSP_RAW(__P);

#ifndef __cplusplus
struct __H { unsigned short __x; };
struct __align__(4) __P { struct __H x, y; };
#else
#define __KLSP_ANYWHERE __host__ __device__
#define __KLSP_ARITHMETIC(T, op)                                                                                       \
  __KLSP_ANYWHERE T operator op(const T &, const T &), &operator op##=(T &, const T &);
#define __KLSP_OPERATORS(T)                                                                                            \
  __KLSP_ARITHMETIC(T, +) __KLSP_ARITHMETIC(T, -) __KLSP_ARITHMETIC(T, *) __KLSP_ARITHMETIC(T, /)                      \
  __KLSP_ANYWHERE T operator-(const T &), operator+(const T &), &operator++(T &), &operator--(T &);                    \
  __KLSP_ANYWHERE T operator++(T &, int), operator--(T &, int);                                                        \
  __KLSP_ANYWHERE bool operator==(const T &, const T &), operator!=(const T &, const T &),                             \
      operator<(const T &, const T &), operator<=(const T &, const T &), operator>(const T &, const T &),              \
      operator>=(const T &, const T &);

struct __H {
  __H() = default;
  template <class T, class = typename __klsp::enable_if<__klsp::is_number<T>::value>::type> __KLSP_ANYWHERE __H(T value);
  __KLSP_ANYWHERE operator float() const;
  // Templates, so that the type stays trivial to copy.
  template <class T, class = typename __klsp::enable_if<__is_same(T, __H)>::type> __KLSP_ANYWHERE void operator=(const T &other) volatile { __x = other.__x; }
  template <class T, class = typename __klsp::enable_if<__is_same(T, __H)>::type> __KLSP_ANYWHERE __H(volatile T &other) : __x(other.__x) {}
  template <class T, class = typename __klsp::enable_if<__is_same(T, __H)>::type> __KLSP_ANYWHERE __H &operator=(volatile T &other) { return __x = other.__x, *this; }
  template <class = void> __KLSP_ANYWHERE operator float() const volatile { return __H(__KLSP_RAW(__H){__x}); }
  __KLSP_ANYWHERE constexpr __H(const __KLSP_RAW(__H) &raw) : __x(raw.x) {}
  __KLSP_ANYWHERE operator __KLSP_RAW(__H)() const { return {__x}; }

protected:
  unsigned short __x;
};
struct __align__(4) __P {
  __H x, y;
  __P() = default;
  __KLSP_ANYWHERE constexpr __P(const __H &x, const __H &y) : x(x), y(y) {}
  __KLSP_ANYWHERE __P(const __KLSP_RAW(__P) &);
  __KLSP_ANYWHERE operator __KLSP_RAW(__P)() const;
};
// PyTorch's builds switch them off, and extensions then define their own.
#if !(defined(__CUDA_NO_HALF_OPERATORS__) || defined(__HIP_NO_HALF_OPERATORS__)) || defined(__KLSP_IS_BFLOAT)
__KLSP_OPERATORS(__H)
#endif
#if !defined(__CUDA_NO_HALF2_OPERATORS__) || defined(__KLSP_IS_BFLOAT)
__KLSP_OPERATORS(__P)
#endif

#define __KLSP_HALF_INTEGER(T, name, mode)                                                                             \
  __KLSP_ANYWHERE __H __KLSP_NAMED(__##name##2, mode)(T);                                                              \
  __KLSP_ANYWHERE T __KLSP_NAMED(__, 2##name##mode)(__H);
#define __KLSP_HALF_CONVERSIONS(mode)                                                                                  \
  __KLSP_ANYWHERE __H __KLSP_NAMED(__float2, mode)(float);                                                             \
  __KLSP_HALF_INTEGER(int, int, mode) __KLSP_HALF_INTEGER(unsigned, uint, mode)                                        \
  __KLSP_HALF_INTEGER(short, short, mode) __KLSP_HALF_INTEGER(unsigned short, ushort, mode)                            \
  __KLSP_HALF_INTEGER(long long, ll, mode) __KLSP_HALF_INTEGER(unsigned long long, ull, mode)
__KLSP_HALF_CONVERSIONS(_rn) __KLSP_HALF_CONVERSIONS(_rz) __KLSP_HALF_CONVERSIONS(_ru) __KLSP_HALF_CONVERSIONS(_rd)
__KLSP_ANYWHERE __H __KLSP_NAMED(__float2, )(float), __KLSP_NAMED(__double2, )(double), __KLSP_NAMED(__low2, )(__P),
    __KLSP_NAMED(__high2, )(__P), __KLSP_NAMED(__short_as_, )(short), __KLSP_NAMED(__ushort_as_, )(unsigned short);
__KLSP_ANYWHERE __P __KLSP_NAMED(__float2, 2_rn)(float), __KLSP_NAMED(__floats2, 2_rn)(float, float),
    __KLSP_NAMED(__float22, 2_rn)(float2), __KLSP_NAMED(__halves2, 2)(__H, __H), __KLSP_NAMED(make_, 2)(__H, __H),
    __KLSP_RENAMED(__, 2, 2)(__H);
__KLSP_ANYWHERE float __KLSP_NAMED(__, 2float)(__H), __low2float(__P), __high2float(__P);
__KLSP_ANYWHERE float2 __KLSP_NAMED(__, 22float2)(__P);
__KLSP_ANYWHERE short __KLSP_NAMED(__, _as_short)(__H);
__KLSP_ANYWHERE unsigned short __KLSP_NAMED(__, _as_ushort)(__H);

#define __KLSP_HALF_FUNCTIONS(T, Truth, n)                                                                             \
  __KLSP_ANYWHERE T __hadd##n(T, T), __hsub##n(T, T), __hmul##n(T, T), __h##n##div(T, T), __hfma##n(T, T, T),          \
      __hneg##n(T), __habs##n(T), __hmin##n(T, T), __hmax##n(T, T), h##n##sqrt(T), h##n##rsqrt(T), h##n##rcp(T),       \
      h##n##exp(T), h##n##exp2(T), h##n##log(T), h##n##log2(T), h##n##sin(T), h##n##cos(T), h##n##floor(T),            \
      h##n##ceil(T), h##n##rint(T), h##n##trunc(T);                                                                    \
  __KLSP_ANYWHERE Truth __heq##n(T, T), __hne##n(T, T), __hlt##n(T, T), __hle##n(T, T), __hgt##n(T, T),                \
      __hge##n(T, T), __hisnan##n(T);
__KLSP_HALF_FUNCTIONS(__H, bool, ) __KLSP_HALF_FUNCTIONS(__P, __P, 2)
__KLSP_ANYWHERE int __hisinf(__H);
__KLSP_ANYWHERE __P __KLSP_NAMED(__lows2, 2)(__P, __P), __KLSP_NAMED(__highs2, 2)(__P, __P), __KLSP_NAMED(__low2, 2)(__P),
    __KLSP_NAMED(__high2, 2)(__P), __lowhigh2highlow(__P), __hcmadd(__P, __P, __P);

#define __KLSP_HALF_VARIANTS(T, n)                                                                                     \
  __KLSP_ANYWHERE T __hadd##n##_rn(T, T), __hsub##n##_rn(T, T), __hmul##n##_rn(T, T), __hadd##n##_sat(T, T),           \
      __hsub##n##_sat(T, T), __hmul##n##_sat(T, T), __hfma##n##_sat(T, T, T), __hfma##n##_relu(T, T, T),               \
      __hmin##n##_nan(T, T), __hmax##n##_nan(T, T), h##n##exp10(T), h##n##log10(T), h##n##tanh(T), h##n##tanh_approx(T);
__KLSP_HALF_VARIANTS(__H, ) __KLSP_HALF_VARIANTS(__P, 2)
#define __KLSP_HALF_COMPARISON(name)                                                                                   \
  __KLSP_ANYWHERE bool __h##name##u(__H, __H), __hb##name##2(__P, __P), __hb##name##u2(__P, __P);                      \
  __KLSP_ANYWHERE __P __h##name##u2(__P, __P);                                                                         \
  __KLSP_ANYWHERE unsigned __h##name##2_mask(__P, __P), __h##name##u2_mask(__P, __P);
__KLSP_HALF_COMPARISON(eq) __KLSP_HALF_COMPARISON(ne) __KLSP_HALF_COMPARISON(lt) __KLSP_HALF_COMPARISON(le)
__KLSP_HALF_COMPARISON(gt) __KLSP_HALF_COMPARISON(ge)

#ifdef __KLSP_SHUFFLES
__KLSP_SHUFFLES(__H) __KLSP_SHUFFLES(__P)
__device__ __H atomicAdd(__H *, __H);
__device__ __P atomicAdd(__P *, __P);
#endif
#endif

#undef __H
#undef __P
#undef __KLSP_IS_BFLOAT
#undef __KLSP_HALF
#undef __KLSP_PAIR
#undef __KLSP_NAMED
#undef __KLSP_RENAMED
