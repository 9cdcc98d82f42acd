// The device API of cuRAND and hipRAND. `__RAND(name)` is `curandname` or `hiprandname`. The states have cuRAND's sizes.

#define __KLSP_DRAWS(State, suffix, ...)                                                                               \
  __device__ float __RAND(suffix)(State *__VA_ARGS__);                                                                 \
  __device__ float2 __RAND(suffix##2)(State *__VA_ARGS__);                                                             \
  __device__ float4 __RAND(suffix##4)(State *__VA_ARGS__);                                                             \
  __device__ double __RAND(suffix##_double)(State *__VA_ARGS__);                                                       \
  __device__ double2 __RAND(suffix##2_double)(State *__VA_ARGS__);
#define __KLSP_GENERATOR(State, Alias, alignment, bytes)                                                               \
  typedef struct __align__(alignment) State { unsigned __words[bytes / 4]; } Alias;                                    \
  __device__ void __RAND(_init)(unsigned long long seed, unsigned long long sequence, unsigned long long offset, State *); \
  __device__ void skipahead(unsigned long long, State *), skipahead_sequence(unsigned long long, State *);             \
  __device__ unsigned __RAND()(State *), __RAND(_poisson)(State *, double);                                            \
  __device__ uint4 __RAND(4)(State *);                                                                                 \
  __KLSP_DRAWS(State, _uniform, ) __KLSP_DRAWS(State, _normal, ) __KLSP_DRAWS(State, _log_normal, , double, double)

__KLSP_GENERATOR(__RAND(StateXORWOW), __RAND(StateXORWOW_t), 8, 48)
__KLSP_GENERATOR(__RAND(StateMRG32k3a), __RAND(StateMRG32k3a_t), 8, 48)
__KLSP_GENERATOR(__RAND(StatePhilox4_32_10), __RAND(StatePhilox4_32_10_t), 16, 64)
__KLSP_GENERATOR(__RAND(StateSobol32), __RAND(StateSobol32_t), 4, 140)
typedef __RAND(StateXORWOW) __RAND(State), __RAND(State_t);
typedef unsigned __RAND(DirectionVectors32_t)[32];
__device__ void __RAND(_init)(unsigned *directions, unsigned offset, __RAND(StateSobol32) *);
#undef __RAND
