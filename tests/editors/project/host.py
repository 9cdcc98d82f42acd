import pyopencl as cl

SOURCE = """
// Δ between neighbours,\tone group at a time
kernel void delta(global float *v) {
  /* é\t😀 */ if (get_local_id(0)) barrier(CLK_GLOBAL_MEM_FENCE);
}
"""
while SOURCE:
    cl.Program(None, SOURCE).build()
