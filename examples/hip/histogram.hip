// Counts the letters of a text, with shared memory, atomics and a warp's vote.
//
//	heddle hipcc histogram.hip -o histogram && ./histogram
#include <hip/hip_runtime.h>

#include <cstdio>
#include <string>

constexpr int LETTERS = 26;

__global__ void count(const char *text, int length, unsigned *letters, unsigned *others) {
    __shared__ unsigned own[LETTERS];
    if (threadIdx.x < LETTERS) own[threadIdx.x] = 0;
    __syncthreads();

    int i = blockIdx.x * blockDim.x + threadIdx.x;
    bool isLetter = i < length && text[i] >= 'a' && text[i] <= 'z';
    if (isLetter) atomicAdd(&own[text[i] - 'a'], 1);
    int skipped = __popcll(__ballot(i < length && !isLetter));
    if (threadIdx.x % warpSize == 0) atomicAdd(others, skipped);

    __syncthreads();
    if (threadIdx.x < LETTERS) atomicAdd(&letters[threadIdx.x], own[threadIdx.x]);
}

static void check(hipError_t error) {
    if (error == hipSuccess) return;
    std::fprintf(stderr, "%s\n", hipGetErrorString(error));
    std::exit(1);
}

int main() {
    std::string text;
    for (int i = 0; i < 10000; i++) text += "the quick brown fox jumps over the lazy dog. ";

    char *deviceText;
    unsigned *counts;
    check(hipMalloc(&deviceText, text.size()));
    check(hipMemcpy(deviceText, text.data(), text.size(), hipMemcpyHostToDevice));
    check(hipMallocManaged(&counts, (LETTERS + 1) * sizeof *counts));
    check(hipMemset(counts, 0, (LETTERS + 1) * sizeof *counts));
    count<<<(text.size() + 255) / 256, 256>>>(deviceText, text.size(), counts, counts + LETTERS);
    check(hipDeviceSynchronize());

    hipDeviceProp_t device;
    check(hipGetDeviceProperties(&device, 0));
    std::printf("%u times 'o' and %u other signs, counted on %s\n", counts['o' - 'a'], counts[LETTERS], device.name);
    check(hipFree(deviceText));
    check(hipFree(counts));
}
