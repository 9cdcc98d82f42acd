// What GPUVerify's own headers declare, and today's CUDA does not.
