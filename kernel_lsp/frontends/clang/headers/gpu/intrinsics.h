// Integer intrinsics, conversions, cached loads and stores, and other small device functions.
#pragma once

__KLSP_DEVICE int __popc(unsigned x) { return __builtin_popcount(x); }
__KLSP_DEVICE int __popcll(unsigned long long x) { return __builtin_popcountll(x); }
__KLSP_DEVICE int __clz(int x) { return x ? __builtin_clz(x) : 32; }
__KLSP_DEVICE int __clzll(long long x) { return x ? __builtin_clzll(x) : 64; }
__KLSP_DEVICE int __ffs(int x) { return __builtin_ffs(x); }
__KLSP_DEVICE int __ffsll(long long x) { return __builtin_ffsll(x); }
__KLSP_DEVICE unsigned __brev(unsigned x) { return __builtin_bitreverse32(x); }
__KLSP_DEVICE unsigned long long __brevll(unsigned long long x) { return __builtin_bitreverse64(x); }
__device__ int __mul24(int, int), __mulhi(int, int), __hadd(int, int), __rhadd(int, int);
__device__ unsigned __umul24(unsigned, unsigned), __umulhi(unsigned, unsigned), __uhadd(unsigned, unsigned),
    __urhadd(unsigned, unsigned), __sad(int, int, unsigned), __usad(unsigned, unsigned, unsigned),
    __byte_perm(unsigned, unsigned, unsigned), __fns(unsigned, unsigned, int),
    __funnelshift_l(unsigned, unsigned, unsigned), __funnelshift_lc(unsigned, unsigned, unsigned),
    __funnelshift_r(unsigned, unsigned, unsigned), __funnelshift_rc(unsigned, unsigned, unsigned);
__device__ long long __mul64hi(long long, long long);
__device__ unsigned long long __umul64hi(unsigned long long, unsigned long long);

#define __KLSP_BITS(To, name, From) __KLSP_DEVICE To name(From x) { return __builtin_bit_cast(To, x); }
__KLSP_BITS(int, __float_as_int, float) __KLSP_BITS(float, __int_as_float, int)
__KLSP_BITS(unsigned, __float_as_uint, float) __KLSP_BITS(float, __uint_as_float, unsigned)
__KLSP_BITS(long long, __double_as_longlong, double) __KLSP_BITS(double, __longlong_as_double, long long)
__device__ int __double2hiint(double), __double2loint(double);
__device__ double __hiloint2double(int high, int low);

#define __KLSP_CONVERSIONS_OF(T, name, mode)                                                                           \
  __device__ T __float2##name##_##mode(float), __double2##name##_##mode(double);                                       \
  __device__ float __##name##2float_##mode(T);                                                                         \
  __device__ double __##name##2double_##mode(T);
#define __KLSP_CONVERSIONS(mode)                                                                                       \
  __KLSP_CONVERSIONS_OF(int, int, mode) __KLSP_CONVERSIONS_OF(unsigned, uint, mode)                                    \
  __KLSP_CONVERSIONS_OF(long long, ll, mode) __KLSP_CONVERSIONS_OF(unsigned long long, ull, mode)                      \
  __device__ float __double2float_##mode(double);
__KLSP_CONVERSIONS(rn) __KLSP_CONVERSIONS(rz) __KLSP_CONVERSIONS(ru) __KLSP_CONVERSIONS(rd)

#define __KLSP_LOAD(name) template <class T> __KLSP_DEVICE T name(const T *from) { return *from; }
__KLSP_LOAD(__ldg) __KLSP_LOAD(__ldca) __KLSP_LOAD(__ldcg) __KLSP_LOAD(__ldcs) __KLSP_LOAD(__ldcv) __KLSP_LOAD(__ldlu)
#define __KLSP_STORE(name)                                                                                             \
  template <class T> __KLSP_DEVICE void name(T *to, typename __klsp::enable_if<true, T>::type value) { *to = value; }
