// CUB's operators, traits and warp primitives, in the namespace `__KLSP_CUB`. What lanes exchange is opaque.

namespace __KLSP_CUB {
#define __KLSP_CUB_OPERATOR(Name, result)                                                                              \
  struct Name {                                                                                                        \
    template <class A, class B> __host__ __device__ auto operator()(const A &a, const B &b) const { return result; }   \
  };
template <class Key, class Value> struct KeyValuePair {
  Key key;
  Value value;
  KeyValuePair() = default;
  __host__ __device__ KeyValuePair(const Key &key, const Value &value) : key(key), value(value) {}
};
__KLSP_CUB_OPERATOR(Sum, a + b) __KLSP_CUB_OPERATOR(Difference, a - b) __KLSP_CUB_OPERATOR(Division, a / b)
__KLSP_CUB_OPERATOR(Max, a < b ? b : a) __KLSP_CUB_OPERATOR(Min, b < a ? b : a)
__KLSP_CUB_OPERATOR(Equality, a == b) __KLSP_CUB_OPERATOR(Inequality, a != b)
__KLSP_CUB_OPERATOR(ArgMax, a.value < b.value ? b : a) __KLSP_CUB_OPERATOR(ArgMin, b.value < a.value ? b : a)

struct NullType {};
template <int N> struct Int2Type { enum { VALUE = N }; };
template <int N> struct PowerOfTwo { enum { VALUE = (N & (N - 1)) == 0 }; };
template <int N> struct Log2 { enum { VALUE = N > 1 ? 32 - __builtin_clz(N - 1) : 0 }; };
template <class T> struct Uninitialized {
  alignas(T) char storage[sizeof(T)];
  __host__ __device__ T &Alias() { return reinterpret_cast<T &>(*this); }
};
enum CacheLoadModifier { LOAD_DEFAULT, LOAD_CA, LOAD_CG, LOAD_CS, LOAD_CV, LOAD_LDG, LOAD_VOLATILE };
enum CacheStoreModifier { STORE_DEFAULT, STORE_WB, STORE_CG, STORE_CS, STORE_WT, STORE_VOLATILE };
template <CacheLoadModifier, class Input> __device__ auto ThreadLoad(Input from) { return *from; }
template <CacheStoreModifier, class Output, class T> __device__ void ThreadStore(Output to, T value) { *to = value; }

__KLSP_DEVICE int RowMajorTid(int x, int y, int z) {
  return (z > 1 ? threadIdx.z * x * y : 0) + (y > 1 ? threadIdx.y * x : 0) + threadIdx.x;
}
__KLSP_DEVICE unsigned LaneId() { return RowMajorTid(blockDim.x, blockDim.y, blockDim.z) % __KLSP_WARP_SIZE; }
__KLSP_DEVICE unsigned WarpId() { return RowMajorTid(blockDim.x, blockDim.y, blockDim.z) / __KLSP_WARP_SIZE; }
__KLSP_DEVICE void CTA_SYNC() { __syncthreads(); }
__KLSP_DEVICE void WARP_SYNC(unsigned lanes) { __syncwarp(lanes); }
template <int Width, class T> __device__ T ShuffleIndex(T value, int, unsigned) { return __klsp::exchanged(value); }
template <int Width, class T> __device__ T ShuffleUp(T value, int, int, unsigned) { return __klsp::exchanged(value); }
template <int Width, class T> __device__ T ShuffleDown(T value, int, int, unsigned) { return __klsp::exchanged(value); }

template <class T, class Combine> __device__ T __across_warp(T value, Combine combine) {
  return __klsp::exchanged<T>(combine(value, __klsp::exchanged(value)));
}
template <class T, int N, class Combine> __device__ T __across_items(T (&items)[N], Combine combine) {
  T total = items[0];
  for (int i = 1; i < N; i++) total = combine(total, items[i]);
  return total;
}

template <class T, int Width = __KLSP_WARP_SIZE, int = 0> struct WarpReduce {
  struct TempStorage {};
  __device__ WarpReduce(TempStorage &) {}
  template <class Combine> __device__ T Reduce(T value, Combine combine, int = 0) { return __across_warp(value, combine); }
  __device__ T Sum(T value, int = 0) { return Reduce(value, __KLSP_CUB::Sum()); }
  __device__ T Max(T value, int = 0) { return Reduce(value, __KLSP_CUB::Max()); }
  __device__ T Min(T value, int = 0) { return Reduce(value, __KLSP_CUB::Min()); }
  template <class Flag> __device__ T HeadSegmentedSum(T value, Flag) { return Sum(value); }
  template <class Flag> __device__ T TailSegmentedSum(T value, Flag) { return Sum(value); }
  template <class Flag, class Op> __device__ T HeadSegmentedReduce(T value, Flag, Op op) { return Reduce(value, op); }
  template <class Flag, class Op> __device__ T TailSegmentedReduce(T value, Flag, Op op) { return Reduce(value, op); }
};

template <class T, int Width = __KLSP_WARP_SIZE, int = 0> struct WarpScan {
  struct TempStorage {};
  __device__ WarpScan(TempStorage &) {}
  __device__ T Broadcast(T value, unsigned) { return __klsp::exchanged(value); }
#define __KLSP_CUB_WARP_SCAN(Kind)                                                                                     \
  template <class Op> __device__ void Kind##Scan(T in, T &out, Op op) { out = __across_warp(in, op); }                 \
  template <class Op> __device__ void Kind##Scan(T in, T &out, Op op, T &total) { total = Broadcast(out = __across_warp(in, op), 0); } \
  template <class Op> __device__ void Kind##Scan(T in, T &out, T, Op op) { Kind##Scan(in, out, op); }                  \
  template <class Op> __device__ void Kind##Scan(T in, T &out, T, Op op, T &total) { Kind##Scan(in, out, op, total); } \
  __device__ void Kind##Sum(T in, T &out) { Kind##Scan(in, out, Sum()); }                                              \
  __device__ void Kind##Sum(T in, T &out, T &total) { Kind##Scan(in, out, Sum(), total); }
  __KLSP_CUB_WARP_SCAN(Inclusive) __KLSP_CUB_WARP_SCAN(Exclusive)
  template <class Op> __device__ void Scan(T in, T &with, T &without, Op op) { InclusiveScan(in, with, op, without); }
  template <class Op> __device__ void Scan(T in, T &with, T &without, T, Op op) { Scan(in, with, without, op); }
};
} // namespace __KLSP_CUB
