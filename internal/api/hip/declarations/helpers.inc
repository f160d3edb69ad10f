// Inline functions and C++ overloads. They follow the prototypes, and CUDA gets them by renaming.

__HEDDLE_BOTH hipPitchedPtr make_hipPitchedPtr(void *ptr, size_t pitch, size_t xsize, size_t ysize) {
    hipPitchedPtr made = {ptr, pitch, xsize, ysize};
    return made;
}
__HEDDLE_BOTH hipPos make_hipPos(size_t x, size_t y, size_t z) {
    hipPos made = {x, y, z};
    return made;
}
__HEDDLE_BOTH hipExtent make_hipExtent(size_t width, size_t height, size_t depth) {
    hipExtent made = {width, height, depth};
    return made;
}
__HEDDLE_BOTH hipChannelFormatDesc hipCreateChannelDesc(int x, int y, int z, int w, hipChannelFormatKind f) {
    hipChannelFormatDesc made = {x, y, z, w, f};
    return made;
}
__HEDDLE_BOTH hipChannelFormatDesc hipCreateChannelDescHalf(void) { return hipCreateChannelDesc(16, 0, 0, 0, hipChannelFormatKindFloat); }
__HEDDLE_BOTH hipChannelFormatDesc hipCreateChannelDescHalf1(void) { return hipCreateChannelDescHalf(); }
__HEDDLE_BOTH hipChannelFormatDesc hipCreateChannelDescHalf2(void) { return hipCreateChannelDesc(16, 16, 0, 0, hipChannelFormatKindFloat); }
__HEDDLE_BOTH hipChannelFormatDesc hipCreateChannelDescHalf4(void) { return hipCreateChannelDesc(16, 16, 16, 16, hipChannelFormatKindFloat); }

