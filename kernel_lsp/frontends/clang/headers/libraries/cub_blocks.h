// CUB's block primitives. Each has a barrier where CUB's has one, and leaves its storage in use where CUB's does.

namespace __KLSP_CUB {
enum BlockLoadAlgorithm {
  BLOCK_LOAD_DIRECT, BLOCK_LOAD_STRIPED, BLOCK_LOAD_VECTORIZE, BLOCK_LOAD_TRANSPOSE, BLOCK_LOAD_WARP_TRANSPOSE,
  BLOCK_LOAD_WARP_TRANSPOSE_TIMESLICED
};
enum BlockStoreAlgorithm {
  BLOCK_STORE_DIRECT, BLOCK_STORE_STRIPED, BLOCK_STORE_VECTORIZE, BLOCK_STORE_TRANSPOSE, BLOCK_STORE_WARP_TRANSPOSE,
  BLOCK_STORE_WARP_TRANSPOSE_TIMESLICED
};
enum BlockReduceAlgorithm { BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY, BLOCK_REDUCE_RAKING, BLOCK_REDUCE_WARP_REDUCTIONS };
enum BlockScanAlgorithm { BLOCK_SCAN_RAKING, BLOCK_SCAN_RAKING_MEMOIZE, BLOCK_SCAN_WARP_SCANS };
enum BlockHistogramAlgorithm { BLOCK_HISTO_SORT, BLOCK_HISTO_ATOMIC };

// Where item `i` of a thread stands in the tile. Stripes one thread wide are the blocked arrangement.
__KLSP_DEVICE int __place(int stripe, int items, int thread, int i) {
  return thread / stripe * stripe * items + i * stripe + thread % stripe;
}
#define __KLSP_CUB_EACH for (int i = 0; i < N; i++)
#define __KLSP_CUB_DIRECT(Name, stripe, ...)                                                                           \
  template <__VA_ARGS__ class Input, class T, int N>                                                                   \
  __device__ void LoadDirect##Name(int thread, Input from, T (&items)[N]) {                                            \
    __KLSP_CUB_EACH items[i] = from[__place(stripe, N, thread, i)];                                                    \
  }                                                                                                                    \
  template <__VA_ARGS__ class Input, class T, int N, class... Default>                                                 \
  __device__ void LoadDirect##Name(int thread, Input from, T (&items)[N], int valid, Default... otherwise) {           \
    __KLSP_CUB_EACH {                                                                                                  \
      (void(items[i] = otherwise), ...);                                                                               \
      if (int at = __place(stripe, N, thread, i); at < valid) items[i] = from[at];                                     \
    }                                                                                                                  \
  }                                                                                                                    \
  template <__VA_ARGS__ class Output, class T, int N, class... Count>                                                  \
  __device__ void StoreDirect##Name(int thread, Output to, T (&items)[N], Count... valid) {                            \
    __KLSP_CUB_EACH if (int at = __place(stripe, N, thread, i); (... && (at < int(valid)))) to[at] = items[i];         \
  }
__KLSP_CUB_DIRECT(Blocked, 1, ) __KLSP_CUB_DIRECT(Striped, Threads, int Threads, )
__KLSP_CUB_DIRECT(WarpStriped, __KLSP_WARP_SIZE, )

// What each primitive starts with. Without storage from its caller it has its own.
#define __KLSP_CUB_BLOCK(Name, ...)                                                                                    \
  static constexpr int __threads = X * Y * Z, __lanes = __threads < __KLSP_WARP_SIZE ? __threads : __KLSP_WARP_SIZE,   \
                       __warps = (__threads + __lanes - 1) / __lanes;                                                  \
  struct TempStorage { __VA_ARGS__; };                                                                                 \
  TempStorage &__storage;                                                                                              \
  static __device__ int __rank() { return RowMajorTid(X, Y, Z); }                                                    \
  static __device__ TempStorage &__own_storage() {                                                                     \
    __shared__ TempStorage storage;                                                                                    \
    return storage;                                                                                                    \
  }                                                                                                                    \
  __device__ Name() : __storage(__own_storage()) {}                                                                    \
  __device__ Name(TempStorage &storage) : __storage(storage) {}

