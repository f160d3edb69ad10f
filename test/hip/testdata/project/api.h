#if defined __CUDACC__ || defined USE_CUDA
#include <cuda_runtime.h>
#define API(name) cuda##name
#else
#include <hip/hip_runtime.h>
#define API(name) hip##name
#endif

void scale(int *values, int count);
