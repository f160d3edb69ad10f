// Memory, arrays, copies and pools.

typedef void *hipDeviceptr_t /* -cuda */;
typedef struct hipArray /* cudaArray CUarray_st */ *hipArray_t;
typedef const struct hipArray *hipArray_const_t;
typedef struct hipMipmappedArray /* cudaMipmappedArray CUmipmappedArray_st */ *hipMipmappedArray_t;
typedef const struct hipMipmappedArray *hipMipmappedArray_const_t;
typedef struct ihipMemPoolHandle_t /* CUmemPoolHandle_st */ *hipMemPool_t /* CUmemoryPool */;

#define hipHostMallocDefault 0x0 /* hipHostAllocDefault cudaHostAllocDefault */
#define hipHostMallocPortable 0x1 /* hipHostAllocPortable cudaHostAllocPortable CU_MEMHOSTALLOC_PORTABLE */
#define hipHostMallocMapped 0x2 /* hipHostAllocMapped cudaHostAllocMapped CU_MEMHOSTALLOC_DEVICEMAP */
#define hipHostMallocWriteCombined 0x4 /* hipHostAllocWriteCombined cudaHostAllocWriteCombined CU_MEMHOSTALLOC_WRITECOMBINED */
#define hipHostMallocNumaUser 0x20000000 /* -cuda */
#define hipHostMallocCoherent 0x40000000 /* -cuda */
#define hipHostMallocNonCoherent 0x80000000 /* -cuda */
#define hipHostRegisterDefault 0x0
#define hipHostRegisterPortable 0x1 /* CU_MEMHOSTREGISTER_PORTABLE */
#define hipHostRegisterMapped 0x2 /* CU_MEMHOSTREGISTER_DEVICEMAP */
#define hipHostRegisterIoMemory 0x4
#define hipHostRegisterReadOnly 0x8
#define hipExtHostRegisterCoarseGrained 0x8 /* -cuda */
#define hipMemAttachGlobal 0x1 /* CU_MEM_ATTACH_GLOBAL */
#define hipMemAttachHost 0x2 /* CU_MEM_ATTACH_HOST */
#define hipMemAttachSingle 0x4 /* CU_MEM_ATTACH_SINGLE */
#define hipDeviceMallocDefault 0x0 /* -cuda */
#define hipDeviceMallocFinegrained 0x1 /* -cuda */
#define hipMallocSignalMemory 0x2 /* -cuda */
#define hipDeviceMallocUncached 0x3 /* -cuda */

