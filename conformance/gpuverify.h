// What GPUVerify's own headers declare and today's CUDA does not: texture references, and arithmetic on vectors.
template <class T, int Rank = 1, int Mode = 0> struct __attribute__((device_builtin_texture_type)) texture {
  unsigned long long handle;
};
template <class T, int Mode> struct __texel { typedef T type; };
template <class T> struct __texel<T, 1> { typedef float4 type; };
#define __FETCH(name)                                                                                                  \
  template <class T, int Rank, int Mode, class... At>                                                                  \
  __device__ typename __texel<T, Mode>::type name(texture<T, Rank, Mode>, At... at) {                                  \
    return name<typename __texel<T, Mode>::type>(cudaTextureObject_t(), at...);                                        \
  }
__FETCH(tex1Dfetch) __FETCH(tex1D) __FETCH(tex2D) __FETCH(tex3D)

#define __OPERATORS(T, op)                                                                                             \
  __device__ T operator op(T, T), operator op(T, float), operator op(float, T);                                        \
  template <class U> __device__ void operator op##=(T &left, U right) { left = left op right; }
#define __VECTOR(T)                                                                                                    \
  __OPERATORS(T, +) __OPERATORS(T, -) __OPERATORS(T, *) __OPERATORS(T, /)                                              \
  __device__ T make_##T(float), operator-(T), normalize(T), lerp(T, T, float);                                         \
  __device__ float dot(T, T), length(T);
__VECTOR(float2) __VECTOR(float3) __VECTOR(float4)
__device__ float3 make_float3(float4), cross(float3, float3);
__device__ float4 make_float4(float3, float);

struct curandState { unsigned words[12]; };
__device__ float curand_uniform(curandState *);
__device__ double curand_uniform_double(curandState *);
