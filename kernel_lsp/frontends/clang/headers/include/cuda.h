// Stands in for the core of the CUDA driver API.
#pragma once
#pragma clang system_header

#include "../gpu/qualifiers.h"

#include <stdint.h>
#include <stdlib.h>

#define CUDA_VERSION 12080

typedef int CUdevice;
typedef unsigned long long CUdeviceptr;
typedef struct CUctx_st *CUcontext;
typedef struct CUmod_st *CUmodule;
typedef struct CUfunc_st *CUfunction;
typedef struct CUstream_st *CUstream;
typedef struct CUevent_st *CUevent;
typedef enum cudaError_enum {
  CUDA_SUCCESS = 0, CUDA_ERROR_INVALID_VALUE = 1, CUDA_ERROR_OUT_OF_MEMORY = 2, CUDA_ERROR_NOT_INITIALIZED = 3,
  CUDA_ERROR_NO_DEVICE = 100, CUDA_ERROR_INVALID_PTX = 218, CUDA_ERROR_FILE_NOT_FOUND = 301,
  CUDA_ERROR_NOT_FOUND = 500, CUDA_ERROR_NOT_READY = 600, CUDA_ERROR_UNKNOWN = 999
} CUresult;
typedef enum CUdevice_attribute_enum {
  CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_BLOCK = 1, CU_DEVICE_ATTRIBUTE_WARP_SIZE = 10,
  CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT = 16, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR = 75,
  CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR = 76
} CUdevice_attribute;

__KLSP_C CUresult cuInit(unsigned flags);
__KLSP_C CUresult cuGetErrorName(CUresult, const char **);
__KLSP_C CUresult cuGetErrorString(CUresult, const char **);
__KLSP_C CUresult cuDeviceGet(CUdevice *, int ordinal);
__KLSP_C CUresult cuDeviceGetCount(int *);
__KLSP_C CUresult cuDeviceGetName(char *, int length, CUdevice);
__KLSP_C CUresult cuDeviceGetAttribute(int *, CUdevice_attribute, CUdevice);
__KLSP_C CUresult cuDevicePrimaryCtxRetain(CUcontext *, CUdevice);
__KLSP_C CUresult cuCtxCreate(CUcontext *, unsigned flags, CUdevice);
__KLSP_C CUresult cuCtxDestroy(CUcontext);
__KLSP_C CUresult cuCtxGetCurrent(CUcontext *);
__KLSP_C CUresult cuCtxSetCurrent(CUcontext);
__KLSP_C CUresult cuCtxSynchronize(void);
__KLSP_C CUresult cuMemAlloc(CUdeviceptr *, size_t);
__KLSP_C CUresult cuMemFree(CUdeviceptr);
__KLSP_C CUresult cuMemcpyHtoD(CUdeviceptr, const void *, size_t);
__KLSP_C CUresult cuMemcpyDtoH(void *, CUdeviceptr, size_t);
__KLSP_C CUresult cuModuleLoad(CUmodule *, const char *path);
__KLSP_C CUresult cuModuleLoadData(CUmodule *, const void *image);
__KLSP_C CUresult cuModuleUnload(CUmodule);
__KLSP_C CUresult cuModuleGetFunction(CUfunction *, CUmodule, const char *name);
__KLSP_C CUresult cuStreamCreate(CUstream *, unsigned flags);
__KLSP_C CUresult cuStreamDestroy(CUstream);
__KLSP_C CUresult cuStreamSynchronize(CUstream);
__KLSP_C CUresult cuLaunchKernel(CUfunction, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned
    shared, CUstream, void **arguments, void **extra);

typedef struct CUlinkState_st *CUlinkState;
typedef size_t (*CUoccupancyB2DSize)(int block_size);
typedef enum CUjitInputType_enum {
  CU_JIT_INPUT_CUBIN, CU_JIT_INPUT_PTX, CU_JIT_INPUT_FATBINARY, CU_JIT_INPUT_OBJECT, CU_JIT_INPUT_LIBRARY
} CUjitInputType;
typedef enum CUjit_option_enum {
  CU_JIT_MAX_REGISTERS, CU_JIT_THREADS_PER_BLOCK, CU_JIT_WALL_TIME, CU_JIT_INFO_LOG_BUFFER,
  CU_JIT_INFO_LOG_BUFFER_SIZE_BYTES, CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES,
  CU_JIT_OPTIMIZATION_LEVEL, CU_JIT_TARGET_FROM_CUCONTEXT, CU_JIT_TARGET, CU_JIT_FALLBACK_STRATEGY,
  CU_JIT_GENERATE_DEBUG_INFO, CU_JIT_LOG_VERBOSE, CU_JIT_GENERATE_LINE_INFO
} CUjit_option;
typedef enum CUfunction_attribute_enum {
  CU_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, CU_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, CU_FUNC_ATTRIBUTE_CONST_SIZE_BYTES,
  CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, CU_FUNC_ATTRIBUTE_NUM_REGS, CU_FUNC_ATTRIBUTE_PTX_VERSION,
  CU_FUNC_ATTRIBUTE_BINARY_VERSION, CU_FUNC_ATTRIBUTE_CACHE_MODE_CA, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES
} CUfunction_attribute;

__KLSP_C CUresult cuMemcpyHtoDAsync(CUdeviceptr, const void *, size_t, CUstream);
__KLSP_C CUresult cuMemcpyDtoHAsync(void *, CUdeviceptr, size_t, CUstream);
__KLSP_C CUresult cuModuleLoadDataEx(CUmodule *, const void *image, unsigned count, CUjit_option *, void **values);
__KLSP_C CUresult cuModuleGetGlobal(CUdeviceptr *, size_t *, CUmodule, const char *name);
__KLSP_C CUresult cuFuncGetAttribute(int *, CUfunction_attribute, CUfunction);
__KLSP_C CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int);
__KLSP_C CUresult cuLinkCreate(unsigned count, CUjit_option *, void **values, CUlinkState *);
__KLSP_C CUresult cuLinkAddData(CUlinkState, CUjitInputType, void *, size_t, const char *name, unsigned count,
    CUjit_option *, void **values);
__KLSP_C CUresult cuLinkAddFile(CUlinkState, CUjitInputType, const char *path, unsigned count, CUjit_option *, void **);
__KLSP_C CUresult cuLinkComplete(CUlinkState, void **cubin, size_t *);
__KLSP_C CUresult cuLinkDestroy(CUlinkState);
__KLSP_C CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *, CUfunction, int block_size, size_t shared);
__KLSP_C CUresult cuOccupancyMaxPotentialBlockSizeWithFlags(int *grid, int *block, CUfunction, CUoccupancyB2DSize,
    size_t shared, int limit, unsigned flags);
