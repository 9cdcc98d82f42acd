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

typedef enum cudaDataType_t {
  CUDA_R_32F, CUDA_R_64F, CUDA_R_16F, CUDA_R_8I, CUDA_C_32F, CUDA_C_64F, CUDA_C_16F, CUDA_C_8I, CUDA_R_8U, CUDA_C_8U,
  CUDA_R_32I, CUDA_C_32I, CUDA_R_32U, CUDA_C_32U, CUDA_R_16BF, CUDA_C_16BF, CUDA_R_8F_E4M3 = 28, CUDA_R_8F_E5M2
} cudaDataType_t, cudaDataType;
enum cudaSharedCarveout { cudaSharedmemCarveoutDefault = -1, cudaSharedmemCarveoutMaxL1, cudaSharedmemCarveoutMaxShared = 100 };

typedef enum cudaLaunchAttributeID {
  cudaLaunchAttributeIgnore, cudaLaunchAttributeCooperative = 2, cudaLaunchAttributeClusterDimension = 4,
  cudaLaunchAttributeProgrammaticStreamSerialization = 6, cudaLaunchAttributePriority = 8
} cudaLaunchAttributeID;
typedef union cudaLaunchAttributeValue {
  char pad[64];
  int cooperative, programmaticStreamSerializationAllowed, priority;
  struct { unsigned x, y, z; } clusterDim;
} cudaLaunchAttributeValue;
typedef struct cudaLaunchAttribute_st {
  cudaLaunchAttributeID id;
  __align__(8) cudaLaunchAttributeValue val;
} cudaLaunchAttribute;
typedef struct cudaLaunchConfig_st {
  dim3 gridDim, blockDim;
  size_t dynamicSmemBytes;
  cudaStream_t stream;
  cudaLaunchAttribute *attrs;
  unsigned numAttrs;
} cudaLaunchConfig_t;
__KLSP_C cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *, const void *kernel, void **arguments);
#ifdef __cplusplus
template <class... Parameters, class... Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(Parameters...), Arguments &&...arguments) {
  void *addresses[] = {(void *)&arguments..., 0};
  return cudaLaunchKernelExC(config, (const void *)kernel, addresses);
}
#endif

#ifdef __CUDA__
__KLSP_DEVICE void cudaGridDependencySynchronize() { asm volatile("griddepcontrol.wait;" : : : "memory"); }
__KLSP_DEVICE void cudaTriggerProgrammaticLaunchCompletion() { asm volatile("griddepcontrol.launch_dependents;"); }

// What a kernel that launches others may call.
#define cudaStreamTailLaunch ((cudaStream_t)3)
#define cudaStreamFireAndForget ((cudaStream_t)4)
extern "C" {
__device__ void *cudaGetParameterBuffer(size_t alignment, size_t size);
__device__ const char *cudaGetErrorString(cudaError_t), *cudaGetErrorName(cudaError_t);
__device__ cudaError_t cudaLaunchDevice(void *kernel, void *arguments, dim3 grid, dim3 block, unsigned shared, cudaStream_t),
    cudaGetLastError(), cudaPeekAtLastError(), cudaDeviceSynchronize(), cudaMalloc(void **, size_t), cudaFree(void *),
    cudaStreamCreateWithFlags(cudaStream_t *, unsigned), cudaStreamDestroy(cudaStream_t);
}

// What `<<<...>>>` calls.
extern "C" unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, void *stream = 0);
#endif