enum hipMemoryType /* CUmemorytype */ {
    hipMemoryTypeUnregistered /* -cu */, hipMemoryTypeHost /* CU_MEMORYTYPE_HOST */, hipMemoryTypeDevice /* CU_MEMORYTYPE_DEVICE */,
    hipMemoryTypeManaged /* -cu */, hipMemoryTypeArray = 10 /* -cuda CU_MEMORYTYPE_ARRAY */, hipMemoryTypeUnified /* -cuda CU_MEMORYTYPE_UNIFIED */,
};
struct hipPointerAttribute_t /* cudaPointerAttributes */ {
    hipMemoryType type;
    int device;
    void *devicePointer, *hostPointer;
    int isManaged;
    unsigned allocationFlags;
};
enum hipPointer_attribute /* -cuda */ {
    HIP_POINTER_ATTRIBUTE_CONTEXT = 1, HIP_POINTER_ATTRIBUTE_MEMORY_TYPE, HIP_POINTER_ATTRIBUTE_DEVICE_POINTER, HIP_POINTER_ATTRIBUTE_HOST_POINTER,
    HIP_POINTER_ATTRIBUTE_P2P_TOKENS, HIP_POINTER_ATTRIBUTE_SYNC_MEMOPS, HIP_POINTER_ATTRIBUTE_BUFFER_ID, HIP_POINTER_ATTRIBUTE_IS_MANAGED,
    HIP_POINTER_ATTRIBUTE_DEVICE_ORDINAL, HIP_POINTER_ATTRIBUTE_IS_LEGACY_HIP_IPC_CAPABLE /* CU_POINTER_ATTRIBUTE_IS_LEGACY_CUDA_IPC_CAPABLE */,
    HIP_POINTER_ATTRIBUTE_RANGE_START_ADDR, HIP_POINTER_ATTRIBUTE_RANGE_SIZE, HIP_POINTER_ATTRIBUTE_MAPPED, HIP_POINTER_ATTRIBUTE_ALLOWED_HANDLE_TYPES,
    HIP_POINTER_ATTRIBUTE_IS_GPU_DIRECT_RDMA_CAPABLE, HIP_POINTER_ATTRIBUTE_ACCESS_FLAGS, HIP_POINTER_ATTRIBUTE_MEMPOOL_HANDLE,
};
enum hipMemoryAdvise /* CUmem_advise */ {
    hipMemAdviseSetReadMostly = 1, hipMemAdviseUnsetReadMostly, hipMemAdviseSetPreferredLocation, hipMemAdviseUnsetPreferredLocation,
    hipMemAdviseSetAccessedBy, hipMemAdviseUnsetAccessedBy,
    hipMemAdviseSetCoarseGrain = 100 /* -cuda -cu */, hipMemAdviseUnsetCoarseGrain /* -cuda -cu */,
};
enum hipMemRangeAttribute {
    hipMemRangeAttributeReadMostly = 1, hipMemRangeAttributePreferredLocation, hipMemRangeAttributeAccessedBy,
    hipMemRangeAttributeLastPrefetchLocation, hipMemRangeAttributeCoherencyMode = 100 /* -cuda */,
};
enum hipMemRangeCoherencyMode /* -cuda */ {
    hipMemRangeCoherencyModeFineGrain, hipMemRangeCoherencyModeCoarseGrain, hipMemRangeCoherencyModeIndeterminate,
};

#define hipArrayDefault 0x0
#define hipArrayLayered 0x1 /* CUDA_ARRAY3D_LAYERED */
#define hipArraySurfaceLoadStore 0x2 /* CUDA_ARRAY3D_SURFACE_LDST */
#define hipArrayCubemap 0x4 /* CUDA_ARRAY3D_CUBEMAP */
#define hipArrayTextureGather 0x8 /* CUDA_ARRAY3D_TEXTURE_GATHER */

enum hipChannelFormatKind { hipChannelFormatKindSigned, hipChannelFormatKindUnsigned, hipChannelFormatKindFloat, hipChannelFormatKindNone };
struct hipChannelFormatDesc { int x, y, z, w; hipChannelFormatKind f; };
enum hipArray_Format /* -cuda CUarray_format */ {
    HIP_AD_FORMAT_UNSIGNED_INT8 = 0x1, HIP_AD_FORMAT_UNSIGNED_INT16, HIP_AD_FORMAT_UNSIGNED_INT32, HIP_AD_FORMAT_SIGNED_INT8 = 0x8,
    HIP_AD_FORMAT_SIGNED_INT16, HIP_AD_FORMAT_SIGNED_INT32, HIP_AD_FORMAT_HALF = 0x10, HIP_AD_FORMAT_FLOAT = 0x20,
};
struct HIP_ARRAY_DESCRIPTOR /* CUDA_ARRAY_DESCRIPTOR */ { size_t Width, Height; hipArray_Format Format; unsigned NumChannels; };
struct HIP_ARRAY3D_DESCRIPTOR /* CUDA_ARRAY3D_DESCRIPTOR */ { size_t Width, Height, Depth; hipArray_Format Format; unsigned NumChannels, Flags; };

