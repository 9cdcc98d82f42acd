// Stands in for Proteus's annotation API where Proteus is not installed. The signatures are those of the real one,
// since its pass knows these functions by their symbols.
#pragma once

#include <cassert>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <string>
#include <type_traits>
#include <utility>

extern "C" void __proteus_take_address(const void *) noexcept;

namespace proteus {

void init();
void finalize();
void enable();
void disable();
void registerJITPassPlugin(const std::string &path, const std::string &pipeline);
void clearJITPassPlugins();

#if __cplusplus >= 201703L
#define __KLSP_COPYABLE(...) std::is_trivially_copyable_v<__VA_ARGS__>
#define __KLSP_POINTER(T) std::is_pointer_v<T>
#else
#define __KLSP_COPYABLE(...) std::is_trivially_copyable<__VA_ARGS__>::value
#define __KLSP_POINTER(T) std::is_pointer<T>::value
#endif

#define __KLSP_MARKERS(SIDE)                                                                                           \
  template <class T> SIDE void jit_arg(T value) noexcept;                                                              \
  template <class T> SIDE void jit_array(T data, size_t length, typename std::remove_pointer<T>::type = 0) noexcept;   \
  template <class T>                                                                                                   \
  SIDE std::enable_if_t<__KLSP_COPYABLE(std::remove_pointer_t<T>), void> jit_object(T *object,                         \
                                                                                    size_t size = sizeof(T)) noexcept; \
  template <class T>                                                                                                   \
  SIDE std::enable_if_t<!__KLSP_POINTER(T) && __KLSP_COPYABLE(std::remove_reference_t<T>), void> jit_object(           \
      T &object, size_t size = sizeof(T)) noexcept;

__KLSP_MARKERS(__attribute__((noinline)))

#ifdef __KLSP_LAMBDAS_WRAPPED
template <class T> static __attribute__((noinline)) T jit_variable(T value) noexcept { return value; }

namespace detail {
template <uint64_t Id, class Lambda> struct LambdaFunctorWrapper {
  Lambda lambda;
  template <class... Arguments>
#if defined(__CUDACC__) || defined(__HIP__)
  __attribute__((host, device))
#endif
  decltype(auto) operator()(Arguments &&...arguments) const noexcept {
    return lambda(static_cast<Arguments &&>(arguments)...);
  }
};
} // namespace detail

template <class T> [[nodiscard]] auto register_lambda(T &&lambda) noexcept {
  std::decay_t<T> closure = lambda;
  __proteus_take_address(&closure);
  return detail::LambdaFunctorWrapper<0, std::decay_t<T>>{closure};
}
#else
// The pass fills in the arguments after the first.
template <class T>
static __attribute__((noinline)) T jit_variable(T value, int position = -1, int offset = -1,
                                                const char *lambda = "") noexcept {
  __proteus_take_address(&value);
  return value;
}

// The pass learns the closure's type from the one local that has it.
template <class T> static __attribute__((noinline)) T &&register_lambda(T &&lambda, const char *symbol = "") noexcept {
#ifndef __KLSP_LAMBDAS_PENDING
  std::decay_t<T> closure = lambda;
  __proteus_take_address(&closure);
#endif
  return static_cast<T &&>(lambda);
}
#endif

#if defined(__CUDACC__) || defined(__HIP__)
__KLSP_MARKERS(__attribute__((noinline, device)))

template <class T, size_t Capacity, int Id = 0>
static __attribute__((noinline, device)) T *shared_array(size_t length, size_t element_size = sizeof(T)) {
  alignas(T) static __attribute__((shared)) char storage[Capacity * sizeof(T)];
  return reinterpret_cast<T *>(storage);
}
#endif

#undef __KLSP_MARKERS
#undef __KLSP_POINTER
#undef __KLSP_COPYABLE

} // namespace proteus
