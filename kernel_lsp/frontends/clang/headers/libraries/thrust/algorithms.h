// Thrust's algorithms. They take anything, and only have the right type of result.
#pragma once
#pragma clang system_header

#include "containers.h"

namespace thrust {

// The type of an argument, not counting an execution policy before it.
template <size_t At, class First, class... Rest>
using __nth = typename tuple_element<At + std::is_same<First, __policy>::value, tuple<First, Rest...>>::type;
template <size_t At, class... All> struct __argument {
  template <class First, class... Rest> static __nth<At, First, Rest...> __pick(tuple<First, Rest...> *);
  typedef decltype(__pick(static_cast<tuple<All...> *>(nullptr))) type;
};

// The last argument that is an iterator: where an algorithm writes.
template <class Found, class... Rest> struct __output {
  typedef Found type;
};
template <class Found, class Next, class... Rest> struct __output<Found, Next, Rest...> {
  template <class T, class = __value_of<T>> static T __pick(T *);
  static Found __pick(...);
  typedef typename __output<decltype(__pick(static_cast<Next *>(nullptr))), Rest...>::type type;
};

#define __KLSP_ALGORITHM(name, ...)                                                                                    \
  template <class... All> __KLSP_ANYWHERE __VA_ARGS__ name(All...) { __builtin_trap(); }
#define __KLSP_ARGUMENT(at) typename __argument<at, All...>::type
#define __KLSP_CHANGES(name) __KLSP_ALGORITHM(name, void)
#define __KLSP_TESTS(name) __KLSP_ALGORITHM(name, bool)
#define __KLSP_FINDS(name) __KLSP_ALGORITHM(name, __KLSP_ARGUMENT(0))
#define __KLSP_WRITES(name) __KLSP_ALGORITHM(name, typename __output<int, All...>::type)
#define __KLSP_PAIRS(name, one, other) __KLSP_ALGORITHM(name, pair<__KLSP_ARGUMENT(one), __KLSP_ARGUMENT(other)>)

__KLSP_CHANGES(fill) __KLSP_CHANGES(uninitialized_fill) __KLSP_CHANGES(generate) __KLSP_CHANGES(sequence)
__KLSP_CHANGES(tabulate) __KLSP_CHANGES(replace) __KLSP_CHANGES(replace_if) __KLSP_CHANGES(reverse)
__KLSP_CHANGES(sort) __KLSP_CHANGES(sort_by_key) __KLSP_CHANGES(stable_sort) __KLSP_CHANGES(stable_sort_by_key)
__KLSP_CHANGES(scatter) __KLSP_CHANGES(scatter_if) __KLSP_CHANGES(shuffle)
__KLSP_TESTS(equal) __KLSP_TESTS(is_sorted) __KLSP_TESTS(all_of) __KLSP_TESTS(any_of) __KLSP_TESTS(none_of)
__KLSP_TESTS(binary_search)
__KLSP_FINDS(for_each) __KLSP_FINDS(for_each_n) __KLSP_FINDS(fill_n) __KLSP_FINDS(generate_n) __KLSP_FINDS(find)
__KLSP_FINDS(find_if) __KLSP_FINDS(min_element) __KLSP_FINDS(max_element) __KLSP_FINDS(unique) __KLSP_FINDS(remove)
__KLSP_FINDS(remove_if) __KLSP_FINDS(partition) __KLSP_FINDS(stable_partition)
__KLSP_WRITES(copy) __KLSP_WRITES(copy_n) __KLSP_WRITES(copy_if) __KLSP_WRITES(transform) __KLSP_WRITES(transform_if)
__KLSP_WRITES(gather) __KLSP_WRITES(merge) __KLSP_WRITES(unique_copy) __KLSP_WRITES(remove_copy_if)
__KLSP_WRITES(inclusive_scan) __KLSP_WRITES(exclusive_scan) __KLSP_WRITES(adjacent_difference)
__KLSP_WRITES(inclusive_scan_by_key) __KLSP_WRITES(exclusive_scan_by_key) __KLSP_WRITES(transform_inclusive_scan)
__KLSP_WRITES(transform_exclusive_scan) __KLSP_WRITES(lower_bound) __KLSP_WRITES(upper_bound)
__KLSP_WRITES(set_union) __KLSP_WRITES(set_intersection) __KLSP_WRITES(set_difference)
__KLSP_PAIRS(minmax_element, 0, 0) __KLSP_PAIRS(mismatch, 0, 2) __KLSP_PAIRS(unique_by_key, 0, 2)
__KLSP_PAIRS(reduce_by_key, 3, 4) __KLSP_PAIRS(unique_by_key_copy, 3, 4)
__KLSP_ALGORITHM(count, ptrdiff_t) __KLSP_ALGORITHM(count_if, ptrdiff_t)
__KLSP_ALGORITHM(transform_reduce, __KLSP_ARGUMENT(3)) __KLSP_ALGORITHM(inner_product, __KLSP_ARGUMENT(3))
__KLSP_ALGORITHM(reduce, typename __argument<2, All..., __value_of<__KLSP_ARGUMENT(0)>>::type)

} // namespace thrust
