// Devices, contexts, streams, events and kernels.

typedef int hipDevice_t /* -cuda */;
typedef struct ihipCtx_t /* CUctx_st */ *hipCtx_t /* -cuda CUcontext */;
typedef struct ihipStream_t /* CUstream_st */ *hipStream_t;
typedef struct ihipEvent_t /* CUevent_st */ *hipEvent_t;
typedef struct ihipModule_t /* CUmod_st */ *hipModule_t /* -cuda */;
typedef struct ihipModuleSymbol_t /* CUfunc_st */ *hipFunction_t;
typedef void (*hipHostFn_t /* CUhostFn */)(void *userData);
typedef void (*hipStreamCallback_t)(hipStream_t stream, hipError_t status, void *userData);

struct hipUUID /* hipUUID_t cudaUUID_t CUuuid */ { char bytes[16]; };

struct hipDeviceArch_t {
    unsigned hasGlobalInt32Atomics : 1, hasGlobalFloatAtomicExch : 1, hasSharedInt32Atomics : 1, hasSharedFloatAtomicExch : 1,
        hasFloatAtomicAdd : 1, hasGlobalInt64Atomics : 1, hasSharedInt64Atomics : 1, hasDoubles : 1, hasWarpVote : 1, hasWarpBallot : 1,
        hasWarpShuffle : 1, hasFunnelShift : 1, hasThreadFenceSystem : 1, hasSyncThreadsExt : 1, hasSurfaceFuncs : 1, has3dGrid : 1,
        hasDynamicParallelism : 1;
};

struct hipDeviceProp_t /* cudaDeviceProp */ {
    char name[256];
    hipUUID uuid;
    char luid[8];
    unsigned luidDeviceNodeMask;
    size_t totalGlobalMem, sharedMemPerBlock;
    int regsPerBlock, warpSize;
    size_t memPitch;
    int maxThreadsPerBlock, maxThreadsDim[3], maxGridSize[3], clockRate;
    size_t totalConstMem;
    int major, minor;
    size_t textureAlignment, texturePitchAlignment;
    int deviceOverlap, multiProcessorCount, kernelExecTimeoutEnabled, integrated, canMapHostMemory, computeMode;
    int maxTexture1D, maxTexture1DMipmap, maxTexture1DLinear, maxTexture2D[2], maxTexture2DMipmap[2], maxTexture2DLinear[3];
    int maxTexture2DGather[2], maxTexture3D[3], maxTexture3DAlt[3], maxTextureCubemap, maxTexture1DLayered[2], maxTexture2DLayered[3];
    int maxTextureCubemapLayered[2], maxSurface1D, maxSurface2D[2], maxSurface3D[3], maxSurface1DLayered[2], maxSurface2DLayered[3];
    int maxSurfaceCubemap, maxSurfaceCubemapLayered[2];
    size_t surfaceAlignment;
    int concurrentKernels, ECCEnabled, pciBusID, pciDeviceID, pciDomainID, tccDriver, asyncEngineCount, unifiedAddressing;
    int memoryClockRate, memoryBusWidth, l2CacheSize, persistingL2CacheMaxSize, maxThreadsPerMultiProcessor;
    int streamPrioritiesSupported, globalL1CacheSupported, localL1CacheSupported;
    size_t sharedMemPerMultiprocessor;
    int regsPerMultiprocessor, managedMemory, isMultiGpuBoard, multiGpuBoardGroupID, hostNativeAtomicSupported;
    int singleToDoublePrecisionPerfRatio, pageableMemoryAccess, concurrentManagedAccess, computePreemptionSupported;
    int canUseHostPointerForRegisteredMem, cooperativeLaunch, cooperativeMultiDeviceLaunch;
    size_t sharedMemPerBlockOptin;
    int pageableMemoryAccessUsesHostPageTables, directManagedMemAccessFromHost, maxBlocksPerMultiProcessor, accessPolicyMaxWindowSize;
    size_t reservedSharedMemPerBlock;
    int hostRegisterSupported, sparseHipArraySupported, hostRegisterReadOnlySupported, timelineSemaphoreInteropSupported;
    int memoryPoolsSupported, gpuDirectRDMASupported;
    unsigned memoryPoolSupportedHandleTypes;
    int ipcEventSupported, clusterLaunch, unifiedFunctionPointers, reserved[64];
    char gcnArchName[256];
    size_t maxSharedMemoryPerMultiProcessor;
    int clockInstructionRate;
    hipDeviceArch_t arch;
    unsigned *hdpMemFlushCntl, *hdpRegFlushCntl;
    int cooperativeMultiDeviceUnmatchedFunc, cooperativeMultiDeviceUnmatchedGridDim, cooperativeMultiDeviceUnmatchedBlockDim;
    int cooperativeMultiDeviceUnmatchedSharedMem, isLargeBar, asicRevision;
};