__KLSP_STORE(__stwb) __KLSP_STORE(__stcg) __KLSP_STORE(__stcs) __KLSP_STORE(__stwt)

__device__ long long clock64();

#ifdef __HIP__
__device__ long long wall_clock64();
#else
__KLSP_DEVICE __attribute__((noreturn)) void __trap() { __builtin_trap(); }
__device__ void __brkpt(), __nanosleep(unsigned nanoseconds);
__device__ int __dp4a(int, int, int), __dp4a(char4, char4, int), __dp2a_lo(int, int, int), __dp2a_hi(int, int, int);
__device__ unsigned __dp4a(unsigned, unsigned, unsigned), __dp4a(uchar4, uchar4, unsigned);

#define __KLSP_SPACE(Name, name)                                                                                       \
  __device__ unsigned __is##Name(const void *);                                                                        \
  __device__ size_t __cvta_generic_to_##name(const void *);                                                            \
  __device__ void *__cvta_##name##_to_generic(size_t);
__KLSP_SPACE(Global, global) __KLSP_SPACE(Shared, shared) __KLSP_SPACE(Constant, constant) __KLSP_SPACE(Local, local)
__KLSP_SPACE(GridConstant, grid_constant)
__device__ unsigned __isClusterShared(const void *), __isCtaShared(const void *);

// Two 16-bit or four 8-bit lanes in one word.
#define __KLSP_LANES(name) __device__ unsigned __v##name##2(unsigned, unsigned), __v##name##4(unsigned, unsigned);
#define __KLSP_SIGNED_LANES(name) __KLSP_LANES(name##s) __KLSP_LANES(name##u)
__KLSP_LANES(add) __KLSP_LANES(sub) __KLSP_LANES(cmpeq) __KLSP_LANES(cmpne) __KLSP_LANES(addss)
__KLSP_LANES(addus) __KLSP_LANES(subss) __KLSP_LANES(subus) __KLSP_SIGNED_LANES(absdiff) __KLSP_SIGNED_LANES(avg)
__KLSP_SIGNED_LANES(min) __KLSP_SIGNED_LANES(max) __KLSP_SIGNED_LANES(sad) __KLSP_SIGNED_LANES(cmpgt)
__KLSP_SIGNED_LANES(cmpge) __KLSP_SIGNED_LANES(cmplt) __KLSP_SIGNED_LANES(cmple)
__KLSP_LANES(seteq) __KLSP_LANES(setne) __KLSP_LANES(haddu) __KLSP_SIGNED_LANES(setgt) __KLSP_SIGNED_LANES(setge)
__KLSP_SIGNED_LANES(setlt) __KLSP_SIGNED_LANES(setle)
#define __KLSP_UNARY_LANES(name) __device__ unsigned __v##name##2(unsigned), __v##name##4(unsigned);
__KLSP_UNARY_LANES(abs) __KLSP_UNARY_LANES(absss) __KLSP_UNARY_LANES(neg) __KLSP_UNARY_LANES(negss)

// The extremes of three operands, or of a sum and a third, that dynamic programming uses.
#define __KLSP_OF_THREE(name)                                                                                          \
  __device__ int name##_s32(int, int, int), name##_s32_relu(int, int, int);                                            \
  __device__ unsigned name##_u32(unsigned, unsigned, unsigned), name##_u16x2(unsigned, unsigned, unsigned),            \
      name##_s16x2(unsigned, unsigned, unsigned), name##_s16x2_relu(unsigned, unsigned, unsigned);
__KLSP_OF_THREE(__vimax3) __KLSP_OF_THREE(__vimin3) __KLSP_OF_THREE(__viaddmax) __KLSP_OF_THREE(__viaddmin)

__device__ int __isnanf(float), __isnan(double), __isinff(float), __isinf(double), __finitef(float), __finite(double);
__device__ unsigned __dp2a_lo(unsigned, unsigned, unsigned), __dp2a_hi(unsigned, unsigned, unsigned);
__device__ void __prof_trigger(int);
#endif
