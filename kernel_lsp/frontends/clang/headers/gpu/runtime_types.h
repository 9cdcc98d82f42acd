// The types and constants that the two runtime APIs share. `__GPU(Name)` is `cudaName` or `hipName`.

enum __KLSP_ERROR_TAG {
  __GPU(Success) = 0, __GPU(ErrorInvalidValue) = 1, __GPU(ErrorMemoryAllocation) = 2,
  __GPU(ErrorInitializationError) = 3, __GPU(ErrorInvalidConfiguration) = 9, __GPU(ErrorInvalidPitchValue) = 12,
  __GPU(ErrorInvalidSymbol) = 13, __GPU(ErrorInvalidDevicePointer) = 17, __GPU(ErrorInvalidMemcpyDirection) = 21,
  __GPU(ErrorInsufficientDriver) = 35, __GPU(ErrorInvalidDeviceFunction) = 98, __GPU(ErrorNoDevice) = 100,
  __GPU(ErrorInvalidDevice) = 101, __GPU(ErrorInvalidResourceHandle) = 400, __GPU(ErrorNotReady) = 600,
  __GPU(ErrorIllegalAddress) = 700, __GPU(ErrorLaunchOutOfResources) = 701, __GPU(ErrorPeerAccessAlreadyEnabled) = 704,
  __GPU(ErrorPeerAccessNotEnabled) = 705, __GPU(ErrorAssert) = 710, __GPU(ErrorLaunchFailure) = 719,
  __GPU(ErrorNotSupported) = 801, __GPU(ErrorUnknown) = 999
};
typedef enum __KLSP_ERROR_TAG __GPU(Error_t);

typedef enum __GPU(MemcpyKind) {
  __GPU(MemcpyHostToHost), __GPU(MemcpyHostToDevice), __GPU(MemcpyDeviceToHost), __GPU(MemcpyDeviceToDevice),
  __GPU(MemcpyDefault)
} __GPU(MemcpyKind);
typedef enum __GPU(FuncAttribute) {
  __GPU(FuncAttributeMaxDynamicSharedMemorySize) = 8, __GPU(FuncAttributePreferredSharedMemoryCarveout) = 9
} __GPU(FuncAttribute);
typedef enum __GPU(MemoryAdvise) {
  __GPU(MemAdviseSetReadMostly) = 1, __GPU(MemAdviseUnsetReadMostly), __GPU(MemAdviseSetPreferredLocation),
  __GPU(MemAdviseUnsetPreferredLocation), __GPU(MemAdviseSetAccessedBy), __GPU(MemAdviseUnsetAccessedBy)
} __GPU(MemoryAdvise);
typedef enum __GPU(MemoryType) {
  __GPU(MemoryTypeUnregistered), __GPU(MemoryTypeHost), __GPU(MemoryTypeDevice), __GPU(MemoryTypeManaged)
} __GPU(MemoryType);
typedef enum __GPU(ComputeMode) {
  __GPU(ComputeModeDefault), __GPU(ComputeModeExclusive), __GPU(ComputeModeProhibited),
  __GPU(ComputeModeExclusiveProcess)
} __GPU(ComputeMode);
typedef enum __GPU(SharedMemConfig) {
  __GPU(SharedMemBankSizeDefault), __GPU(SharedMemBankSizeFourByte), __GPU(SharedMemBankSizeEightByte)
} __GPU(SharedMemConfig);
typedef enum __GPU(StreamCaptureMode) {
  __GPU(StreamCaptureModeGlobal), __GPU(StreamCaptureModeThreadLocal), __GPU(StreamCaptureModeRelaxed)
} __GPU(StreamCaptureMode);
enum __KLSP_CACHE_TAG {
  __GPU(FuncCachePreferNone), __GPU(FuncCachePreferShared), __GPU(FuncCachePreferL1), __GPU(FuncCachePreferEqual)
};
enum __KLSP_LIMIT_TAG {
  __GPU(LimitStackSize), __GPU(LimitPrintfFifoSize), __GPU(LimitMallocHeapSize)
};

// Flags.
enum {
  __GPU(StreamNonBlocking) = 1, __GPU(EventDefault) = 0, __GPU(EventBlockingSync) = 1,
  __GPU(EventDisableTiming) = 2, __GPU(EventInterprocess) = 4, __GPU(HostAllocDefault) = 0,
  __GPU(HostAllocPortable) = 1, __GPU(HostAllocMapped) = 2, __GPU(HostAllocWriteCombined) = 4,
  __GPU(HostRegisterDefault) = 0, __GPU(HostRegisterPortable) = 1, __GPU(HostRegisterMapped) = 2,
  __GPU(MemAttachGlobal) = 1, __GPU(MemAttachHost) = 2, __GPU(MemAttachSingle) = 4, __GPU(DeviceScheduleAuto) = 0,
  __GPU(DeviceScheduleSpin) = 1, __GPU(DeviceScheduleYield) = 2, __GPU(DeviceScheduleBlockingSync) = 4,
  __GPU(DeviceMapHost) = 8, __GPU(ArrayDefault) = 0, __GPU(ArrayLayered) = 1, __GPU(ArraySurfaceLoadStore) = 2,
  __GPU(ArrayCubemap) = 4, __GPU(CpuDeviceId) = -1, __GPU(InvalidDeviceId) = -2
};

