// A GPU keeps a result between 0 and 1 at no cost, and takes a NaN for 0.
#define SATURATE(c) __builtin_elementwise_minnum(__builtin_elementwise_maxnum(c, (float4)0), (float4)1)
#include "image_pack.cl"