template <class T, int X, int N, bool Sliced = false, int Y = 1, int Z = 1, int = 0> struct BlockExchange {
  __KLSP_CUB_BLOCK(BlockExchange, Uninitialized<T> tile[Sliced ? 1 : __threads * N])
  // Warps that take turns at a smaller storage have only their barriers here.
  template <class U, class From, class To> __device__ void __move(U (&in)[N], U (&out)[N], bool in_warps, From from, To to) {
    if (!Sliced) __KLSP_CUB_EACH __storage.tile[from(i)].Alias() = in[i];
    if (in_warps && !Sliced) __syncwarp();
    else __syncthreads();
    __KLSP_CUB_EACH out[i] = Sliced ? __klsp::exchanged(in[i]) : U(__storage.tile[to(i)].Alias());
  }
  template <int Stripe> struct __striped {
    __device__ int operator()(int i) const { return __place(Stripe, N, __rank(), i); }
  };
#define __KLSP_CUB_EXCHANGE(Name, in_warps, from, to)                                                                  \
  template <class U> __device__ void Name(U (&in)[N], U (&out)[N]) { __move(in, out, in_warps, __striped<from>(), __striped<to>()); } \
  __device__ void Name(T (&items)[N]) { Name(items, items); }
  __KLSP_CUB_EXCHANGE(StripedToBlocked, false, __threads, 1) __KLSP_CUB_EXCHANGE(BlockedToStriped, false, 1, __threads)
  __KLSP_CUB_EXCHANGE(WarpStripedToBlocked, true, __lanes, 1) __KLSP_CUB_EXCHANGE(BlockedToWarpStriped, true, 1, __lanes)
#define __KLSP_CUB_SCATTER(Name, to)                                                                                   \
  template <class U, class Rank> __device__ void Name(U (&in)[N], U (&out)[N], Rank (&ranks)[N]) {                     \
    __move(in, out, false, [&](int i) { return ranks[i]; }, __striped<to>());                                          \
  }                                                                                                                    \
  template <class Rank> __device__ void Name(T (&items)[N], Rank (&ranks)[N]) { Name(items, items, ranks); }
  __KLSP_CUB_SCATTER(ScatterToBlocked, 1) __KLSP_CUB_SCATTER(ScatterToStriped, __threads)
};

// Loads and stores number their algorithms alike.
#define __KLSP_CUB_TRANSFER(Name)                                                                                      \
  static constexpr int __how = Algorithm;                                                                              \
  static constexpr bool __by_block = __how == BLOCK_LOAD_TRANSPOSE, __by_warp = __how > BLOCK_LOAD_TRANSPOSE;          \
  typedef BlockExchange<T, X, N, !__by_block && __how != BLOCK_LOAD_WARP_TRANSPOSE, Y, Z> __Exchange;                  \
  __KLSP_CUB_BLOCK(Name, typename __Exchange::TempStorage exchange)                                                    \
  static constexpr int __stripe = __by_warp ? __lanes : __by_block || __how == BLOCK_LOAD_STRIPED ? __threads : 1;

template <class T, int X, int N, BlockLoadAlgorithm Algorithm = BLOCK_LOAD_DIRECT, int Y = 1, int Z = 1, int = 0>
struct BlockLoad {
  __KLSP_CUB_TRANSFER(BlockLoad)
  template <class Input, class... Guard> __device__ void Load(Input from, T (&items)[N], Guard... guard) {
    LoadDirectStriped<__stripe>(__rank(), from, items, guard...);
    if constexpr (__by_block) __Exchange(__storage.exchange).StripedToBlocked(items);
    if constexpr (__by_warp) __Exchange(__storage.exchange).WarpStripedToBlocked(items);
  }
};

template <class T, int X, int N, BlockStoreAlgorithm Algorithm = BLOCK_STORE_DIRECT, int Y = 1, int Z = 1, int = 0>
struct BlockStore {
  __KLSP_CUB_TRANSFER(BlockStore)
  template <class Output, class... Guard> __device__ void Store(Output to, T (&items)[N], Guard... guard) {
    if constexpr (__by_block) __Exchange(__storage.exchange).BlockedToStriped(items);
    if constexpr (__by_warp) __Exchange(__storage.exchange).BlockedToWarpStriped(items);
    if constexpr ((__by_block || __by_warp) && sizeof...(guard)) __syncthreads();
    StoreDirectStriped<__stripe>(__rank(), to, items, guard...);
  }
};

