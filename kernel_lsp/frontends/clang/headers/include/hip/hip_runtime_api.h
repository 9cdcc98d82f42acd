// Stands in for the HIP runtime API.
#pragma once
#pragma clang system_header

#define __KLSP_HIP_API
#include "../../gpu/vectors.h"

#ifndef __HIP_PLATFORM_AMD__
#define __HIP_PLATFORM_AMD__ 1
#endif
#define HIP_VERSION_MAJOR 7
#define HIP_VERSION_MINOR 0
#define HIP_VERSION_PATCH 0
#define HIP_VERSION 70000000
#define HIP_SYMBOL(symbol) symbol
#define hipStreamPerThread ((hipStream_t)2)
#define hipDeviceProp_t hipDeviceProp_tR0600
#define hipErrorOutOfMemory hipErrorMemoryAllocation
#define hipErrorNotInitialized hipErrorInitializationError
#define hipErrorInvalidHandle hipErrorInvalidResourceHandle

typedef struct ihipStream_t *hipStream_t;
typedef struct ihipEvent_t *hipEvent_t;
typedef struct ihipGraph *hipGraph_t;
typedef struct hipGraphExec *hipGraphExec_t;
typedef struct hipGraphNode *hipGraphNode_t;
typedef struct ihipModule_t *hipModule_t;
typedef struct ihipModuleSymbol_t *hipFunction_t;
typedef struct __hip_texture *hipTextureObject_t;
typedef struct __hip_surface *hipSurfaceObject_t;
typedef void *hipDeviceptr_t;
typedef int hipDevice_t;

typedef enum hipDeviceAttribute_t {
  hipDeviceAttributeMaxThreadsPerBlock, hipDeviceAttributeMaxBlockDimX, hipDeviceAttributeMaxBlockDimY,
  hipDeviceAttributeMaxBlockDimZ, hipDeviceAttributeMaxGridDimX, hipDeviceAttributeMaxGridDimY,
  hipDeviceAttributeMaxGridDimZ, hipDeviceAttributeMaxSharedMemoryPerBlock, hipDeviceAttributeTotalConstantMemory,
  hipDeviceAttributeWarpSize, hipDeviceAttributeMaxRegistersPerBlock, hipDeviceAttributeClockRate,
  hipDeviceAttributeComputeMode, hipDeviceAttributeIntegrated, hipDeviceAttributeCanMapHostMemory,
  hipDeviceAttributeConcurrentKernels, hipDeviceAttributeMemoryClockRate, hipDeviceAttributeL2CacheSize,
  hipDeviceAttributeMaxThreadsPerMultiProcessor, hipDeviceAttributeComputeCapabilityMajor,
  hipDeviceAttributeComputeCapabilityMinor, hipDeviceAttributeMaxSharedMemoryPerMultiprocessor,
  hipDeviceAttributeManagedMemory, hipDeviceAttributeConcurrentManagedAccess, hipDeviceAttributePageableMemoryAccess,
  hipDeviceAttributeCooperativeLaunch, hipDeviceAttributeMemoryPoolsSupported, hipDeviceAttributeMultiprocessorCount,
  hipDeviceAttributeMemoryBusWidth, hipDeviceAttributeWallClockRate, hipDeviceAttributeImageSupport
} hipDeviceAttribute_t;

#define __GPU(name) hip##name
#define __GPU_MAKE(name) make_hip##name
#define __KLSP_ERROR_TAG hipError_t
#define __KLSP_CACHE_TAG hipFuncCache_t
#define __KLSP_LIMIT_TAG hipLimit_t
#define __KLSP_ATTRIBUTE_TAG hipDeviceAttribute_t
#define __KLSP_PROPERTIES hipDeviceProp_t
#include "../../gpu/runtime.h"

// A literal, so that it also passes for a stream.
#define hipStreamDefault 0x00

enum {
  hipHostMallocDefault = 0, hipHostMallocPortable = 1, hipHostMallocMapped = 2, hipHostMallocWriteCombined = 4,
  hipHostMallocCoherent = 0x40000000
};
#define hipHostMallocNonCoherent 0x80000000
#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void *)1)
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void *)2)
#define HIP_LAUNCH_PARAM_END ((void *)3)

typedef struct hipPointerAttribute_t {
  hipMemoryType type;
  int device;
  void *devicePointer, *hostPointer;
  int isManaged;
  unsigned allocationFlags;
} hipPointerAttribute_t;

__KLSP_C hipError_t hipInit(unsigned flags);
__KLSP_C hipError_t hipDeviceGet(hipDevice_t *, int ordinal);
__KLSP_C hipError_t hipDeviceGetName(char *, int length, hipDevice_t);
__KLSP_C hipError_t hipPointerGetAttributes(hipPointerAttribute_t *, const void *);
__KLSP_C hipError_t hipHostMalloc(void **, size_t, unsigned flags __KLSP_DEFAULT(0));
__KLSP_C hipError_t hipHostFree(void *);
__KLSP_C hipError_t hipMemcpyHtoD(hipDeviceptr_t, const void *, size_t);
__KLSP_C hipError_t hipMemcpyDtoH(void *, hipDeviceptr_t, size_t);
__KLSP_C hipError_t hipMemcpyDtoD(hipDeviceptr_t, hipDeviceptr_t, size_t);
__KLSP_C hipError_t hipMemcpyWithStream(void *, const void *, size_t, hipMemcpyKind, hipStream_t);
__KLSP_C hipError_t hipModuleLoad(hipModule_t *, const char *path);
__KLSP_C hipError_t hipModuleLoadData(hipModule_t *, const void *image);
__KLSP_C hipError_t hipModuleUnload(hipModule_t);
__KLSP_C hipError_t hipModuleGetFunction(hipFunction_t *, hipModule_t, const char *name);
__KLSP_C hipError_t hipModuleLaunchKernel(hipFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
    unsigned shared, hipStream_t, void **arguments, void **extra);

#ifdef __cplusplus
template <class T> static inline hipError_t hipHostMalloc(T **to, size_t size, unsigned flags = 0) {
  return hipHostMalloc((void **)to, size, flags);
}

// What `<<<...>>>` calls.
extern "C" hipError_t __hipPushCallConfiguration(dim3 grid, dim3 block, size_t shared = 0, hipStream_t stream = 0);
#endif
