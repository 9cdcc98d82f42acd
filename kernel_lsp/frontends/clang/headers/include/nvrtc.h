// Stands in for NVRTC, the compiler that programs call when they run.
#pragma once
#pragma clang system_header

#include "../gpu/qualifiers.h"

typedef struct _nvrtcProgram *nvrtcProgram;
typedef enum {
  NVRTC_SUCCESS, NVRTC_ERROR_OUT_OF_MEMORY, NVRTC_ERROR_PROGRAM_CREATION_FAILURE, NVRTC_ERROR_INVALID_INPUT,
  NVRTC_ERROR_INVALID_PROGRAM, NVRTC_ERROR_INVALID_OPTION, NVRTC_ERROR_COMPILATION
} nvrtcResult;

__KLSP_C const char *nvrtcGetErrorString(nvrtcResult);
__KLSP_C nvrtcResult nvrtcVersion(int *major, int *minor);
__KLSP_C nvrtcResult nvrtcCreateProgram(nvrtcProgram *, const char *source, const char *name, int header_count,
    const char *const *headers, const char *const *header_names);
__KLSP_C nvrtcResult nvrtcDestroyProgram(nvrtcProgram *);
__KLSP_C nvrtcResult nvrtcCompileProgram(nvrtcProgram, int option_count, const char *const *options);
__KLSP_C nvrtcResult nvrtcAddNameExpression(nvrtcProgram, const char *expression);
__KLSP_C nvrtcResult nvrtcGetLoweredName(nvrtcProgram, const char *expression, const char **symbol);

#define __KLSP_OUTPUT(name) __KLSP_C nvrtcResult name(nvrtcProgram, char *), name##Size(nvrtcProgram, size_t *);
__KLSP_OUTPUT(nvrtcGetPTX) __KLSP_OUTPUT(nvrtcGetCUBIN) __KLSP_OUTPUT(nvrtcGetLTOIR) __KLSP_OUTPUT(nvrtcGetProgramLog)

#if defined(__cplusplus) && NVRTC_GET_TYPE_NAME
#include <string>
template <class T> nvrtcResult nvrtcGetTypeName(std::string *) { return NVRTC_SUCCESS; }
#endif
