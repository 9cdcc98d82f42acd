// The functions that the two runtime APIs share. `__GPU(Name)` is `cudaName` or `hipName`.

#include "runtime_types.h"

#define __KLSP_API(name) __KLSP_C __GPU(Error_t) __GPU(name)
#define __KLSP_STREAM __GPU(Stream_t) stream __KLSP_DEFAULT(0)

__KLSP_C const char *__GPU(GetErrorName)(__GPU(Error_t));
__KLSP_C const char *__GPU(GetErrorString)(__GPU(Error_t));
__KLSP_API(GetLastError)(void);
__KLSP_API(PeekAtLastError)(void);
__KLSP_API(DriverGetVersion)(int *);
__KLSP_API(RuntimeGetVersion)(int *);
__KLSP_API(ProfilerStart)(void);
__KLSP_API(ProfilerStop)(void);

// Devices.
__KLSP_API(GetDevice)(int *);
__KLSP_API(SetDevice)(int);
__KLSP_API(GetDeviceCount)(int *);
__KLSP_API(GetDeviceProperties)(__KLSP_PROPERTIES *, int device);
__KLSP_API(ChooseDevice)(int *, const __KLSP_PROPERTIES *);
__KLSP_API(SetDeviceFlags)(unsigned);
__KLSP_API(DeviceSynchronize)(void);
__KLSP_API(DeviceReset)(void);
__KLSP_API(DeviceGetAttribute)(int *, enum __KLSP_ATTRIBUTE_TAG, int device);
__KLSP_API(DeviceGetLimit)(size_t *, enum __KLSP_LIMIT_TAG);
__KLSP_API(DeviceSetLimit)(enum __KLSP_LIMIT_TAG, size_t);
__KLSP_API(DeviceSetCacheConfig)(enum __KLSP_CACHE_TAG);
__KLSP_API(DeviceSetSharedMemConfig)(__GPU(SharedMemConfig));
__KLSP_API(DeviceGetPCIBusId)(char *, int length, int device);
__KLSP_API(DeviceGetStreamPriorityRange)(int *least, int *greatest);
__KLSP_API(DeviceCanAccessPeer)(int *, int device, int peer);
__KLSP_API(DeviceEnablePeerAccess)(int peer, unsigned flags);
__KLSP_API(DeviceDisablePeerAccess)(int peer);

// Memory.
__KLSP_API(Malloc)(void **, size_t);
__KLSP_API(MallocHost)(void **, size_t);
__KLSP_API(MallocManaged)(void **, size_t, unsigned flags __KLSP_DEFAULT(__GPU(MemAttachGlobal)));
__KLSP_API(MallocAsync)(void **, size_t, __GPU(Stream_t));
__KLSP_API(MallocPitch)(void **, size_t *pitch, size_t width, size_t height);
__KLSP_API(Malloc3D)(__GPU(PitchedPtr) *, __GPU(Extent));
__KLSP_API(HostAlloc)(void **, size_t, unsigned flags);
__KLSP_API(HostRegister)(void *, size_t, unsigned flags);
__KLSP_API(HostUnregister)(void *);
__KLSP_API(HostGetDevicePointer)(void **, void *host, unsigned flags);
__KLSP_API(Free)(void *);
__KLSP_API(FreeHost)(void *);
__KLSP_API(FreeAsync)(void *, __GPU(Stream_t));
__KLSP_API(MemGetInfo)(size_t *available, size_t *total);
__KLSP_API(MemAdvise)(const void *, size_t, __GPU(MemoryAdvise), int device);
__KLSP_API(MemPrefetchAsync)(const void *, size_t, int device, __KLSP_STREAM);
__KLSP_API(Memset)(void *, int, size_t);
__KLSP_API(MemsetAsync)(void *, int, size_t, __KLSP_STREAM);
__KLSP_API(Memset2D)(void *, size_t pitch, int, size_t width, size_t height);
__KLSP_API(Memcpy)(void *, const void *, size_t, __GPU(MemcpyKind));
__KLSP_API(MemcpyAsync)(void *, const void *, size_t, __GPU(MemcpyKind), __KLSP_STREAM);
__KLSP_API(MemcpyPeer)(void *, int, const void *, int, size_t);
__KLSP_API(MemcpyPeerAsync)(void *, int, const void *, int, size_t, __KLSP_STREAM);
__KLSP_API(Memcpy2D)(void *, size_t, const void *, size_t, size_t width, size_t height, __GPU(MemcpyKind));
__KLSP_API(Memcpy2DAsync)(void *, size_t, const void *, size_t, size_t width, size_t height, __GPU(MemcpyKind),
    __KLSP_STREAM);