enum hipDeviceAttribute_t /* cudaDeviceAttr CUdevice_attribute */ {
    hipDeviceAttributeEccEnabled, hipDeviceAttributeAccessPolicyMaxWindowSize /* cudaDevAttrMaxAccessPolicyWindowSize */,
    hipDeviceAttributeAsyncEngineCount, hipDeviceAttributeCanMapHostMemory, hipDeviceAttributeCanUseHostPointerForRegisteredMem,
    hipDeviceAttributeClockRate, hipDeviceAttributeComputeMode, hipDeviceAttributeComputePreemptionSupported,
    hipDeviceAttributeConcurrentKernels, hipDeviceAttributeConcurrentManagedAccess, hipDeviceAttributeCooperativeLaunch,
    hipDeviceAttributeCooperativeMultiDeviceLaunch,
    hipDeviceAttributeDeviceOverlap /* cudaDevAttrGpuOverlap CU_DEVICE_ATTRIBUTE_GPU_OVERLAP */,
    hipDeviceAttributeDirectManagedMemAccessFromHost, hipDeviceAttributeGlobalL1CacheSupported, hipDeviceAttributeHostNativeAtomicSupported,
    hipDeviceAttributeIntegrated, hipDeviceAttributeIsMultiGpuBoard /* CU_DEVICE_ATTRIBUTE_MULTI_GPU_BOARD */,
    hipDeviceAttributeKernelExecTimeout, hipDeviceAttributeL2CacheSize, hipDeviceAttributeLocalL1CacheSupported,
    hipDeviceAttributeLuid, hipDeviceAttributeLuidDeviceNodeMask, hipDeviceAttributeComputeCapabilityMajor, hipDeviceAttributeManagedMemory,
    hipDeviceAttributeMaxBlocksPerMultiProcessor /* cudaDevAttrMaxBlocksPerMultiprocessor CU_DEVICE_ATTRIBUTE_MAX_BLOCKS_PER_MULTIPROCESSOR */,
    hipDeviceAttributeMaxBlockDimX, hipDeviceAttributeMaxBlockDimY, hipDeviceAttributeMaxBlockDimZ,
    hipDeviceAttributeMaxGridDimX, hipDeviceAttributeMaxGridDimY, hipDeviceAttributeMaxGridDimZ,
    hipDeviceAttributeMaxSurface1D, hipDeviceAttributeMaxSurface1DLayered, hipDeviceAttributeMaxSurface2D, hipDeviceAttributeMaxSurface2DLayered,
    hipDeviceAttributeMaxSurface3D, hipDeviceAttributeMaxSurfaceCubemap, hipDeviceAttributeMaxSurfaceCubemapLayered,
    hipDeviceAttributeMaxTexture1DWidth,
    hipDeviceAttributeMaxTexture1DLayered /* cudaDevAttrMaxTexture1DLayeredWidth CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_WIDTH */,
    hipDeviceAttributeMaxTexture1DLinear /* cudaDevAttrMaxTexture1DLinearWidth CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LINEAR_WIDTH */,
    hipDeviceAttributeMaxTexture1DMipmap, hipDeviceAttributeMaxTexture2DWidth, hipDeviceAttributeMaxTexture2DHeight,
    hipDeviceAttributeMaxTexture2DGather,
    hipDeviceAttributeMaxTexture2DLayered /* cudaDevAttrMaxTexture2DLayeredWidth cudaDevAttrMaxTexture2DLayeredHeight
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_WIDTH CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_HEIGHT */,
    hipDeviceAttributeMaxTexture2DLinear, hipDeviceAttributeMaxTexture2DMipmap, hipDeviceAttributeMaxTexture3DWidth,
    hipDeviceAttributeMaxTexture3DHeight, hipDeviceAttributeMaxTexture3DDepth, hipDeviceAttributeMaxTexture3DAlt,
    hipDeviceAttributeMaxTextureCubemap, hipDeviceAttributeMaxTextureCubemapLayered, hipDeviceAttributeMaxThreadsDim,
    hipDeviceAttributeMaxThreadsPerBlock, hipDeviceAttributeMaxThreadsPerMultiProcessor /* CU_DEVICE_ATTRIBUTE_MAX_THREADS_PER_MULTIPROCESSOR */,
    hipDeviceAttributeMaxPitch, hipDeviceAttributeMemoryBusWidth /* cudaDevAttrGlobalMemoryBusWidth CU_DEVICE_ATTRIBUTE_GLOBAL_MEMORY_BUS_WIDTH */,
    hipDeviceAttributeMemoryClockRate, hipDeviceAttributeComputeCapabilityMinor, hipDeviceAttributeMultiGpuBoardGroupID,
    hipDeviceAttributeMultiprocessorCount /* cudaDevAttrMultiProcessorCount */, hipDeviceAttributeUnused1 /* -cuda -cu */,
    hipDeviceAttributePageableMemoryAccess, hipDeviceAttributePageableMemoryAccessUsesHostPageTables,
    hipDeviceAttributePciBusId, hipDeviceAttributePciDeviceId, hipDeviceAttributePciDomainID /* hipDeviceAttributePciDomainId cudaDevAttrPciDomainId */,
    hipDeviceAttributePersistingL2CacheMaxSize /* cudaDevAttrMaxPersistingL2CacheSize */,
    hipDeviceAttributeMaxRegistersPerBlock, hipDeviceAttributeMaxRegistersPerMultiprocessor,
    hipDeviceAttributeReservedSharedMemPerBlock /* cudaDevAttrReservedSharedMemoryPerBlock */, hipDeviceAttributeMaxSharedMemoryPerBlock,
    hipDeviceAttributeSharedMemPerBlockOptin /* cudaDevAttrMaxSharedMemoryPerBlockOptin CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN */,
    hipDeviceAttributeSharedMemPerMultiprocessor /* -cuda -cu */, hipDeviceAttributeSingleToDoublePrecisionPerfRatio,
    hipDeviceAttributeStreamPrioritiesSupported, hipDeviceAttributeSurfaceAlignment, hipDeviceAttributeTccDriver,
    hipDeviceAttributeTextureAlignment, hipDeviceAttributeTexturePitchAlignment, hipDeviceAttributeTotalConstantMemory,
    hipDeviceAttributeTotalGlobalMem /* -cuda -cu */, hipDeviceAttributeUnifiedAddressing, hipDeviceAttributeUnused2 /* -cuda -cu */,
    hipDeviceAttributeWarpSize, hipDeviceAttributeMemoryPoolsSupported,
    hipDeviceAttributeVirtualMemoryManagementSupported /* CU_DEVICE_ATTRIBUTE_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED
        CU_DEVICE_ATTRIBUTE_VIRTUAL_ADDRESS_MANAGEMENT_SUPPORTED */,
    hipDeviceAttributeHostRegisterSupported, hipDeviceAttributeMemoryPoolSupportedHandleTypes,
    cudaDevAttrMaxTexture2DLayeredLayers /* cudaDevAttrMaxTexture1DLayeredLayers CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE1D_LAYERED_LAYERS
        CU_DEVICE_ATTRIBUTE_MAXIMUM_TEXTURE2D_LAYERED_LAYERS */ = 9000,
    hipDeviceAttributeClockInstructionRate = 10000 /* -cuda -cu */, hipDeviceAttributeUnused3 /* -cuda -cu */,
    hipDeviceAttributeMaxSharedMemoryPerMultiprocessor, hipDeviceAttributeUnused4 /* -cuda -cu */, hipDeviceAttributeUnused5 /* -cuda -cu */,
    hipDeviceAttributeHdpMemFlushCntl /* -cuda -cu */, hipDeviceAttributeHdpRegFlushCntl /* -cuda -cu */,
    hipDeviceAttributeCooperativeMultiDeviceUnmatchedFunc /* -cuda -cu */, hipDeviceAttributeCooperativeMultiDeviceUnmatchedGridDim /* -cuda -cu */,
    hipDeviceAttributeCooperativeMultiDeviceUnmatchedBlockDim /* -cuda -cu */, hipDeviceAttributeCooperativeMultiDeviceUnmatchedSharedMem /* -cuda -cu */,
    hipDeviceAttributeIsLargeBar /* -cuda -cu */, hipDeviceAttributeAsicRevision /* -cuda -cu */, hipDeviceAttributeCanUseStreamWaitValue /* -cuda */,
    hipDeviceAttributeImageSupport /* -cuda -cu */, hipDeviceAttributePhysicalMultiProcessorCount /* -cuda -cu */,
    hipDeviceAttributeFineGrainSupport /* -cuda -cu */, hipDeviceAttributeWallClockRate /* -cuda -cu */,
};