template <class T, int X, BlockReduceAlgorithm Algorithm = BLOCK_REDUCE_WARP_REDUCTIONS, int Y = 1, int Z = 1, int = 0>
struct BlockReduce {
  __KLSP_CUB_BLOCK(BlockReduce, Uninitialized<T> of_warp[__warps])
  template <class Op> __device__ T Reduce(T value, Op op, int = 0) {
    value = __across_warp(value, op);
    if (Algorithm != BLOCK_REDUCE_WARP_REDUCTIONS && __warps == 1) return value;
    if (__rank() % __lanes == 0) __storage.of_warp[__rank() / __lanes].Alias() = value;
    __syncthreads();
    if (__rank() == 0)
      for (int warp = 1; warp < __warps; warp++) value = op(value, __storage.of_warp[warp].Alias());
    return value;
  }
  template <int N, class Op> __device__ T Reduce(T (&items)[N], Op op) { return Reduce(__across_items(items, op), op); }
  template <int N> __device__ T Sum(T (&items)[N]) { return Reduce(items, __KLSP_CUB::Sum()); }
  __device__ T Sum(T value, int = 0) { return Reduce(value, __KLSP_CUB::Sum()); }
};

template <class T, int X, BlockScanAlgorithm Algorithm = BLOCK_SCAN_RAKING, int Y = 1, int Z = 1, int = 0> struct BlockScan {
  __KLSP_CUB_BLOCK(BlockScan, Uninitialized<T> of_warp[__warps])
  template <class Op> __device__ T __total(T in, T &out, Op op) {
    out = __across_warp(in, op);
    if (Algorithm != BLOCK_SCAN_WARP_SCANS && __warps == 1) return __klsp::exchanged(out);
    if (__rank() % __lanes == 0) __storage.of_warp[__rank() / __lanes].Alias() = out;
    __syncthreads();
    T total = __storage.of_warp[0].Alias();
    for (int warp = 1; warp < __warps; warp++) total = op(total, __storage.of_warp[warp].Alias());
    if (Algorithm != BLOCK_SCAN_WARP_SCANS) __syncthreads();
    return total;
  }
  template <int N, class Op> __device__ T __total(T (&in)[N], T (&out)[N], Op op) {
    T total = __total(__across_items(in, op), out[0], op);
    __KLSP_CUB_EACH out[i] = __klsp::exchanged(out[0]);
    return total;
  }
  __device__ void __deliver(T total, T &aggregate) { aggregate = total; }
  // The first warp asks for the prefix of the tile.
  template <class Prefix> __device__ void __deliver(T total, Prefix &prefix) {
    if (__rank() < __lanes) prefix(total);
    if (Algorithm == BLOCK_SCAN_WARP_SCANS) __syncthreads();
  }
#define __KLSP_CUB_BLOCK_SCAN(Kind)                                                                                    \
  template <class In, class Out, class Op, class... Result, class = decltype(__klsp::any<Op>()(__klsp::any<T>(), __klsp::any<T>()))> \
  __device__ void Kind##Scan(In &&in, Out &out, Op op, Result &...result) {                                            \
    T total = __total(in, out, op);                                                                                    \
    (__deliver(total, result), ...);                                                                                   \
  }                                                                                                                    \
  template <class In, class Out, class Op, class... Result, class = decltype(__klsp::any<Op>()(__klsp::any<T>(), __klsp::any<T>()))> \
  __device__ void Kind##Scan(In &&in, Out &out, T, Op op, Result &...result) { Kind##Scan(in, out, op, result...); }   \
  template <class In, class Out, class... Result> __device__ void Kind##Sum(In &&in, Out &out, Result &...result) {    \
    Kind##Scan(in, out, Sum(), result...);                                                                             \
  }
  __KLSP_CUB_BLOCK_SCAN(Inclusive) __KLSP_CUB_BLOCK_SCAN(Exclusive)
};

// For primitives of which only the barrier is modelled: what they leave in their arguments is opaque.
template <class T> __device__ void __replace(T &result) { __klsp::__exchange((void *)&result); }
template <class T> __device__ void __replace(const T &) {}
#define __KLSP_CUB_OPAQUE(Name)                                                                                        \
  template <int = 0, class... Arguments> __device__ void Name(Arguments &&...arguments) {                              \
    __syncthreads();                                                                                                   \
    (__replace(static_cast<Arguments &&>(arguments)), ...);                                                            \
  }
