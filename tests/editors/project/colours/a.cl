// A kernel.
kernel void fill(global float4 *out) { barrier(CLK_LOCAL_MEM_FENCE); }