enum hipComputeMode /* CUcomputemode */ {
    hipComputeModeDefault /* CU_COMPUTEMODE_DEFAULT */, hipComputeModeExclusive /* -cu */, hipComputeModeProhibited /* CU_COMPUTEMODE_PROHIBITED */,
    hipComputeModeExclusiveProcess /* CU_COMPUTEMODE_EXCLUSIVE_PROCESS */,
};
enum hipDeviceP2PAttr {
    hipDevP2PAttrPerformanceRank, hipDevP2PAttrAccessSupported, hipDevP2PAttrNativeAtomicSupported,
    hipDevP2PAttrHipArrayAccessSupported /* cudaDevP2PAttrCudaArrayAccessSupported */,
};
enum hipLimit_t /* cudaLimit CUlimit */ {
    hipLimitStackSize, hipLimitPrintfFifoSize, hipLimitMallocHeapSize, hipLimitRange /* -cuda -cu */,
    cudaLimitMaxL2FetchGranularity = 5, cudaLimitPersistingL2CacheSize,
};
enum hipFuncCache_t /* cudaFuncCache CUfunc_cache */ { hipFuncCachePreferNone, hipFuncCachePreferShared, hipFuncCachePreferL1, hipFuncCachePreferEqual };
enum hipSharedMemConfig { hipSharedMemBankSizeDefault, hipSharedMemBankSizeFourByte, hipSharedMemBankSizeEightByte };
enum hipDriverProcAddressQueryResult /* -cuda */ {
    HIP_GET_PROC_ADDRESS_SUCCESS, HIP_GET_PROC_ADDRESS_SYMBOL_NOT_FOUND, HIP_GET_PROC_ADDRESS_VERSION_NOT_SUFFICIENT,
};