enum hipMemcpyKind {
    hipMemcpyHostToHost, hipMemcpyHostToDevice, hipMemcpyDeviceToHost, hipMemcpyDeviceToDevice, hipMemcpyDefault,
    hipMemcpyDeviceToDeviceNoCU = 1024 /* -cuda */,
};
struct hipPitchedPtr { void *ptr; size_t pitch, xsize, ysize; };
struct hipExtent { size_t width, height, depth; };
struct hipPos { size_t x, y, z; };
struct hipMemcpy3DParms {
    hipArray_t srcArray; hipPos srcPos; hipPitchedPtr srcPtr;
    hipArray_t dstArray; hipPos dstPos; hipPitchedPtr dstPtr;
    hipExtent extent; hipMemcpyKind kind;
};
struct hipMemcpy3DPeerParms {
    hipArray_t srcArray; hipPos srcPos; hipPitchedPtr srcPtr; int srcDevice;
    hipArray_t dstArray; hipPos dstPos; hipPitchedPtr dstPtr; int dstDevice;
    hipExtent extent;
};
struct hip_Memcpy2D /* -cuda CUDA_MEMCPY2D */ {
    size_t srcXInBytes, srcY; hipMemoryType srcMemoryType; const void *srcHost; hipDeviceptr_t srcDevice; hipArray_t srcArray; size_t srcPitch;
    size_t dstXInBytes, dstY; hipMemoryType dstMemoryType; void *dstHost; hipDeviceptr_t dstDevice; hipArray_t dstArray; size_t dstPitch;
    size_t WidthInBytes, Height;
};
struct HIP_MEMCPY3D /* CUDA_MEMCPY3D */ {
    size_t srcXInBytes, srcY, srcZ, srcLOD; hipMemoryType srcMemoryType;
    const void *srcHost; hipDeviceptr_t srcDevice; hipArray_t srcArray; size_t srcPitch, srcHeight;
    size_t dstXInBytes, dstY, dstZ, dstLOD; hipMemoryType dstMemoryType;
    void *dstHost; hipDeviceptr_t dstDevice; hipArray_t dstArray; size_t dstPitch, dstHeight;
    size_t WidthInBytes, Height, Depth;
};

enum hipMemLocationType { hipMemLocationTypeInvalid, hipMemLocationTypeDevice };
struct hipMemLocation { hipMemLocationType type; int id; };
enum hipMemAccessFlags /* CUmemAccess_flags */ {
    hipMemAccessFlagsProtNone, hipMemAccessFlagsProtRead, hipMemAccessFlagsProtReadWrite = 3 /* CU_MEM_ACCESS_FLAGS_PROT_READWRITE */,
};
struct hipMemAccessDesc { hipMemLocation location; hipMemAccessFlags flags; };
enum hipMemAllocationType { hipMemAllocationTypeInvalid, hipMemAllocationTypePinned, hipMemAllocationTypeMax = 0x7fffffff };
enum hipMemAllocationHandleType { hipMemHandleTypeNone, hipMemHandleTypePosixFileDescriptor, hipMemHandleTypeWin32, hipMemHandleTypeWin32Kmt = 4 };
struct hipMemPoolProps {
    hipMemAllocationType allocType;
    hipMemAllocationHandleType handleTypes;
    hipMemLocation location;
    void *win32SecurityAttributes;
    size_t maxSize;
    unsigned char reserved[56];
};
enum hipMemPoolAttr {
    hipMemPoolReuseFollowEventDependencies = 1, hipMemPoolReuseAllowOpportunistic, hipMemPoolReuseAllowInternalDependencies,
    hipMemPoolAttrReleaseThreshold, hipMemPoolAttrReservedMemCurrent, hipMemPoolAttrReservedMemHigh, hipMemPoolAttrUsedMemCurrent,
    hipMemPoolAttrUsedMemHigh,
};

typedef struct ihipMemGenericAllocationHandle *hipMemGenericAllocationHandle_t /* -cuda */;
struct hipMemAllocationFlags /* -cuda */ { unsigned char compressionType, gpuDirectRDMACapable, reserved[6]; };
struct hipMemAllocationProp /* -cuda */ {
    hipMemAllocationType type;
    hipMemAllocationHandleType requestedHandleType;
    hipMemLocation location;
    void *win32HandleMetaData;
    hipMemAllocationFlags allocFlags;
};
enum hipMemAllocationGranularity_flags /* -cuda */ {
    hipMemAllocationGranularityMinimum /* CU_MEM_ALLOC_GRANULARITY_MINIMUM */,
    hipMemAllocationGranularityRecommended /* CU_MEM_ALLOC_GRANULARITY_RECOMMENDED */,
};