__KLSP_API(Memcpy3D)(const __GPU(Memcpy3DParms) *);
__KLSP_API(MemcpyToSymbol)(const void *, const void *, size_t, size_t offset __KLSP_DEFAULT(0), __GPU(MemcpyKind) kind
    __KLSP_DEFAULT(__GPU(MemcpyHostToDevice)));
__KLSP_API(MemcpyFromSymbol)(void *, const void *, size_t, size_t offset __KLSP_DEFAULT(0), __GPU(MemcpyKind) kind
    __KLSP_DEFAULT(__GPU(MemcpyDeviceToHost)));
__KLSP_API(MemcpyToSymbolAsync)(const void *, const void *, size_t, size_t offset, __GPU(MemcpyKind), __KLSP_STREAM);
__KLSP_API(MemcpyFromSymbolAsync)(void *, const void *, size_t, size_t offset, __GPU(MemcpyKind), __KLSP_STREAM);
__KLSP_API(GetSymbolAddress)(void **, const void *);
__KLSP_API(GetSymbolSize)(size_t *, const void *);

// Streams, events and graphs.
__KLSP_API(StreamCreate)(__GPU(Stream_t) *);
__KLSP_API(StreamCreateWithFlags)(__GPU(Stream_t) *, unsigned);
__KLSP_API(StreamCreateWithPriority)(__GPU(Stream_t) *, unsigned flags, int priority);
__KLSP_API(StreamDestroy)(__GPU(Stream_t));
__KLSP_API(StreamQuery)(__GPU(Stream_t));
__KLSP_API(StreamSynchronize)(__GPU(Stream_t));
__KLSP_API(StreamWaitEvent)(__GPU(Stream_t), __GPU(Event_t), unsigned flags __KLSP_DEFAULT(0));
__KLSP_API(StreamAddCallback)(__GPU(Stream_t), __GPU(StreamCallback_t), void *data, unsigned flags);
__KLSP_API(StreamAttachMemAsync)(__GPU(Stream_t), void *, size_t size __KLSP_DEFAULT(0), unsigned flags
    __KLSP_DEFAULT(__GPU(MemAttachSingle)));
__KLSP_API(StreamBeginCapture)(__GPU(Stream_t), __GPU(StreamCaptureMode));
__KLSP_API(StreamEndCapture)(__GPU(Stream_t), __GPU(Graph_t) *);
__KLSP_API(EventCreate)(__GPU(Event_t) *);
__KLSP_API(EventCreateWithFlags)(__GPU(Event_t) *, unsigned);
__KLSP_API(EventDestroy)(__GPU(Event_t));
__KLSP_API(EventQuery)(__GPU(Event_t));
__KLSP_API(EventRecord)(__GPU(Event_t), __KLSP_STREAM);
__KLSP_API(EventSynchronize)(__GPU(Event_t));
__KLSP_API(EventElapsedTime)(float *milliseconds, __GPU(Event_t) start, __GPU(Event_t) end);
__KLSP_API(GraphCreate)(__GPU(Graph_t) *, unsigned flags);
__KLSP_API(GraphInstantiate)(__GPU(GraphExec_t) *, __GPU(Graph_t), __GPU(GraphNode_t) *failed __KLSP_DEFAULT(0), char
    *log __KLSP_DEFAULT(0), size_t size __KLSP_DEFAULT(0));
__KLSP_API(GraphLaunch)(__GPU(GraphExec_t), __GPU(Stream_t));
__KLSP_API(GraphDestroy)(__GPU(Graph_t));
__KLSP_API(GraphExecDestroy)(__GPU(GraphExec_t));

// Kernels.
__KLSP_API(LaunchKernel)(const void *, dim3 grid, dim3 block, void **arguments, size_t shared __KLSP_DEFAULT(0),
    __KLSP_STREAM);
