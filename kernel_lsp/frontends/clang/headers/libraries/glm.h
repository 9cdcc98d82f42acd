// glm's vectors, matrices and quaternions, with the functions of GLSL.
#pragma once
#pragma clang system_header

#include <cmath>
#include <cstdint>
#include <type_traits>

#include "../gpu/qualifiers.h"

#define GLM_VERSION 998
#define __GLM __host__ __device__ inline
#define __GLM_EACH(count) for (int i = 0; i < count; i++)

namespace glm {
typedef int length_t;
typedef unsigned uint;
enum qualifier { packed_highp, highp = packed_highp, defaultp = highp };
template <class T, class R = T> using __if_number = typename std::enable_if<std::is_arithmetic<T>::value, R>::type;
template <class T> using __given = typename std::enable_if<true, T>::type;

template <int N, class T> struct __parts;
template <class T> struct __parts<1, T> { union { T x, r, s; }; };
template <class T> struct __parts<2, T> { union { T x, r, s; }; union { T y, g, t; }; };
template <class T> struct __parts<3, T> { union { T x, r, s; }; union { T y, g, t; }; union { T z, b, p; }; };
template <class T> struct __parts<4, T> { union { T x, r, s; }; union { T y, g, t; }; union { T z, b, p; }; union { T w, a, q; }; };

template <int N, class T, qualifier = defaultp> struct vec : __parts<N, T> {
  typedef T value_type;
  vec() = default;
  template <class U, class = __if_number<U>> __GLM explicit vec(U all) { __GLM_EACH(N) (*this)[i] = all; }
  template <int M, class U, class = __if_number<U, char[M >= N ? 1 : -1]>> __GLM vec(const vec<M, U> &other) { __fill(0, other); }
  template <class A, class B, class... Rest> __GLM constexpr vec(const A &a, const B &b, const Rest &...rest) : __parts<N, T>{} {
    if constexpr (sizeof...(rest) + 2 == N) static_cast<__parts<N, T> &>(*this) = {{T(a)}, {T(b)}, {T(rest)}...};
    else {
      int at = __fill(__fill(0, a), b);
      ((at = __fill(at, rest)), ...);
    }
  }
  static constexpr int length() { return N; }
  __GLM T &operator[](int i) { return reinterpret_cast<T *>(this)[i]; }
  __GLM const T &operator[](int i) const { return reinterpret_cast<const T *>(this)[i]; }
  __GLM int __fill(int at, T part) { return (*this)[at] = part, at + 1; }
  template <int M, class U> __GLM int __fill(int at, const vec<M, U> &part) {
    __GLM_EACH(M && at < N) (*this)[at++] = part[i];
    return at;
  }
};

template <int C, int R, class T, qualifier = defaultp> struct mat {
  typedef vec<R, T> col_type;
  col_type value[C];
  mat() = default;
  template <class U, class = __if_number<U>> __GLM explicit mat(U diagonal) { __GLM_EACH(C * R) value[i / R][i % R] = i / R == i % R ? diagonal : 0; }
  template <int D, int S, class U> __GLM mat(const mat<D, S, U> &other) : mat(1) {
    __GLM_EACH(C * R) if (i / R < D && i % R < S) value[i / R][i % R] = other[i / R][i % R];
  }
  template <class A, class B, class... Rest> __GLM mat(const A &a, const B &b, const Rest &...rest) {
    typedef typename std::conditional<sizeof...(rest) + 2 == C, col_type, T>::type Part;
    const Part parts[] = {Part(a), Part(b), Part(rest)...};
    __builtin_memcpy(value, parts, sizeof(value));
  }
  __GLM col_type &operator[](int i) { return value[i]; }
  __GLM const col_type &operator[](int i) const { return value[i]; }
};

template <class T, qualifier = defaultp> struct qua {
  T x, y, z, w;
  qua() = default;
  __GLM constexpr qua(T w, T x, T y, T z) : x(x), y(y), z(z), w(w) {}
};
typedef qua<float> quat;
typedef qua<double> dquat;

#define __GLM_VECTORS(prefix, T) typedef vec<2, T> prefix##vec2; typedef vec<3, T> prefix##vec3; typedef vec<4, T> prefix##vec4;
__GLM_VECTORS(, float) __GLM_VECTORS(f, float) __GLM_VECTORS(d, double) __GLM_VECTORS(i, int) __GLM_VECTORS(u, unsigned)
__GLM_VECTORS(b, bool) __GLM_VECTORS(u8, uint8_t)
#define __GLM_MATRICES(prefix, T, C)                                                                                   \
  typedef mat<C, C, T> prefix##mat##C; typedef mat<C, 2, T> prefix##mat##C##x2;                                        \
  typedef mat<C, 3, T> prefix##mat##C##x3; typedef mat<C, 4, T> prefix##mat##C##x4;
__GLM_MATRICES(, float, 2) __GLM_MATRICES(, float, 3) __GLM_MATRICES(, float, 4)
__GLM_MATRICES(d, double, 2) __GLM_MATRICES(d, double, 3) __GLM_MATRICES(d, double, 4)

#define __VEC template <int N, class T> __GLM
#define __MAT template <int C, int R, class T> __GLM
#define __V vec<N, T>
#define __M mat<C, R, T>
// The body of a function that replaces each part of its parameter `a`.
#define __GLM_MAP(count, ...) { __GLM_EACH(count) a[i] = __VA_ARGS__; return a; }
#define __GLM_OPERATOR(op)                                                                                             \
  __VEC __V operator op(__V a, const __V &b) __GLM_MAP(N, a[i] op b[i])                                                \
  __VEC __V operator op(__V a, __given<T> b) __GLM_MAP(N, a[i] op b)                                                   \
  __VEC __V operator op(__given<T> b, __V a) __GLM_MAP(N, b op a[i])                                                   \
  __MAT __M operator op(__M a, __given<T> b) __GLM_MAP(C, a[i] op b)                                                   \
  __MAT __M operator op(__given<T> b, __M a) __GLM_MAP(C, b op a[i])                                                   \
  template <int N, class T, class U> __GLM __V &operator op##=(__V &a, const U &b) { return a = a op __V(b); }         \
  template <int C, int R, class T, class U> __GLM __M &operator op##=(__M &a, const U &b) { return a = a op b; }
__GLM_OPERATOR(+) __GLM_OPERATOR(-) __GLM_OPERATOR(*) __GLM_OPERATOR(/) __GLM_OPERATOR(%)
__VEC __V operator-(__V a) __GLM_MAP(N, -a[i])
__VEC bool operator==(const __V &a, const __V &b) { __GLM_EACH(N) if (a[i] != b[i]) return false; return true; }
__VEC bool operator!=(const __V &a, const __V &b) { return !(a == b); }

#define __GLM_UNARY(name, ...)                                                                                         \
  template <class T> __GLM __if_number<T> name(T x) { return __VA_ARGS__; }                                            \
  __VEC __V name(__V a) __GLM_MAP(N, glm::name(a[i]))
#define __GLM_LIBC(name) using std::name; __VEC __V name(__V a) __GLM_MAP(N, std::name(a[i]))
__GLM_LIBC(sqrt) __GLM_LIBC(exp) __GLM_LIBC(exp2) __GLM_LIBC(log) __GLM_LIBC(log2) __GLM_LIBC(sin) __GLM_LIBC(cos)
__GLM_LIBC(tan) __GLM_LIBC(asin) __GLM_LIBC(acos) __GLM_LIBC(atan) __GLM_LIBC(floor) __GLM_LIBC(ceil) __GLM_LIBC(round)
__GLM_LIBC(abs) __GLM_UNARY(sign, (x > 0) - (x < 0)) __GLM_UNARY(fract, x - floor(x)) __GLM_UNARY(inversesqrt, 1 / sqrt(x))
template <class T> __GLM constexpr T pi() { return 3.141592653589793; }
__GLM_UNARY(radians, x * pi<T>() / 180) __GLM_UNARY(degrees, x * 180 / pi<T>())
#define __GLM_BINARY(name, ...)                                                                                        \
  template <class T> __GLM __if_number<T> name(T x, T y) { return __VA_ARGS__; }                                       \
  __VEC __V name(__V a, const __V &b) __GLM_MAP(N, glm::name(a[i], b[i]))                                              \
  __VEC __V name(__V a, __given<T> b) __GLM_MAP(N, glm::name(a[i], b))
__GLM_BINARY(min, y < x ? y : x) __GLM_BINARY(max, x < y ? y : x) __GLM_BINARY(pow, std::pow(x, y))
__GLM_BINARY(mod, x - y * floor(x / y)) __GLM_BINARY(step, y >= x)
template <class T, class U> __GLM T clamp(T x, U low, U high) { return glm::min(glm::max(x, low), high); }
template <class T, class U> __GLM T mix(T x, T y, U share) { return x + (y - x) * share; }

__VEC T dot(const __V &a, const __V &b) { T sum = 0; __GLM_EACH(N) sum += a[i] * b[i]; return sum; }
__VEC T length2(const __V &a) { return dot(a, a); }
__VEC T length(const __V &a) { return sqrt(dot(a, a)); }
__VEC T distance(const __V &a, const __V &b) { return length(a - b); }
__VEC __V normalize(const __V &a) { return a / length(a); }
__VEC __V reflect(const __V &a, const __V &normal) { return a - normal * (2 * dot(a, normal)); }
__VEC __V cross(const __V &a, const __V &b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
__VEC T *value_ptr(__V &a) { return &a[0]; }
__VEC const T *value_ptr(const __V &a) { return &a[0]; }
#define __GLM_MAKE(N)                                                                                                  \
  template <class T> __GLM vec<N, T> make_vec##N(const T *from) { vec<N, T> a; __GLM_MAP(N, from[i]) }                 \
  template <class T> __GLM mat<N, N, T> make_mat##N(const T *from) { mat<N, N, T> a; __GLM_MAP(N, make_vec##N(from + i * N)) }
__GLM_MAKE(2) __GLM_MAKE(3) __GLM_MAKE(4)

__MAT __M operator+(__M a, const __M &b) __GLM_MAP(C, a[i] + b[i])
__MAT __M operator-(__M a, const __M &b) __GLM_MAP(C, a[i] - b[i])
__MAT __M operator-(__M a) __GLM_MAP(C, -a[i])
__MAT __M matrixCompMult(__M a, const __M &b) __GLM_MAP(C, a[i] * b[i])
__MAT __M outerProduct(const vec<R, T> &column, const vec<C, T> &row) { __M a; __GLM_MAP(C, column * row[i]) }
__MAT vec<R, T> operator*(const __M &m, const vec<C, T> &v) { vec<R, T> a(0); __GLM_EACH(C) a += m[i] * v[i]; return a; }
__MAT vec<C, T> operator*(const vec<R, T> &v, const __M &m) { vec<C, T> a; __GLM_MAP(C, dot(v, m[i])) }
template <int C, int R, int K, class T> __GLM __M operator*(const mat<K, R, T> &m, const mat<C, K, T> &n) { __M a; __GLM_MAP(C, m * n[i]) }
__MAT mat<R, C, T> transpose(const __M &m) { mat<R, C, T> a; __GLM_EACH(C * R) a[i % R][i / R] = m[i / R][i % R]; return a; }
__MAT T *value_ptr(__M &a) { return &a[0][0]; }
__MAT const T *value_ptr(const __M &a) { return &a[0][0]; }

// Only declared.
template <int N, class T> __host__ __device__ mat<N, N, T> inverse(mat<N, N, T>);
template <int N, class T> __host__ __device__ T determinant(mat<N, N, T>);
template <class T> __host__ __device__ qua<T> normalize(qua<T>);
template <class T> __host__ __device__ qua<T> conjugate(qua<T>);
template <class T> __host__ __device__ qua<T> operator*(qua<T>, qua<T>);
template <class T> __host__ __device__ vec<3, T> operator*(qua<T>, vec<3, T>);
template <class T> __host__ __device__ mat<3, 3, T> mat3_cast(qua<T>);
template <class T> __host__ __device__ qua<T> quat_cast(mat<3, 3, T>);
} // namespace glm

#undef __VEC
#undef __MAT
#undef __V
#undef __M
