// The image types of OpenCL C, for sources that define a function for each.
#pragma once

#include "image.h"

// The linker matches these with the opaque types of the same names.
enum ocl_sampler : ulong;
#define IMAGE(kind, access) enum ocl_image##kind##_##access

// Each row has the kind, its dimensions, whether it has layers, and the widths of its
// coordinates and its gradients.
#define EACH_SAMPLED_KIND(define, ...)          \
    define(1d, 1, false, , , __VA_ARGS__)       \
    define(1d_array, 1, true, 2, , __VA_ARGS__) \
    define(2d, 2, false, 2, 2, __VA_ARGS__)     \
    define(2d_array, 2, true, 4, 2, __VA_ARGS__) \
    define(3d, 3, false, 4, 4, __VA_ARGS__)
#define EACH_COLOR_KIND(define, ...) EACH_SAMPLED_KIND(define, __VA_ARGS__) define(1d_buffer, 1, false, , , __VA_ARGS__)
#define EACH_DEPTH_KIND(define, ...) \
    define(2d_depth, 2, false, 2, 2, __VA_ARGS__) define(2d_array_depth, 2, true, 4, 2, __VA_ARGS__)
#define EACH_KIND(define, ...) EACH_COLOR_KIND(define, __VA_ARGS__) EACH_DEPTH_KIND(define, __VA_ARGS__)

#define DECLARE_KIND(kind, ...) IMAGE(kind, ro) : ulong; IMAGE(kind, wo) : ulong; IMAGE(kind, rw) : ulong;
EACH_KIND(DECLARE_KIND, )

// Puts coordinates in the order of a place, with 0 for those that the kind lacks.
#define DEFINE_SPREAD(T)                                                                                  \
    HELPER T##4 OVERLOAD spread(T c, int) { return (T##4)(c, 0, 0, 0); }                            \
    HELPER T##4 OVERLOAD spread(T##2 c, int dimensions) {                                                 \
        return dimensions == 1 ? (T##4)(c.x, 0, c.y, 0) : (T##4)(c, 0, 0);                                \
    }                                                                                                     \
    HELPER T##4 OVERLOAD spread(T##4 c, int) { return (T##4)(c.xyz, 0); }
DEFINE_SPREAD(int)
DEFINE_SPREAD(float)