#define __KLSP_CUB_SORT(Name)                                                                                          \
  template <class... Rest> __device__ void Name(Key (&keys)[N], Rest &&...) { __sort(keys); }                          \
  template <class... Rest> __device__ void Name(Key (&keys)[N], Value (&values)[N], Rest &&...) { __sort(keys), __replace(values); }
#define __KLSP_CUB_SORTER(Name)                                                                                        \
  __KLSP_CUB_BLOCK(Name, typename BlockExchange<Key, X, N, false, Y, Z>::TempStorage exchange)                         \
  __device__ void __sort(Key (&keys)[N]) {                                                                             \
    __syncthreads();                                                                                                   \
    BlockExchange<Key, X, N, false, Y, Z>(__storage.exchange).StripedToBlocked(keys), __replace(keys);                 \
  }                                                                                                                    \
  __KLSP_CUB_SORT(Sort)

template <class Key, int X, int N, class Value = NullType, int Bits = 4, bool = true,
          BlockScanAlgorithm = BLOCK_SCAN_WARP_SCANS, int = 0, int Y = 1, int Z = 1, int = 0>
struct BlockRadixSort {
  __KLSP_CUB_SORTER(BlockRadixSort) __KLSP_CUB_SORT(SortDescending)
  __KLSP_CUB_SORT(SortBlockedToStriped) __KLSP_CUB_SORT(SortDescendingBlockedToStriped)
};
template <class Key, int X, int N, class Value = NullType, int Y = 1, int Z = 1> struct BlockMergeSort {
  __KLSP_CUB_SORTER(BlockMergeSort) __KLSP_CUB_SORT(StableSort)
};
template <class T, int X, int Y = 1, int Z = 1, int = 0> struct BlockDiscontinuity {
  __KLSP_CUB_BLOCK(BlockDiscontinuity, Uninitialized<T> edges[2 * __threads])
  __KLSP_CUB_OPAQUE(FlagHeads) __KLSP_CUB_OPAQUE(FlagTails) __KLSP_CUB_OPAQUE(FlagHeadsAndTails)
};
template <class T, int X, int Y = 1, int Z = 1, int = 0> struct BlockAdjacentDifference {
  __KLSP_CUB_BLOCK(BlockAdjacentDifference, Uninitialized<T> edges[2 * __threads])
  __KLSP_CUB_OPAQUE(SubtractLeft) __KLSP_CUB_OPAQUE(SubtractLeftPartialTile) __KLSP_CUB_OPAQUE(FlagHeads)
  __KLSP_CUB_OPAQUE(SubtractRight) __KLSP_CUB_OPAQUE(SubtractRightPartialTile) __KLSP_CUB_OPAQUE(FlagTails)
};
template <class T, int X, int Y = 1, int Z = 1, int = 0> struct BlockShuffle {
  __KLSP_CUB_BLOCK(BlockShuffle, Uninitialized<T> items[__threads])
  __KLSP_CUB_OPAQUE(Offset) __KLSP_CUB_OPAQUE(Rotate) __KLSP_CUB_OPAQUE(Up) __KLSP_CUB_OPAQUE(Down)
};
template <class T, int X, int N, int Bins, BlockHistogramAlgorithm Algorithm = BLOCK_HISTO_SORT, int Y = 1, int Z = 1, int = 0>
struct BlockHistogram {
  __KLSP_CUB_BLOCK(BlockHistogram, )
  template <class Count> __device__ void InitHistogram(Count *bins) {
    for (int bin = __rank(); bin < Bins; bin += __threads) bins[bin] = 0;
  }
  template <class Count> __device__ void Composite(T (&items)[N], Count *bins) {
    if (Algorithm == BLOCK_HISTO_SORT) __syncthreads();
    __KLSP_CUB_EACH __atomic_fetch_add(bins + items[i], 1, __ATOMIC_RELAXED);
  }
  template <class Count> __device__ void Histogram(T (&items)[N], Count *bins) {
    InitHistogram(bins);
    __syncthreads();
    Composite(items, bins);
  }
};
} // namespace __KLSP_CUB
