// Thrust's pointers, iterators and vectors, with the real ones' sizes.
#pragma once
#pragma clang system_header

#include "values.h"

#include <initializer_list>
#include <iterator>
#include <vector>

namespace thrust {

template <class Self, class Value, class Reference = Value> struct __iterator {
  typedef std::random_access_iterator_tag iterator_category;
  typedef Value value_type;
  typedef Reference reference;
  typedef Value *pointer;
  typedef ptrdiff_t difference_type;
  __KLSP_ANYWHERE Reference operator*() const;
  __KLSP_ANYWHERE Reference operator[](ptrdiff_t) const;
  __KLSP_ANYWHERE Self operator+(ptrdiff_t) const, operator-(ptrdiff_t) const, operator++(int), operator--(int);
  __KLSP_ANYWHERE Self &operator+=(ptrdiff_t), &operator-=(ptrdiff_t), &operator++(), &operator--();
  __KLSP_ANYWHERE ptrdiff_t operator-(const __iterator &) const;
  __KLSP_ANYWHERE bool operator==(const __iterator &) const, operator!=(const __iterator &) const;
  __KLSP_ANYWHERE bool operator<(const __iterator &) const;
};

template <class T> struct device_ptr : __iterator<device_ptr<T>, typename std::remove_const<T>::type, T &> {
  T *__pointer;
  __KLSP_ANYWHERE explicit device_ptr(T *pointer = nullptr) : __pointer(pointer) {}
  template <class U> __KLSP_ANYWHERE device_ptr(const device_ptr<U> &other) : __pointer(other.get()) {}
  __KLSP_ANYWHERE T *get() const { return __pointer; }
};
template <class T> using device_reference = T &;
template <class T> __KLSP_ANYWHERE T *raw_pointer_cast(T *pointer) { return pointer; }
template <class T> __KLSP_ANYWHERE T *raw_pointer_cast(device_ptr<T> pointer) { return pointer.get(); }
template <class T> __KLSP_ANYWHERE device_ptr<T> device_pointer_cast(T *pointer) { return device_ptr<T>(pointer); }
template <class T> device_ptr<T> device_malloc(size_t count);
template <class T> void device_free(device_ptr<T>);

template <class T> struct counting_iterator : __iterator<counting_iterator<T>, T> {
  T __value;
  __KLSP_ANYWHERE explicit counting_iterator(T value = T()) : __value(value) {}
};
template <class T> using constant_iterator = counting_iterator<T>;
template <class Value> struct __fancy_iterator : __iterator<__fancy_iterator<Value>, Value> {};
template <class Iterator> using __value_of = typename std::iterator_traits<Iterator>::value_type;

template <class T> counting_iterator<T> make_counting_iterator(T first) { return counting_iterator<T>(first); }
template <class T> constant_iterator<T> make_constant_iterator(T value) { return constant_iterator<T>(value); }
inline __fancy_iterator<int> make_discard_iterator() { return {}; }
template <class Iterator> Iterator make_reverse_iterator(Iterator end) { return end; }
template <class Iterator, class Map> Iterator make_permutation_iterator(Iterator values, Map) { return values; }
template <class Iterator, class Function>
auto make_transform_iterator(Iterator values, Function f) -> __fancy_iterator<decltype(f(*values))> { return {}; }
template <class... Each> __fancy_iterator<tuple<__value_of<Each>...>> make_zip_iterator(tuple<Each...>) { return {}; }
template <class... Each> __fancy_iterator<tuple<__value_of<Each>...>> make_zip_iterator(Each...) { return {}; }
template <class Iterator> __KLSP_ANYWHERE ptrdiff_t distance(Iterator first, Iterator last) { return last - first; }

template <class T, class Pointer, class ConstPointer> struct __vector {
  typedef T value_type, &reference;
  typedef const T &const_reference;
  typedef Pointer iterator, pointer;
  typedef ConstPointer const_iterator, const_pointer;
  typedef size_t size_type;
  size_t __storage[4];

  __vector();
  __vector(const __vector &);
  explicit __vector(size_t count);
  __vector(size_t count, const T &value);
  __vector(std::initializer_list<T>);
  template <class Iterator, class = __value_of<Iterator>> __vector(Iterator first, Iterator last);
  template <class U, class Allocator> __vector(const std::vector<U, Allocator> &);
  template <class U, class P, class C> __vector(const __vector<U, P, C> &);
  ~__vector();
  __vector &operator=(const __vector &);

  T &operator[](size_t), &front(), &back();
  const T &operator[](size_t) const, &front() const, &back() const;
  Pointer data(), begin(), end(), rbegin(), rend();
  ConstPointer data() const, begin() const, end() const, cbegin() const, cend() const;
  size_t size() const, capacity() const;
  bool empty() const, operator==(const __vector &) const, operator!=(const __vector &) const;
  void resize(size_t), resize(size_t, const T &), reserve(size_t), clear(), shrink_to_fit(), swap(__vector &);
  void push_back(const T &), pop_back();
  template <class... Any> void assign(Any...) {}
  template <class... Any> Pointer insert(Any...) { return begin(); }
  template <class... Any> Pointer erase(Any...) { return begin(); }
};

template <class T, class Allocator = void> struct host_vector : __vector<T, T *, const T *> {
  using __vector<T, T *, const T *>::__vector;
};
template <class T, class Allocator = void> struct device_vector : __vector<T, device_ptr<T>, device_ptr<const T>> {
  using __vector<T, device_ptr<T>, device_ptr<const T>>::__vector;
};

} // namespace thrust