// The common fields only, so the size is not the real one.
typedef struct __KLSP_PROPERTIES {
  char name[256], gcnArchName[256];
  size_t totalGlobalMem, sharedMemPerBlock, sharedMemPerBlockOptin, sharedMemPerMultiprocessor,
      maxSharedMemoryPerMultiProcessor, totalConstMem, memPitch, textureAlignment, texturePitchAlignment;
  int major, minor, regsPerBlock, regsPerMultiprocessor, warpSize, maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3],
      maxThreadsPerMultiProcessor, maxBlocksPerMultiProcessor, multiProcessorCount, clockRate, memoryClockRate,
      memoryBusWidth, l2CacheSize, computeMode, deviceOverlap, asyncEngineCount, concurrentKernels,
      kernelExecTimeoutEnabled, integrated, canMapHostMemory, unifiedAddressing, managedMemory, concurrentManagedAccess,
      pageableMemoryAccess, cooperativeLaunch, ECCEnabled, tccDriver, isMultiGpuBoard, pciBusID, pciDeviceID,
      pciDomainID, streamPrioritiesSupported, maxTexture1D, maxTexture2D[2], maxTexture3D[3];
} __KLSP_PROPERTIES;
typedef struct __GPU(FuncAttributes) {
  size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
  int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA, maxDynamicSharedSizeBytes,
      preferredShmemCarveout;
} __GPU(FuncAttributes);
typedef struct __GPU(Extent) {
  size_t width, height, depth;
} __GPU(Extent);
typedef struct __GPU(Pos) {
  size_t x, y, z;
} __GPU(Pos);
typedef struct __GPU(PitchedPtr) {
  void *ptr;
  size_t pitch, xsize, ysize;
} __GPU(PitchedPtr);
typedef void (*__GPU(HostFn_t))(void *data);
typedef void (*__GPU(StreamCallback_t))(__GPU(Stream_t), __GPU(Error_t), void *data);

// Arrays, textures and surfaces.
typedef struct __GPU(Array) *__GPU(Array_t);
typedef enum __GPU(ChannelFormatKind) {
  __GPU(ChannelFormatKindSigned), __GPU(ChannelFormatKindUnsigned), __GPU(ChannelFormatKindFloat),
  __GPU(ChannelFormatKindNone)
} __GPU(ChannelFormatKind);
typedef enum __GPU(ResourceType) {
  __GPU(ResourceTypeArray), __GPU(ResourceTypeMipmappedArray), __GPU(ResourceTypeLinear), __GPU(ResourceTypePitch2D)
} __GPU(ResourceType);
typedef enum __GPU(TextureAddressMode) {
  __GPU(AddressModeWrap), __GPU(AddressModeClamp), __GPU(AddressModeMirror), __GPU(AddressModeBorder)
} __GPU(TextureAddressMode);
typedef enum __GPU(TextureFilterMode) {
  __GPU(FilterModePoint), __GPU(FilterModeLinear)
} __GPU(TextureFilterMode);
typedef enum __GPU(TextureReadMode) {
  __GPU(ReadModeElementType), __GPU(ReadModeNormalizedFloat)
} __GPU(TextureReadMode);
typedef enum __GPU(SurfaceBoundaryMode) {
  __GPU(BoundaryModeZero), __GPU(BoundaryModeClamp), __GPU(BoundaryModeTrap)
} __GPU(SurfaceBoundaryMode);
typedef struct __GPU(ChannelFormatDesc) {
  int x, y, z, w;
  __GPU(ChannelFormatKind) f;
} __GPU(ChannelFormatDesc);
typedef struct __GPU(ResourceDesc) {
  __GPU(ResourceType) resType;
  union {
    struct { __GPU(Array_t) array; } array;
    struct { void *devPtr; __GPU(ChannelFormatDesc) desc; size_t sizeInBytes; } linear;
    struct { void *devPtr; __GPU(ChannelFormatDesc) desc; size_t width, height, pitchInBytes; } pitch2D;
  } res;
} __GPU(ResourceDesc);
typedef struct __GPU(TextureDesc) {
  __GPU(TextureAddressMode) addressMode[3];
  __GPU(TextureFilterMode) filterMode;
  __GPU(TextureReadMode) readMode;
  int sRGB;
  float borderColor[4];
  int normalizedCoords;
  unsigned maxAnisotropy;
  __GPU(TextureFilterMode) mipmapFilterMode;
  float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
} __GPU(TextureDesc);
typedef struct __GPU(Memcpy3DParms) {
  __GPU(Array_t) srcArray;
  __GPU(Pos) srcPos;
  __GPU(PitchedPtr) srcPtr;
  __GPU(Array_t) dstArray;
  __GPU(Pos) dstPos;
  __GPU(PitchedPtr) dstPtr;
  __GPU(Extent) extent;
  __GPU(MemcpyKind) kind;
} __GPU(Memcpy3DParms);