#define hipDeviceScheduleAuto 0x0 /* CU_CTX_SCHED_AUTO */
#define hipDeviceScheduleSpin 0x1 /* CU_CTX_SCHED_SPIN */
#define hipDeviceScheduleYield 0x2 /* CU_CTX_SCHED_YIELD */
#define hipDeviceScheduleBlockingSync 0x4 /* cudaDeviceScheduleBlockingSync cudaDeviceBlockingSync CU_CTX_SCHED_BLOCKING_SYNC CU_CTX_BLOCKING_SYNC */
#define hipDeviceScheduleMask 0x7 /* CU_CTX_SCHED_MASK */
#define hipDeviceMapHost 0x8 /* CU_CTX_MAP_HOST */
#define hipDeviceLmemResizeToMax 0x10 /* CU_CTX_LMEM_RESIZE_TO_MAX */
#define hipCpuDeviceId (-1) /* CU_DEVICE_CPU */
#define hipInvalidDeviceId (-2) /* CU_DEVICE_INVALID */

#define hipStreamDefault 0x0 /* CU_STREAM_DEFAULT */
#define hipStreamNonBlocking 0x1 /* CU_STREAM_NON_BLOCKING */
#define hipStreamLegacy ((hipStream_t)1) /* CU_STREAM_LEGACY */
#define hipStreamPerThread ((hipStream_t)2) /* CU_STREAM_PER_THREAD */
#define hipStreamWaitValueGte 0x0 /* -cuda CU_STREAM_WAIT_VALUE_GEQ */
#define hipStreamWaitValueEq 0x1 /* -cuda CU_STREAM_WAIT_VALUE_EQ */
#define hipStreamWaitValueAnd 0x2 /* -cuda CU_STREAM_WAIT_VALUE_AND */
#define hipStreamWaitValueNor 0x3 /* -cuda CU_STREAM_WAIT_VALUE_NOR */

