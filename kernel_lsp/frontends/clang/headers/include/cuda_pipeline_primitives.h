// Stands in for the C interface to asynchronous copies.
#pragma once
#pragma clang system_header

__KLSP_DEVICE void __pipeline_memcpy_async(void *to, const void *from, size_t size, size_t zeros = 0) {
  __klsp_copy_async(to, from, size);
}
__KLSP_DEVICE void __pipeline_commit() { asm volatile("cp.async.commit_group;"); }
__KLSP_DEVICE void __pipeline_wait_prior(size_t) { asm volatile("cp.async.wait_all;" : : : "memory"); }
