// Read by libclang alone, before the bundled libc++: built-ins that are newer than libclang.
#pragma once
#pragma clang system_header

#ifndef __GCC_DESTRUCTIVE_SIZE
#define __GCC_DESTRUCTIVE_SIZE 64
#define __GCC_CONSTRUCTIVE_SIZE 64
#endif

#if !__has_builtin(__builtin_clzg)
template <class T> constexpr int __builtin_popcountg(T x) { return x ? int(x & 1) + __builtin_popcountg(T(x >> 1)) : 0; }
template <class T> constexpr int __builtin_ctzg(T x, int if_zero = 0) {
  return !x ? if_zero : x & 1 ? 0 : 1 + __builtin_ctzg(T(x >> 1));
}
template <class T> constexpr int __builtin_clzg(T x, int if_zero = 0) {
  return !x ? if_zero : x >> (8 * sizeof(T) - 1) ? 0 : 1 + __builtin_clzg(T(x << 1));
}
#endif
