// `heddle-bench probe MEASURE DEVICE` is a small C program that prints one number about its own
// process. It runs as a constructor and exits, so the runner's Go runtime never starts and adds
// nothing to the time, memory or threads that are measured.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#include "client.h"

enum { ITEMS = 1024 };

static const char *source =
    "__kernel void squares(__global uint *out, uint rounds) {\n"
    "    uint i = get_global_id(0), x = i * i;\n"
    "    for (uint r = 0; r < rounds; r++) x = (x ^ x >> 7) * 2654435761u + r;\n"
    "    out[i] = x;\n"
    "}\n";

static cl_command_queue queue;
static cl_kernel kernel;
static cl_mem buffer;

static void require(cl_int code, const char *what)
{
    if (code) {
        fprintf(stderr, "%s: error %d\n", what, code);
        exit(1);
    }
}

static double seconds(clockid_t clock)
{
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

static void run(cl_uint rounds)
{
    size_t items = ITEMS;
    require(clSetKernelArg(kernel, 0, sizeof buffer, &buffer), "clSetKernelArg");
    require(clSetKernelArg(kernel, 1, sizeof rounds, &rounds), "clSetKernelArg");
    require(launch(&queue, kernel, 1, NULL, &items, NULL, 1, PACE_ROUND_TRIP), "launch");
}

static void first_result(cl_device_type type)
{
    cl_int code;
    cl_device_id device;
    require(find_device(type, &device), "finding the device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
    require(code, "clCreateContext");
    queue = clCreateCommandQueueWithProperties(context, device, NULL, &code);
    require(code, "clCreateCommandQueueWithProperties");
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
    require(code, "clCreateProgramWithSource");
    require(clBuildProgram(program, 1, &device, "", NULL, NULL), "clBuildProgram");
    kernel = clCreateKernel(program, "squares", &code);
    require(code, "clCreateKernel");
    cl_uint out[ITEMS];
    buffer = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof out, NULL, &code);
    require(code, "clCreateBuffer");
    run(0);
    require(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof out, out, 0, NULL, NULL), "read");
    for (cl_uint i = 0; i < ITEMS; i++)
        require(out[i] != i * i, "wrong result");
}

static double resident_bytes(void)
{
    long pages = 0;
    FILE *file = fopen("/proc/self/statm", "r");
    require(!file || fscanf(file, "%*s %ld", &pages) != 1, "reading /proc/self/statm");
    fclose(file);
    return (double)(pages * sysconf(_SC_PAGESIZE));
}

// The share of a core used in the 200 ms that begin 5 ms after the last command.
static double idle_share(void)
{
    usleep(5000);
    double cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
    usleep(200000);
    return (seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu) / 0.2;
}

// The share of a core used while waiting for a kernel of about a second.
static double waiting_share(void)
{
    for (cl_uint rounds = 1 << 16;; rounds *= 4) {
        double wall = seconds(CLOCK_MONOTONIC), cpu = seconds(CLOCK_PROCESS_CPUTIME_ID);
        run(rounds);
        wall = seconds(CLOCK_MONOTONIC) - wall;
        if (wall > 0.5 || rounds >= 1 << 30)
            return (seconds(CLOCK_PROCESS_CPUTIME_ID) - cpu) / wall;
    }
}

__attribute__((constructor)) static void probe(int argc, char **argv)
{
    if (argc != 4 || strcmp(argv[1], "probe"))
        return;
    first_result(strcmp(argv[3], "gpu") ? CL_DEVICE_TYPE_CPU : CL_DEVICE_TYPE_GPU);
    double value = seconds(CLOCK_MONOTONIC);
    if (!strcmp(argv[2], "resident"))
        value = resident_bytes();
    else if (!strcmp(argv[2], "idle"))
        value = idle_share();
    else if (!strcmp(argv[2], "waiting"))
        value = waiting_share();
    printf("%.9f\n", value);
    exit(0);
}
