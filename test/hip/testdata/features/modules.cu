// NVRTC, linking at run time, and the driver API.
#include <cuda.h>
#include <nvrtc.h>
#include <string.h>
#include <string>

#include "check.h"

std::string compile(const char *source, const char *option, const char *expression = nullptr, std::string *lowered = nullptr) {
    const char *header = "#define OFFSET 100\n", *header_name = "offset.h", *name;
    nvrtcProgram program;
    size_t size;
    CALL(nvrtcCreateProgram(&program, source, "source.cu", 1, &header, &header_name));
    if (expression) CALL(nvrtcAddNameExpression(program, expression));
    bool failed = nvrtcCompileProgram(program, 1, &option) == NVRTC_ERROR_COMPILATION;
    CALL(failed ? nvrtcGetProgramLogSize(program, &size) : nvrtcGetPTXSize(program, &size));
    std::string result(size, 0);
    CALL(failed ? nvrtcGetProgramLog(program, &result[0]) : nvrtcGetPTX(program, &result[0]));
    if (expression) {
        CALL(nvrtcGetLoweredName(program, expression, &name));
        *lowered = name;
    }
    CALL(nvrtcDestroyProgram(&program));
    return result;
}

int main() {
    CUdevice device;
    CUcontext context;
    CALL(cuInit(0));
    CALL(cuCtxGetDevice(&device));
    CALL(cuCtxCreate(&context, 0, device));
    CHECK(compile("__global__ void k() { missing(); }", "-std=c++17").find("source.cu:1:23: error") != std::string::npos);

    std::string name, first = compile(R"(
        #include "offset.h"
        __device__ int base = 1;
        __managed__ int runs = 10;
        __device__ int twice(int);
        template <class T> __global__ void fill(char step, T *out) {
            out[threadIdx.x] = twice(threadIdx.x) * step + base + OFFSET;
            if (threadIdx.x == 0) runs++;
        })", "-rdc=true", "fill<int>", &name);
    std::string second = compile("__device__ int twice(int x) { return 2 * x; }", "-rdc=true");
    CUlinkState link;
    CUmodule module;
    CUfunction fill;
    void *image;
    CALL(cuLinkCreate(0, nullptr, nullptr, &link));
    CALL(cuLinkAddData(link, CU_JIT_INPUT_PTX, &first[0], first.size(), "first", 0, nullptr, nullptr));
    CALL(cuLinkAddData(link, CU_JIT_INPUT_PTX, &second[0], second.size(), "second", 0, nullptr, nullptr));
    CALL(cuLinkComplete(link, &image, nullptr));
    CALL(cuModuleLoadData(&module, image));
    CALL(cuLinkDestroy(link));
    CHECK(cuModuleGetFunction(&fill, module, "fill") == CUDA_ERROR_NOT_FOUND);
    CALL(cuModuleGetFunction(&fill, module, name.c_str()));

    CUdeviceptr out, base, runs;
    int five = 5, got[32];
    CALL(cuMemAlloc(&out, sizeof got));
    CALL(cuModuleGetGlobal(&base, nullptr, module, "base"));
    CALL(cuMemcpyHtoD(base, &five, 4));
    struct { char step; CUdeviceptr out; } packed = {3, out};
    size_t size = sizeof packed;
    void *listed[] = {&packed.step, &out}, *extra[] = {CU_LAUNCH_PARAM_BUFFER_POINTER, &packed, CU_LAUNCH_PARAM_BUFFER_SIZE, &size, CU_LAUNCH_PARAM_END};
    for (bool as_list : {true, false}) {
        CALL(cuLaunchKernel(fill, 1, 1, 1, 32, 1, 1, 0, nullptr, as_list ? listed : nullptr, as_list ? nullptr : extra));
        CALL(cuMemcpyDtoH(got, out, sizeof got));
        CHECK(got[31] == 62 * packed.step++ + 105);
    }
    CALL(cuModuleGetGlobal(&runs, nullptr, module, "runs"));
    CHECK(*(int *)runs == 12);
    CALL(cuModuleUnload(module));
    CHECK(cuLaunchKernel(fill, 1, 1, 1, 32, 1, 1, 0, nullptr, listed, nullptr) == CUDA_ERROR_INVALID_HANDLE);

    const char *text;
    CALL(cuGetErrorName(cuModuleLoadData(&module, ".version 8.0\n.target sm_80\n.address_size 64\n"), &text));
    CHECK(!strcmp(text, "CUDA_ERROR_INVALID_IMAGE"));
    CALL(cuCtxDestroy(context));
}
