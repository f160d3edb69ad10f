// HIP's runtime calls. Any C or C++ compiler can use them.
#pragma once

#include <string.h>

#include <hip/hip_common.h>
#include <hip/hip_version.h>
#include <heddle/api/hip_functions.h>

typedef struct hipArray hipArray;
typedef struct hipMipmappedArray hipMipmappedArray;
typedef hipMipmappedArray_t hipmipmappedArray;

#ifndef HIP_SYMBOL
#define HIP_SYMBOL(symbol) symbol
#endif

#ifdef __cplusplus
extern "C"
#endif
hipError_t hipGetProcAddress(const char *symbol, void **function, int version, uint64_t flags,
                             hipDriverProcAddressQueryResult *status __HEDDLE_DEFAULT(0));

#ifdef __cplusplus
template <class T> inline hipError_t hipHostMalloc(T **ptr, size_t size, unsigned flags = hipHostMallocDefault) {
    return hipHostMalloc((void **)ptr, size, flags);
}
template <class T> inline hipError_t hipExtMallocWithFlags(T **ptr, size_t size, unsigned flags) {
    return hipExtMallocWithFlags((void **)ptr, size, flags);
}
#endif