#ifdef __cplusplus
extern "C++" {

template <class T> inline hipChannelFormatDesc hipCreateChannelDesc() { return hipCreateChannelDesc(0, 0, 0, 0, hipChannelFormatKindNone); }
#define __HEDDLE_FORMAT(T, channels, bits, kind)                                                                        \
    template <> inline hipChannelFormatDesc hipCreateChannelDesc<T>() {                                                 \
        return hipCreateChannelDesc(bits, channels > 1 ? bits : 0, channels > 2 ? bits : 0, channels > 3 ? bits : 0, kind); \
    }
#define __HEDDLE_FORMATS(T, V, bits, kind)                                                                \
    __HEDDLE_FORMAT(T, 1, bits, kind) __HEDDLE_FORMAT(V##1, 1, bits, kind) __HEDDLE_FORMAT(V##2, 2, bits, kind) \
    __HEDDLE_FORMAT(V##3, 3, bits, kind) __HEDDLE_FORMAT(V##4, 4, bits, kind)
__HEDDLE_FORMAT(char, 1, 8, (char)-1 < 0 ? hipChannelFormatKindSigned : hipChannelFormatKindUnsigned)
__HEDDLE_FORMATS(signed char, char, 8, hipChannelFormatKindSigned)
__HEDDLE_FORMATS(unsigned char, uchar, 8, hipChannelFormatKindUnsigned)
__HEDDLE_FORMATS(short, short, 16, hipChannelFormatKindSigned)
__HEDDLE_FORMATS(unsigned short, ushort, 16, hipChannelFormatKindUnsigned)
__HEDDLE_FORMATS(int, int, 32, hipChannelFormatKindSigned)
__HEDDLE_FORMATS(unsigned, uint, 32, hipChannelFormatKindUnsigned)
__HEDDLE_FORMATS(float, float, 32, hipChannelFormatKindFloat)
#undef __HEDDLE_FORMATS
#undef __HEDDLE_FORMAT

template <class T> inline hipError_t hipMalloc(T **ptr, size_t size) { return hipMalloc((void **)ptr, size); }
template <class T> inline hipError_t hipMallocPitch(T **ptr, size_t *pitch, size_t width, size_t height) {
    return hipMallocPitch((void **)ptr, pitch, width, height);
}
template <class T> inline hipError_t hipMallocManaged(T **ptr, size_t size, unsigned flags = hipMemAttachGlobal) {
    return hipMallocManaged((void **)ptr, size, flags);
}
template <class T> inline hipError_t hipHostAlloc(T **ptr, size_t size, unsigned flags = 0) { return hipHostAlloc((void **)ptr, size, flags); }
template <class T> inline hipError_t hipMallocHost(T **ptr, size_t size, unsigned flags = 0) { return hipHostAlloc((void **)ptr, size, flags); }
template <class T> inline hipError_t hipHostGetDevicePointer(T **ptr, void *host, unsigned flags) {
    return hipHostGetDevicePointer((void **)ptr, host, flags);
}
template <class T> inline hipError_t hipMallocAsync(T **ptr, size_t size, hipStream_t stream) { return hipMallocAsync((void **)ptr, size, stream); }
template <class T> inline hipError_t hipMallocAsync(T **ptr, size_t size, hipMemPool_t pool, hipStream_t stream) {
    return hipMallocFromPoolAsync((void **)ptr, size, pool, stream);
}
template <class T> inline hipError_t hipMallocFromPoolAsync(T **ptr, size_t size, hipMemPool_t pool, hipStream_t stream) {
    return hipMallocFromPoolAsync((void **)ptr, size, pool, stream);
}

// A symbol is a variable, which these take by reference.
#define __HEDDLE_SYMBOL (const void *)__builtin_addressof(symbol)
template <class T> inline hipError_t hipGetSymbolAddress(void **ptr, const T &symbol) { return hipGetSymbolAddress(ptr, __HEDDLE_SYMBOL); }
template <class T> inline hipError_t hipGetSymbolSize(size_t *size, const T &symbol) { return hipGetSymbolSize(size, __HEDDLE_SYMBOL); }
template <class T>
inline hipError_t hipMemcpyToSymbol(const T &symbol, const void *src, size_t count, size_t offset = 0, hipMemcpyKind kind = hipMemcpyHostToDevice) {
    return hipMemcpyToSymbol(__HEDDLE_SYMBOL, src, count, offset, kind);
}
template <class T>
inline hipError_t hipMemcpyToSymbolAsync(const T &symbol, const void *src, size_t count, size_t offset = 0,
                                         hipMemcpyKind kind = hipMemcpyHostToDevice, hipStream_t stream = 0) {
    return hipMemcpyToSymbolAsync(__HEDDLE_SYMBOL, src, count, offset, kind, stream);
}
template <class T>
inline hipError_t hipMemcpyFromSymbol(void *dst, const T &symbol, size_t count, size_t offset = 0, hipMemcpyKind kind = hipMemcpyDeviceToHost) {
    return hipMemcpyFromSymbol(dst, __HEDDLE_SYMBOL, count, offset, kind);
}
template <class T>
inline hipError_t hipMemcpyFromSymbolAsync(void *dst, const T &symbol, size_t count, size_t offset = 0,
                                           hipMemcpyKind kind = hipMemcpyDeviceToHost, hipStream_t stream = 0) {
    return hipMemcpyFromSymbolAsync(dst, __HEDDLE_SYMBOL, count, offset, kind, stream);
}
#undef __HEDDLE_SYMBOL

template <class K>
inline hipError_t hipLaunchCooperativeKernel(K kernel, dim3 grid, dim3 block, void **args, size_t shared = 0, hipStream_t stream = 0) {
    return hipLaunchCooperativeKernel((const void *)kernel, grid, block, args, shared, stream);
}
template <class K> inline hipError_t hipFuncGetAttributes(hipFuncAttributes *attributes, K *kernel) {
    return hipFuncGetAttributes(attributes, (const void *)kernel);
}
template <class K> inline hipError_t hipFuncSetAttribute(K *kernel, hipFuncAttribute attribute, int value) {
    return hipFuncSetAttribute((const void *)kernel, attribute, value);
}
template <class K> inline hipError_t hipFuncSetCacheConfig(K *kernel, hipFuncCache_t config) { return hipFuncSetCacheConfig((const void *)kernel, config); }
template <class K> inline hipError_t hipFuncSetSharedMemConfig(K *kernel, hipSharedMemConfig config) {
    return hipFuncSetSharedMemConfig((const void *)kernel, config);
}

template <class K> inline hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessor(int *blocks, K kernel, int blockSize, size_t shared) {
    return hipOccupancyMaxActiveBlocksPerMultiprocessor(blocks, (const void *)kernel, blockSize, shared);
}
template <class K>
inline hipError_t hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *blocks, K kernel, int blockSize, size_t shared, unsigned flags = 0) {
    return hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(blocks, (const void *)kernel, blockSize, shared, flags);
}
template <class K> inline hipError_t hipOccupancyMaxPotentialBlockSize(int *gridSize, int *blockSize, K kernel, size_t shared = 0, int limit = 0) {
    return hipOccupancyMaxPotentialBlockSize(gridSize, blockSize, (const void *)kernel, shared, limit);
}
template <class K>
inline hipError_t hipOccupancyMaxPotentialBlockSizeWithFlags(int *gridSize, int *blockSize, K kernel, size_t shared = 0, int limit = 0, unsigned flags = 0) {
    return flags > hipOccupancyDisableCachingOverride ? hipErrorInvalidValue : hipOccupancyMaxPotentialBlockSize(gridSize, blockSize, kernel, shared, limit);
}
template <class SharedBytes, class K>
inline hipError_t hipOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int *gridSize, int *blockSize, K kernel, SharedBytes sharedBytes, int limit = 0,
                                                                         unsigned flags = 0) {
    if (!gridSize || !blockSize || !(const void *)kernel) return hipErrorInvalidValue;
    hipFuncAttributes attributes;
    int device, units, mostThreads = 0;
    hipError_t error = hipFuncGetAttributes(&attributes, (const void *)kernel);
    if (error == hipSuccess) error = hipGetDevice(&device);
    if (error == hipSuccess) error = hipDeviceGetAttribute(&units, hipDeviceAttributeMultiprocessorCount, device);
    if (error != hipSuccess) return error;
    *gridSize = *blockSize = 0;
    for (int size = limit > 0 && limit < attributes.maxThreadsPerBlock ? limit : attributes.maxThreadsPerBlock; size > 0; size = (size - 1) & ~31) {
        int blocks;
        error = hipOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(&blocks, (const void *)kernel, size, sharedBytes(size), flags);
        if (error != hipSuccess) return error;
        if (blocks * size > mostThreads) mostThreads = blocks * size, *gridSize = blocks * units, *blockSize = size;
    }
    return hipSuccess;
}
template <class SharedBytes, class K>
inline hipError_t hipOccupancyMaxPotentialBlockSizeVariableSMem(int *gridSize, int *blockSize, K kernel, SharedBytes sharedBytes, int limit = 0) {
    return hipOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(gridSize, blockSize, kernel, sharedBytes, limit);
}

#if __cplusplus >= 201103L
template <class... Parameters, class... Arguments>
inline hipError_t hipLaunchKernelEx(const hipLaunchConfig_t *config, void (*kernel)(Parameters...), Arguments &&...arguments) {
    return [&](Parameters... converted) {
        void *args[] = {(void *)__builtin_addressof(converted)..., nullptr};
        return hipLaunchKernelExC(config, (const void *)kernel, args);
    }(static_cast<Arguments &&>(arguments)...);
}
#endif

} // extern "C++"
#endif