#define hipEventDefault 0x0 /* CU_EVENT_DEFAULT */
#define hipEventBlockingSync 0x1 /* CU_EVENT_BLOCKING_SYNC */
#define hipEventDisableTiming 0x2 /* CU_EVENT_DISABLE_TIMING */
#define hipEventInterprocess 0x4
#define hipEventDisableSystemFence 0x20000000 /* -cuda */
#define hipEventReleaseToDevice 0x40000000 /* -cuda */
#define hipEventReleaseToSystem 0x80000000 /* -cuda */
#define hipEventRecordDefault 0x0
#define hipEventRecordExternal 0x1
#define hipEventWaitDefault 0x0 /* CU_EVENT_WAIT_DEFAULT */
#define hipEventWaitExternal 0x1

struct hipFuncAttributes {
    size_t sharedSizeBytes, constSizeBytes, localSizeBytes;
    int maxThreadsPerBlock, numRegs, ptxVersion, binaryVersion, cacheModeCA, maxDynamicSharedSizeBytes, preferredShmemCarveout;
};
enum hipFuncAttribute { hipFuncAttributeMaxDynamicSharedMemorySize = 8, hipFuncAttributePreferredSharedMemoryCarveout, hipFuncAttributeMax };
enum cudaSharedCarveout { cudaSharedmemCarveoutDefault = -1, cudaSharedmemCarveoutMaxL1, cudaSharedmemCarveoutMaxShared = 100 };
enum hipFunction_attribute /* -cuda */ {
    HIP_FUNC_ATTRIBUTE_MAX_THREADS_PER_BLOCK, HIP_FUNC_ATTRIBUTE_SHARED_SIZE_BYTES, HIP_FUNC_ATTRIBUTE_CONST_SIZE_BYTES,
    HIP_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, HIP_FUNC_ATTRIBUTE_NUM_REGS, HIP_FUNC_ATTRIBUTE_PTX_VERSION, HIP_FUNC_ATTRIBUTE_BINARY_VERSION,
    HIP_FUNC_ATTRIBUTE_CACHE_MODE_CA, HIP_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, HIP_FUNC_ATTRIBUTE_PREFERRED_SHARED_MEMORY_CARVEOUT,
    HIP_FUNC_ATTRIBUTE_MAX,
};
typedef size_t (*hipOccupancyB2DSize /* -cuda CUoccupancyB2DSize */)(int blockSize);

