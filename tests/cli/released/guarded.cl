kernel void guarded(global int *out, int count) {
  if (get_global_id(0) < count) barrier(CLK_GLOBAL_MEM_FENCE);
  if (get_local_id(0) == 0) barrier(CLK_LOCAL_MEM_FENCE);
}