__KLSP_API(LaunchCooperativeKernel)(const void *, dim3 grid, dim3 block, void **arguments, size_t shared
    __KLSP_DEFAULT(0), __KLSP_STREAM);
__KLSP_API(LaunchHostFunc)(__GPU(Stream_t), __GPU(HostFn_t), void *data);
__KLSP_API(FuncGetAttributes)(__GPU(FuncAttributes) *, const void *);
__KLSP_API(FuncSetAttribute)(const void *, __GPU(FuncAttribute), int);
__KLSP_API(FuncSetCacheConfig)(const void *, enum __KLSP_CACHE_TAG);
__KLSP_API(OccupancyMaxActiveBlocksPerMultiprocessor)(int *, const void *, int block, size_t shared);
__KLSP_API(OccupancyMaxPotentialBlockSize)(int *grid, int *block, const void *, size_t shared __KLSP_DEFAULT(0), int
    limit __KLSP_DEFAULT(0));

// Arrays, textures and surfaces.
__KLSP_API(MallocArray)(__GPU(Array_t) *, const __GPU(ChannelFormatDesc) *, size_t width, size_t height
    __KLSP_DEFAULT(0), unsigned flags __KLSP_DEFAULT(0));
__KLSP_API(Malloc3DArray)(__GPU(Array_t) *, const __GPU(ChannelFormatDesc) *, __GPU(Extent), unsigned flags
    __KLSP_DEFAULT(0));
__KLSP_API(FreeArray)(__GPU(Array_t));
__KLSP_API(MemcpyToArray)(__GPU(Array_t), size_t x, size_t y, const void *, size_t, __GPU(MemcpyKind));
__KLSP_API(Memcpy2DToArray)(__GPU(Array_t), size_t x, size_t y, const void *, size_t pitch, size_t width, size_t height,
    __GPU(MemcpyKind));
__KLSP_API(CreateTextureObject)(__GPU(TextureObject_t) *, const __GPU(ResourceDesc) *, const __GPU(TextureDesc) *, const
    void *view);
__KLSP_API(DestroyTextureObject)(__GPU(TextureObject_t));
__KLSP_API(CreateSurfaceObject)(__GPU(SurfaceObject_t) *, const __GPU(ResourceDesc) *);
__KLSP_API(DestroySurfaceObject)(__GPU(SurfaceObject_t));
__KLSP_C __GPU(ChannelFormatDesc) __GPU(CreateChannelDesc)(int x, int y, int z, int w, __GPU(ChannelFormatKind));
__KLSP_C __GPU(Extent) __GPU_MAKE(Extent)(size_t width, size_t height, size_t depth);
__KLSP_C __GPU(Pos) __GPU_MAKE(Pos)(size_t x, size_t y, size_t z);
__KLSP_C __GPU(PitchedPtr) __GPU_MAKE(PitchedPtr)(void *, size_t pitch, size_t width, size_t height);

