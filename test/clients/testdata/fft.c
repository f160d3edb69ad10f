// Compares clFFT's forward transforms with the definition, in single and double precision.
#define CL_TARGET_OPENCL_VERSION 120
#include <clFFT.h>
#include <complex.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define CHECK(call)                                            \
    do {                                                       \
        int code = (call);                                     \
        if (code) printf("%s: error %d\n", #call, code), exit(1); \
    } while (0)

static cl_context context;
static cl_command_queue queue;

// One element of the transform of a width by height array.
static double complex reference(const double *in, size_t width, size_t height, size_t at) {
    double complex sum = 0;
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++) {
            double turns = (double)(x * (at % width) % width) / width + (double)(y * (at / width) % height) / height;
            const double *element = in + 2 * (y * width + x);
            sum += CMPLX(element[0], element[1]) * cexp(-2 * M_PI * I * turns);
        }
    return sum;
}

static void transform(void *data, size_t bytes, size_t width, size_t height, clfftPrecision precision) {
    cl_int error;
    cl_mem buffer = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, data, &error);
    CHECK(error);
    clfftPlanHandle plan;
    CHECK(clfftCreateDefaultPlan(&plan, context, height > 1 ? CLFFT_2D : CLFFT_1D, (size_t[]){width, height}));
    CHECK(clfftSetPlanPrecision(plan, precision));
    CHECK(clfftBakePlan(plan, 1, &queue, NULL, NULL));
    CHECK(clfftEnqueueTransform(plan, CLFFT_FORWARD, 1, &queue, 0, NULL, NULL, &buffer, NULL, NULL));
    CHECK(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, bytes, data, 0, NULL, NULL));
    CHECK(clfftDestroyPlan(&plan));
    CHECK(clReleaseMemObject(buffer));
}

static int agrees(size_t width, size_t height) {
    size_t n = width * height;
    double *in = malloc(2 * n * sizeof *in), *wide = malloc(2 * n * sizeof *wide);
    float *narrow = malloc(2 * n * sizeof *narrow);
    for (size_t i = 0; i < 2 * n; i++) in[i] = wide[i] = narrow[i] = drand48() - 0.5;
    transform(narrow, 2 * n * sizeof *narrow, width, height, CLFFT_SINGLE);
    transform(wide, 2 * n * sizeof *wide, width, height, CLFFT_DOUBLE);

    int wrong = 0;
    for (size_t at = 0; at < n; at += n / 64 + 1) {
        double complex want = reference(in, width, height, at);
        wrong += !(cabs(CMPLX(narrow[2 * at], narrow[2 * at + 1]) - want) < 1e-5 * sqrt(n));
        wrong += !(cabs(CMPLX(wide[2 * at], wide[2 * at + 1]) - want) < 1e-12 * sqrt(n));
    }
    printf("%zu x %zu: %d wrong\n", width, height, wrong);
    free(in), free(wide), free(narrow);
    return wrong == 0;
}

int main(void) {
    cl_platform_id platform;
    cl_device_id device;
    cl_int error;
    CHECK(clGetPlatformIDs(1, &platform, NULL));
    CHECK(clGetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &device, NULL));
    context = clCreateContext((cl_context_properties[]){CL_CONTEXT_PLATFORM, (cl_context_properties)platform, 0}, 1,
                              &device, NULL, NULL, &error);
    CHECK(error);
    queue = clCreateCommandQueue(context, device, 0, &error);
    CHECK(error);
    clfftSetupData setup;
    CHECK(clfftInitSetupData(&setup));
    CHECK(clfftSetup(&setup));

    const size_t shapes[][2] = {{16, 1}, {105, 1}, {1000, 1}, {1024, 1}, {4096, 1}, {65536, 1}, {64, 64}, {120, 90}};
    int all = 1;
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++) all &= agrees(shapes[i][0], shapes[i][1]);
    CHECK(clfftTeardown());
    if (all) puts("all transforms agree");
    return !all;
}
