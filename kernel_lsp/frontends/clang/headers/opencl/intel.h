// Intel's sub-group extensions, whose functions clang's own table lacks.
#pragma once

#define __KLSP_INTEL __attribute__((overloadable, convergent))

#define __KLSP_SHUFFLES(T)                                                                                             \
  __KLSP_INTEL T intel_sub_group_shuffle(T data, uint source);                                                         \
  __KLSP_INTEL T intel_sub_group_shuffle_xor(T data, uint mask);                                                       \
  __KLSP_INTEL T intel_sub_group_shuffle_down(T current, T next, uint delta);                                          \
  __KLSP_INTEL T intel_sub_group_shuffle_up(T previous, T current, uint delta);
#define __KLSP_EACH_WIDTH(F, T) F(T) F(T##2) F(T##3) F(T##4) F(T##8) F(T##16)
__KLSP_EACH_WIDTH(__KLSP_SHUFFLES, float) __KLSP_SHUFFLES(long) __KLSP_SHUFFLES(ulong)
__KLSP_EACH_WIDTH(__KLSP_SHUFFLES, int) __KLSP_EACH_WIDTH(__KLSP_SHUFFLES, uint)
#ifdef cl_khr_fp64
__KLSP_SHUFFLES(double)
#endif
#ifdef cl_khr_fp16
__KLSP_SHUFFLES(half)
#endif

#define __KLSP_BLOCK(suffix, T, n)                                                                                     \
  __KLSP_INTEL T##n intel_sub_group_block_read##suffix##n(const __global T *from);                                     \
  __KLSP_INTEL T##n intel_sub_group_block_read##suffix##n(const __local T *from);                                      \
  __KLSP_INTEL T##n intel_sub_group_block_read##suffix##n(read_only image2d_t image, int2 byte_coord);                 \
  __KLSP_INTEL void intel_sub_group_block_write##suffix##n(__global T *to, T##n data);                                 \
  __KLSP_INTEL void intel_sub_group_block_write##suffix##n(__local T *to, T##n data);                                  \
  __KLSP_INTEL void intel_sub_group_block_write##suffix##n(write_only image2d_t image, int2 byte_coord, T##n data);    \
  __KLSP_INTEL void intel_sub_group_block_prefetch##suffix##n(const __global T *from);                                 \
  __KLSP_READ_WRITE_BLOCK(suffix##n, T##n)
#ifdef __opencl_c_read_write_images
#define __KLSP_READ_WRITE_BLOCK(suffix, T)                                                                             \
  __KLSP_INTEL T intel_sub_group_block_read##suffix(read_write image2d_t image, int2 byte_coord);                      \
  __KLSP_INTEL void intel_sub_group_block_write##suffix(read_write image2d_t image, int2 byte_coord, T data);
#else
#define __KLSP_READ_WRITE_BLOCK(suffix, T)
#endif
#define __KLSP_BLOCKS(suffix, T)                                                                                       \
  __KLSP_BLOCK(suffix, T, ) __KLSP_BLOCK(suffix, T, 2) __KLSP_BLOCK(suffix, T, 4) __KLSP_BLOCK(suffix, T, 8)
__KLSP_BLOCKS(, uint) __KLSP_BLOCKS(_ui, uint) __KLSP_BLOCKS(_ul, ulong)
__KLSP_BLOCKS(_us, ushort) __KLSP_BLOCK(_us, ushort, 16) __KLSP_BLOCKS(_uc, uchar) __KLSP_BLOCK(_uc, uchar, 16)

#define __KLSP_BROADCAST(T) __KLSP_INTEL T intel_sub_group_broadcast(T x, uint source);
#define __KLSP_COLLECTIVE(T, kind)                                                                                     \
  __KLSP_INTEL T intel_sub_group_##kind##_add(T x), intel_sub_group_##kind##_min(T x), intel_sub_group_##kind##_max(T x);
#define __KLSP_NARROW(T)                                                                                               \
  __KLSP_EACH_WIDTH(__KLSP_SHUFFLES, T) __KLSP_EACH_WIDTH(__KLSP_BROADCAST, T)                                         \
  __KLSP_COLLECTIVE(T, reduce) __KLSP_COLLECTIVE(T, scan_exclusive) __KLSP_COLLECTIVE(T, scan_inclusive)
__KLSP_NARROW(char) __KLSP_NARROW(uchar) __KLSP_NARROW(short) __KLSP_NARROW(ushort)
