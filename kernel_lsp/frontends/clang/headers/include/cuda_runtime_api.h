// Stands in for the CUDA runtime API.
#pragma once
#pragma clang system_header

#include "../gpu/vectors.h"

#define CUDART_VERSION 12080
#define __CUDA_RUNTIME_API_H__
#define __DRIVER_TYPES_H__
#define CUDARTAPI
#define CUDART_CB
#define cudaStreamLegacy ((cudaStream_t)1)
#define cudaStreamPerThread ((cudaStream_t)2)

typedef struct CUstream_st *cudaStream_t;
typedef struct CUevent_st *cudaEvent_t;
typedef struct CUgraph_st *cudaGraph_t;
typedef struct CUgraphExec_st *cudaGraphExec_t;
typedef struct CUgraphNode_st *cudaGraphNode_t;
typedef unsigned long long cudaTextureObject_t, cudaSurfaceObject_t;

enum cudaDeviceAttr {
  cudaDevAttrMaxThreadsPerBlock, cudaDevAttrMaxBlockDimX, cudaDevAttrMaxBlockDimY, cudaDevAttrMaxBlockDimZ,
  cudaDevAttrMaxGridDimX, cudaDevAttrMaxGridDimY, cudaDevAttrMaxGridDimZ, cudaDevAttrMaxSharedMemoryPerBlock,
  cudaDevAttrTotalConstantMemory, cudaDevAttrWarpSize, cudaDevAttrMaxRegistersPerBlock, cudaDevAttrClockRate,
  cudaDevAttrComputeMode, cudaDevAttrIntegrated, cudaDevAttrCanMapHostMemory, cudaDevAttrConcurrentKernels,
  cudaDevAttrMemoryClockRate, cudaDevAttrL2CacheSize, cudaDevAttrMaxThreadsPerMultiProcessor,
  cudaDevAttrComputeCapabilityMajor, cudaDevAttrComputeCapabilityMinor, cudaDevAttrMaxSharedMemoryPerMultiprocessor,
  cudaDevAttrManagedMemory, cudaDevAttrConcurrentManagedAccess, cudaDevAttrPageableMemoryAccess,
  cudaDevAttrCooperativeLaunch, cudaDevAttrMemoryPoolsSupported, cudaDevAttrMultiProcessorCount,
  cudaDevAttrGlobalMemoryBusWidth, cudaDevAttrMaxSharedMemoryPerBlockOptin, cudaDevAttrGpuOverlap,
  cudaDevAttrKernelExecTimeout
};

#define __GPU(name) cuda##name
#define __GPU_MAKE(name) make_cuda##name
#define __KLSP_ERROR_TAG cudaError
#define __KLSP_CACHE_TAG cudaFuncCache
#define __KLSP_LIMIT_TAG cudaLimit
#define __KLSP_ATTRIBUTE_TAG cudaDeviceAttr
#define __KLSP_PROPERTIES cudaDeviceProp
#include "../gpu/runtime.h"

// A literal, so that it also passes for a stream.
#define cudaStreamDefault 0x00

typedef struct cudaPointerAttributes {
  cudaMemoryType type;
  int device;
  void *devicePointer, *hostPointer;
} cudaPointerAttributes;
__KLSP_C cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *, const void *);
__KLSP_C cudaError_t cudaThreadSynchronize(void);
__KLSP_C cudaError_t cudaThreadExit(void);

#ifdef __CUDA__
// What `<<<...>>>` calls.
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, void *stream = 0);
#endif