#ifdef __cplusplus
// C++ overloads take typed pointers, kernels and device variables, and pass them on untyped.
extern "C++" {
#define __KLSP_TYPED(name) template <class T> static inline __GPU(Error_t) __GPU(name)
__KLSP_TYPED(Malloc)(T **to, size_t size) {
  return __GPU(Malloc)((void **)to, size);
}
__KLSP_TYPED(MallocManaged)(T **to, size_t size, unsigned flags = __GPU(MemAttachGlobal)) {
  return __GPU(MallocManaged)((void **)to, size, flags);
}
__KLSP_TYPED(MallocAsync)(T **to, size_t size, __GPU(Stream_t) stream) {
  return __GPU(MallocAsync)((void **)to, size, stream);
}
__KLSP_TYPED(MallocPitch)(T **to, size_t *pitch, size_t width, size_t height) {
  return __GPU(MallocPitch)((void **)to, pitch, width, height);
}
__KLSP_TYPED(HostAlloc)(T **to, size_t size, unsigned flags = 0) {
  return __GPU(HostAlloc)((void **)to, size, flags);
}
__KLSP_TYPED(MallocHost)(T **to, size_t size, unsigned flags = 0) {
  return __GPU(HostAlloc)((void **)to, size, flags);
}
__KLSP_TYPED(HostGetDevicePointer)(T **to, void *host, unsigned flags) {
  return __GPU(HostGetDevicePointer)((void **)to, host, flags);
}
__KLSP_TYPED(MemcpyToSymbol)(const T &symbol, const void *from, size_t size, size_t offset = 0,
    __GPU(MemcpyKind) kind = __GPU(MemcpyHostToDevice)) {
  return __GPU(MemcpyToSymbol)((const void *)&symbol, from, size, offset, kind);
}
__KLSP_TYPED(MemcpyFromSymbol)(void *to, const T &symbol, size_t size, size_t offset = 0, __GPU(MemcpyKind)
    kind = __GPU(MemcpyDeviceToHost)) {
  return __GPU(MemcpyFromSymbol)(to, (const void *)&symbol, size, offset, kind);
}
__KLSP_TYPED(MemcpyToSymbolAsync)(const T &symbol, const void *from, size_t size, size_t offset = 0,
    __GPU(MemcpyKind) kind = __GPU(MemcpyHostToDevice), __KLSP_STREAM) {
  return __GPU(MemcpyToSymbolAsync)((const void *)&symbol, from, size, offset, kind, stream);
}
__KLSP_TYPED(MemcpyFromSymbolAsync)(void *to, const T &symbol, size_t size, size_t offset = 0,
    __GPU(MemcpyKind) kind = __GPU(MemcpyDeviceToHost), __KLSP_STREAM) {
  return __GPU(MemcpyFromSymbolAsync)(to, (const void *)&symbol, size, offset, kind, stream);
}
__KLSP_TYPED(GetSymbolAddress)(void **to, const T &symbol) {
  return __GPU(GetSymbolAddress)(to, (const void *)&symbol);
}
__KLSP_TYPED(GetSymbolSize)(size_t *to, const T &symbol) {
  return __GPU(GetSymbolSize)(to, (const void *)&symbol);
}
__KLSP_TYPED(LaunchKernel)(T *kernel, dim3 grid, dim3 block, void **arguments, size_t shared = 0,
    __KLSP_STREAM) {
  return __GPU(LaunchKernel)((const void *)kernel, grid, block, arguments, shared, stream);
}
__KLSP_TYPED(LaunchCooperativeKernel)(T *kernel, dim3 grid, dim3 block, void **arguments, size_t shared = 0,
    __KLSP_STREAM) {
  return __GPU(LaunchCooperativeKernel)((const void *)kernel, grid, block, arguments, shared, stream);
}
__KLSP_TYPED(FuncGetAttributes)(__GPU(FuncAttributes) *to, T *kernel) {
  return __GPU(FuncGetAttributes)(to, (const void *)kernel);
}
__KLSP_TYPED(FuncSetAttribute)(T *kernel, __GPU(FuncAttribute) attribute, int value) {
  return __GPU(FuncSetAttribute)((const void *)kernel, attribute, value);
}
__KLSP_TYPED(FuncSetCacheConfig)(T *kernel, __KLSP_CACHE_TAG preference) {
  return __GPU(FuncSetCacheConfig)((const void *)kernel, preference);
}
__KLSP_TYPED(OccupancyMaxActiveBlocksPerMultiprocessor)(int *to, T kernel, int block, size_t shared) {
  return __GPU(OccupancyMaxActiveBlocksPerMultiprocessor)(to, (const void *)kernel, block, shared);
}
__KLSP_TYPED(OccupancyMaxPotentialBlockSize)(int *grid, int *block, T kernel, size_t shared = 0, int limit =
    0) {
  return __GPU(OccupancyMaxPotentialBlockSize)(grid, block, (const void *)kernel, shared, limit);
}
static inline __GPU(Error_t) __GPU(EventCreate)(__GPU(Event_t) *event, unsigned flags) {
  return __GPU(EventCreateWithFlags)(event, flags);
}
template <class T> __GPU(ChannelFormatDesc) __GPU(CreateChannelDesc)();
}
#endif

// A host file may include both APIs.
#undef __GPU
#undef __GPU_MAKE
#undef __KLSP_ERROR_TAG
#undef __KLSP_CACHE_TAG
#undef __KLSP_LIMIT_TAG
#undef __KLSP_ATTRIBUTE_TAG
#undef __KLSP_PROPERTIES
