// The built-in functions that clang does not declare.

#ifdef cl_khr_async_work_group_copy_fence
void __attribute__((overloadable, convergent)) async_work_group_copy_fence(cl_mem_fence_flags);
#endif

#ifdef cl_khr_extended_async_copies
#define __COPIES(to, from)                                                                                        \
    event_t __attribute__((overloadable, convergent)) async_work_group_copy_2D2D(                                 \
        to void *, size_t, const from void *, size_t, size_t, size_t, size_t, size_t, size_t, event_t);           \
    event_t __attribute__((overloadable, convergent)) async_work_group_copy_3D3D(                                 \
        to void *, size_t, const from void *, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, size_t, event_t);
__COPIES(__local, __global)
__COPIES(__global, __local)
#undef __COPIES
#endif

#if defined(cl_khr_work_group_uniform_arithmetic) && (defined(__OPENCL_CPP_VERSION__) || __OPENCL_C_VERSION__ >= 200)
#define __FOLDS(operation, type)                                                                  \
    type __attribute__((overloadable, convergent)) work_group_reduce_##operation(type);           \
    type __attribute__((overloadable, convergent)) work_group_scan_inclusive_##operation(type);   \
    type __attribute__((overloadable, convergent)) work_group_scan_exclusive_##operation(type);
#define __INTEGER_FOLDS(type) __FOLDS(mul, type) __FOLDS(and, type) __FOLDS(or, type) __FOLDS(xor, type)
__FOLDS(logical_and, int)
__FOLDS(logical_or, int)
__FOLDS(logical_xor, int)
__INTEGER_FOLDS(int)
__INTEGER_FOLDS(uint)
__INTEGER_FOLDS(long)
__INTEGER_FOLDS(ulong)
__FOLDS(mul, float)
#ifdef cl_khr_fp64
__FOLDS(mul, double)
#endif
#ifdef cl_khr_fp16
#pragma OPENCL EXTENSION cl_khr_fp16 : enable
__FOLDS(mul, half)
#pragma OPENCL EXTENSION cl_khr_fp16 : disable
#endif
#undef __INTEGER_FOLDS
#undef __FOLDS
#endif
