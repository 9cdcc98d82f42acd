// Complex numbers on top of `float2` and `double2`. `__GPU(Name)` is `cuName` or `hipName`.

typedef float2 __GPU(FloatComplex), __GPU(Complex);
typedef double2 __GPU(DoubleComplex);

#define __KLSP_COMPLEX(T, Name, f)                                                                                     \
  __KLSP_BOTH T##2 __GPU_MAKE(Name)(T real, T imaginary) { return make_##T##2(real, imaginary); }                      \
  __KLSP_BOTH T __GPU(Creal##f)(T##2 z) { return z.x; }                                                                \
  __KLSP_BOTH T __GPU(Cimag##f)(T##2 z) { return z.y; }                                                                \
  __KLSP_BOTH T __GPU(Cabs##f)(T##2 z) { return __builtin_sqrt##f(z.x * z.x + z.y * z.y); }                            \
  __KLSP_BOTH T##2 __GPU(Conj##f)(T##2 z) { return make_##T##2(z.x, -z.y); }                                           \
  __KLSP_BOTH T##2 __GPU(Cadd##f)(T##2 a, T##2 b) { return make_##T##2(a.x + b.x, a.y + b.y); }                        \
  __KLSP_BOTH T##2 __GPU(Csub##f)(T##2 a, T##2 b) { return make_##T##2(a.x - b.x, a.y - b.y); }                        \
  __KLSP_BOTH T##2 __GPU(Cmul##f)(T##2 a, T##2 b) { return make_##T##2(a.x * b.x - a.y * b.y, a.x * b.y + a.y * b.x); } \
  __KLSP_BOTH T##2 __GPU(Cfma##f)(T##2 a, T##2 b, T##2 c) { return __GPU(Cadd##f)(__GPU(Cmul##f)(a, b), c); }          \
  __KLSP_BOTH T##2 __GPU(Cdiv##f)(T##2 a, T##2 b) {                                                                    \
    T norm = b.x * b.x + b.y * b.y;                                                                                    \
    return __GPU(Cmul##f)(a, make_##T##2(b.x / norm, -b.y / norm));                                                    \
  }
__KLSP_COMPLEX(float, FloatComplex, f) __KLSP_COMPLEX(double, DoubleComplex, )

__KLSP_BOTH float2 __GPU_MAKE(Complex)(float real, float imaginary) { return make_float2(real, imaginary); }
__KLSP_BOTH float2 __GPU(ComplexDoubleToFloat)(double2 z) { return make_float2((float)z.x, (float)z.y); }
__KLSP_BOTH double2 __GPU(ComplexFloatToDouble)(float2 z) { return make_double2(z.x, z.y); }
