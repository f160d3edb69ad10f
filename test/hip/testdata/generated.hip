#include <hip/hip_runtime.h>
#include <hip/hiprtc.h>

#include <vector>

static const char source[] = R"(extern "C" __global__ void spread(int *to) {
    to[threadIdx.x * threadIdx.x] = 1;
})";

int main() {
    hiprtcProgram program;
    size_t size;
    if (hiprtcCreateProgram(&program, source, "made.hip", 0, nullptr, nullptr) || hiprtcCompileProgram(program, 0, nullptr) ||
        hiprtcGetCodeSize(program, &size))
        return 1;
    std::vector<char> code(size);
    hipModule_t module;
    hipFunction_t spread;
    int *to;
    void *arguments[] = {&to};
    return hiprtcGetCode(program, code.data()) || hipModuleLoadData(&module, code.data()) ||
           hipModuleGetFunction(&spread, module, "spread") || hipMalloc(&to, 4096) ||
           hipModuleLaunchKernel(spread, 1, 1, 1, 32, 1, 1, 0, nullptr, arguments, nullptr) || hipDeviceSynchronize();
}
