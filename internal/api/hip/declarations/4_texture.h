// Texture and surface objects. The driver's forms differ in name, and in how they describe a format.

typedef struct __hip_texture *hipTextureObject_t /* CUtexObject */;
typedef struct __hip_surface *hipSurfaceObject_t /* CUsurfObject */;

#define hipTextureType1D 0x01
#define hipTextureType2D 0x02
#define hipTextureType3D 0x03
#define hipTextureTypeCubemap 0x0c
#define hipTextureType1DLayered 0xf1
#define hipTextureType2DLayered 0xf2
#define hipTextureTypeCubemapLayered 0xfc

enum hipTextureAddressMode { hipAddressModeWrap, hipAddressModeClamp, hipAddressModeMirror, hipAddressModeBorder };
enum hipTextureFilterMode { hipFilterModePoint, hipFilterModeLinear };
enum hipTextureReadMode { hipReadModeElementType, hipReadModeNormalizedFloat };
enum hipSurfaceBoundaryMode { hipBoundaryModeZero, hipBoundaryModeTrap, hipBoundaryModeClamp };
struct hipTextureDesc {
    hipTextureAddressMode addressMode[3];
    hipTextureFilterMode filterMode;
    hipTextureReadMode readMode;
    int sRGB;
    float borderColor[4];
    int normalizedCoords;
    unsigned maxAnisotropy;
    hipTextureFilterMode mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp;
    int disableTrilinearOptimization;
};

enum hipResourceType { hipResourceTypeArray, hipResourceTypeMipmappedArray, hipResourceTypeLinear, hipResourceTypePitch2D };
struct hipArrayResource { hipArray_t array; };
struct hipMipmapResource { hipMipmappedArray_t mipmap; };
struct hipLinearResource { void *devPtr; hipChannelFormatDesc desc; size_t sizeInBytes; };
struct hipPitch2DResource { void *devPtr; hipChannelFormatDesc desc; size_t width, height, pitchInBytes; };
union hipResource { long long reserved[7]; hipArrayResource array; hipMipmapResource mipmap; hipLinearResource linear; hipPitch2DResource pitch2D; };
struct hipResourceDesc { hipResourceType resType; hipResource res; };

enum hipResourceViewFormat {
    hipResViewFormatNone,
    hipResViewFormatUnsignedChar1, hipResViewFormatUnsignedChar2, hipResViewFormatUnsignedChar4,
    hipResViewFormatSignedChar1, hipResViewFormatSignedChar2, hipResViewFormatSignedChar4,
    hipResViewFormatUnsignedShort1, hipResViewFormatUnsignedShort2, hipResViewFormatUnsignedShort4,
    hipResViewFormatSignedShort1, hipResViewFormatSignedShort2, hipResViewFormatSignedShort4,
    hipResViewFormatUnsignedInt1, hipResViewFormatUnsignedInt2, hipResViewFormatUnsignedInt4,
    hipResViewFormatSignedInt1, hipResViewFormatSignedInt2, hipResViewFormatSignedInt4,
    hipResViewFormatHalf1, hipResViewFormatHalf2, hipResViewFormatHalf4,
    hipResViewFormatFloat1, hipResViewFormatFloat2, hipResViewFormatFloat4,
};
struct hipResourceViewDesc { hipResourceViewFormat format; size_t width, height, depth; unsigned firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer; };

#define HIP_TRSF_READ_AS_INTEGER 0x01 /* CU_TRSF_READ_AS_INTEGER */
#define HIP_TRSF_NORMALIZED_COORDINATES 0x02 /* CU_TRSF_NORMALIZED_COORDINATES */
#define HIP_TRSF_SRGB 0x10 /* CU_TRSF_SRGB */

enum HIPaddress_mode { HIP_TR_ADDRESS_MODE_WRAP, HIP_TR_ADDRESS_MODE_CLAMP, HIP_TR_ADDRESS_MODE_MIRROR, HIP_TR_ADDRESS_MODE_BORDER };
enum HIPfilter_mode { HIP_TR_FILTER_MODE_POINT, HIP_TR_FILTER_MODE_LINEAR };
struct HIP_TEXTURE_DESC /* CUDA_TEXTURE_DESC */ {
    HIPaddress_mode addressMode[3];
    HIPfilter_mode filterMode;
    unsigned flags, maxAnisotropy;
    HIPfilter_mode mipmapFilterMode;
    float mipmapLevelBias, minMipmapLevelClamp, maxMipmapLevelClamp, borderColor[4];
    int reserved[12];
};

enum HIPresourcetype { HIP_RESOURCE_TYPE_ARRAY, HIP_RESOURCE_TYPE_MIPMAPPED_ARRAY, HIP_RESOURCE_TYPE_LINEAR, HIP_RESOURCE_TYPE_PITCH2D };
struct HIParrayResource { hipArray_t hArray; };
struct HIPmipmapResource { hipMipmappedArray_t hMipmappedArray; };
struct HIPlinearResource { hipDeviceptr_t devPtr; hipArray_Format format; unsigned numChannels; size_t sizeInBytes; };
struct HIPpitch2DResource { hipDeviceptr_t devPtr; hipArray_Format format; unsigned numChannels; size_t width, height, pitchInBytes; };
union HIPresource { long long reserved[16]; HIParrayResource array; HIPmipmapResource mipmap; HIPlinearResource linear; HIPpitch2DResource pitch2D; };
struct HIP_RESOURCE_DESC /* CUDA_RESOURCE_DESC */ { HIPresourcetype resType; HIPresource res; unsigned flags; };

enum HIPresourceViewFormat {
    HIP_RES_VIEW_FORMAT_NONE,
    HIP_RES_VIEW_FORMAT_UINT_1X8, HIP_RES_VIEW_FORMAT_UINT_2X8, HIP_RES_VIEW_FORMAT_UINT_4X8,
    HIP_RES_VIEW_FORMAT_SINT_1X8, HIP_RES_VIEW_FORMAT_SINT_2X8, HIP_RES_VIEW_FORMAT_SINT_4X8,
    HIP_RES_VIEW_FORMAT_UINT_1X16, HIP_RES_VIEW_FORMAT_UINT_2X16, HIP_RES_VIEW_FORMAT_UINT_4X16,
    HIP_RES_VIEW_FORMAT_SINT_1X16, HIP_RES_VIEW_FORMAT_SINT_2X16, HIP_RES_VIEW_FORMAT_SINT_4X16,
    HIP_RES_VIEW_FORMAT_UINT_1X32, HIP_RES_VIEW_FORMAT_UINT_2X32, HIP_RES_VIEW_FORMAT_UINT_4X32,
    HIP_RES_VIEW_FORMAT_SINT_1X32, HIP_RES_VIEW_FORMAT_SINT_2X32, HIP_RES_VIEW_FORMAT_SINT_4X32,
    HIP_RES_VIEW_FORMAT_FLOAT_1X16, HIP_RES_VIEW_FORMAT_FLOAT_2X16, HIP_RES_VIEW_FORMAT_FLOAT_4X16,
    HIP_RES_VIEW_FORMAT_FLOAT_1X32, HIP_RES_VIEW_FORMAT_FLOAT_2X32, HIP_RES_VIEW_FORMAT_FLOAT_4X32,
};
struct HIP_RESOURCE_VIEW_DESC /* CUDA_RESOURCE_VIEW_DESC */ {
    HIPresourceViewFormat format;
    size_t width, height, depth;
    unsigned firstMipmapLevel, lastMipmapLevel, firstLayer, lastLayer, reserved[16];
};