#define hipOccupancyDefault 0x0 /* CU_OCCUPANCY_DEFAULT */
#define hipOccupancyDisableCachingOverride 0x1
#define hipExtAnyOrderLaunch 0x1 /* -cuda */
#define HIP_LAUNCH_PARAM_BUFFER_POINTER ((void *)1) /* CU_LAUNCH_PARAM_BUFFER_POINTER */
#define HIP_LAUNCH_PARAM_BUFFER_SIZE ((void *)2) /* CU_LAUNCH_PARAM_BUFFER_SIZE */
#define HIP_LAUNCH_PARAM_END ((void *)3) /* CU_LAUNCH_PARAM_END */

enum hipAccessProperty { hipAccessPropertyNormal, hipAccessPropertyStreaming, hipAccessPropertyPersisting };
struct hipAccessPolicyWindow { void *base_ptr; size_t num_bytes; float hitRatio; hipAccessProperty hitProp, missProp; };
enum hipLaunchAttributeID /* hipKernelNodeAttrID hipStreamAttrID cudaLaunchAttributeID cudaKernelNodeAttrID cudaStreamAttrID */ {
    hipLaunchAttributeAccessPolicyWindow = 1 /* hipKernelNodeAttributeAccessPolicyWindow hipStreamAttributeAccessPolicyWindow
        cudaLaunchAttributeAccessPolicyWindow cudaKernelNodeAttributeAccessPolicyWindow cudaStreamAttributeAccessPolicyWindow */,
    hipLaunchAttributeCooperative /* hipKernelNodeAttributeCooperative cudaLaunchAttributeCooperative cudaKernelNodeAttributeCooperative */,
    cudaLaunchAttributeProgrammaticStreamSerialization = 6,
    hipLaunchAttributePriority = 8 /* hipKernelNodeAttributePriority cudaLaunchAttributePriority cudaKernelNodeAttributePriority */,
};
union hipLaunchAttributeValue /* hipKernelNodeAttrValue hipStreamAttrValue cudaLaunchAttributeValue cudaKernelNodeAttrValue cudaStreamAttrValue */ {
    long long reserved[8];
    hipAccessPolicyWindow accessPolicyWindow;
    int cooperative, priority, programmaticStreamSerializationAllowed;
};
struct hipLaunchAttribute { hipLaunchAttributeID id; hipLaunchAttributeValue val; };
struct hipLaunchConfig_t { dim3 gridDim, blockDim; size_t dynamicSmemBytes; hipStream_t stream; hipLaunchAttribute *attrs; unsigned numAttrs; };

enum hipJitOption /* -cuda CUjit_option */ {
    hipJitOptionMaxRegisters, hipJitOptionThreadsPerBlock, hipJitOptionWallTime, hipJitOptionInfoLogBuffer, hipJitOptionInfoLogBufferSizeBytes,
    hipJitOptionErrorLogBuffer, hipJitOptionErrorLogBufferSizeBytes, hipJitOptionOptimizationLevel,
    hipJitOptionTargetFromContext /* CU_JIT_TARGET_FROM_CUCONTEXT */, hipJitOptionTarget, hipJitOptionFallbackStrategy,
    hipJitOptionGenerateDebugInfo, hipJitOptionLogVerbose, hipJitOptionGenerateLineInfo, hipJitOptionCacheMode, hipJitOptionSm3xOpt /* -cu */,
    hipJitOptionFastCompile, hipJitOptionNumOptions,
};
typedef struct CUlinkState_st *CUlinkState;
enum CUjitInputType { CU_JIT_INPUT_CUBIN, CU_JIT_INPUT_PTX, CU_JIT_INPUT_FATBINARY };
