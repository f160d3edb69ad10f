// Heat flow on a plate, split by rows over MPI ranks that exchange their edge rows each step.
// Every number of ranks prints the same checksum.
//
//	mpicc heat.c -lOpenCL -o heat && mpirun -n 4 ./heat
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <inttypes.h>
#include <mpi.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { WIDTH = 512, HEIGHT = 510, STEPS = 100, ROW_BYTES = WIDTH * sizeof(float) };

// Rows 0 and rows + 1 of a slab are halos: copies of the neighbours' edge rows.
static const char *source =
	"kernel void relax(global const float *from, global float *to) {\n"
	"    size_t width = get_global_size(0) + 2, i = get_global_id(1) * width + get_global_id(0);\n"
	"    to[i] = (from[i - 1] + from[i + 1] + from[i - width] + from[i + width]) / 4;\n"
	"}\n";

static void check(cl_int code, const char *what)
{
	if (code != CL_SUCCESS) {
		fprintf(stderr, "%s failed with OpenCL error %d\n", what, code);
		MPI_Abort(MPI_COMM_WORLD, 1);
	}
}

// Sends one row of the slab to a rank, and replaces another with what a second rank sends.
static void shift(cl_command_queue queue, cl_mem slab, size_t out_row, int to, size_t in_row, int from)
{
	float row[WIDTH];
	check(clEnqueueReadBuffer(queue, slab, CL_TRUE, out_row * ROW_BYTES, ROW_BYTES, row, 0, NULL, NULL),
	      "clEnqueueReadBuffer");
	MPI_Sendrecv_replace(row, WIDTH, MPI_FLOAT, to, 0, from, 0, MPI_COMM_WORLD, MPI_STATUS_IGNORE);
	if (from != MPI_PROC_NULL)
		check(clEnqueueWriteBuffer(queue, slab, CL_TRUE, in_row * ROW_BYTES, ROW_BYTES, row, 0, NULL, NULL),
		      "clEnqueueWriteBuffer");
}

// Runs every step on plate, which holds rows + 2 rows.
static void relax(float *plate, size_t rows, int above, int below)
{
	cl_platform_id platform;
	cl_device_id device;
	cl_int code;
	check(clGetPlatformIDs(1, &platform, NULL), "clGetPlatformIDs");
	check(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "clGetDeviceIDs");
	cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
	check(code, "clCreateContext");
	cl_command_queue queue = clCreateCommandQueueWithProperties(context, device, NULL, &code);
	check(code, "clCreateCommandQueueWithProperties");
	cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &code);
	check(code, "clCreateProgramWithSource");
	check(clBuildProgram(program, 1, &device, "", NULL, NULL), "clBuildProgram");
	cl_kernel kernel = clCreateKernel(program, "relax", &code);
	check(code, "clCreateKernel");

	size_t bytes = (rows + 2) * ROW_BYTES;
	cl_mem slabs[2];
	for (int i = 0; i < 2; i++) {
		slabs[i] = clCreateBuffer(context, CL_MEM_COPY_HOST_PTR, bytes, plate, &code);
		check(code, "clCreateBuffer");
	}
	for (int step = 0; step < STEPS; step++) {
		cl_mem from = slabs[step % 2], to = slabs[1 - step % 2];
		shift(queue, from, 1, above, rows + 1, below);
		shift(queue, from, rows, below, 0, above);
		check(clSetKernelArg(kernel, 0, sizeof from, &from), "clSetKernelArg");
		check(clSetKernelArg(kernel, 1, sizeof to, &to), "clSetKernelArg");
		const size_t offset[] = {1, 1}, size[] = {WIDTH - 2, rows};
		check(clEnqueueNDRangeKernel(queue, kernel, 2, offset, size, NULL, 0, NULL, NULL), "clEnqueueNDRangeKernel");
	}
	check(clEnqueueReadBuffer(queue, slabs[STEPS % 2], CL_TRUE, 0, bytes, plate, 0, NULL, NULL),
	      "clEnqueueReadBuffer");

	clReleaseMemObject(slabs[0]);
	clReleaseMemObject(slabs[1]);
	clReleaseKernel(kernel);
	clReleaseProgram(program);
	clReleaseCommandQueue(queue);
	clReleaseContext(context);
}

int main(int argc, char **argv)
{
	int rank, ranks;
	MPI_Init(&argc, &argv);
	MPI_Comm_rank(MPI_COMM_WORLD, &rank);
	MPI_Comm_size(MPI_COMM_WORLD, &ranks);

	size_t first = HEIGHT * rank / ranks, rows = HEIGHT * (rank + 1) / ranks - first;
	float *plate = calloc(rows + 2, ROW_BYTES);
	check(plate ? CL_SUCCESS : CL_OUT_OF_HOST_MEMORY, "calloc");
	for (size_t i = 0; i < rows * WIDTH; i++)
		plate[WIDTH + i] = (first * WIDTH + i) % 1009;

	relax(plate, rows, rank > 0 ? rank - 1 : MPI_PROC_NULL, rank < ranks - 1 ? rank + 1 : MPI_PROC_NULL);

	uint64_t part = 0, checksum;
	for (size_t i = 0; i < rows * WIDTH; i++) {
		uint32_t bits;
		memcpy(&bits, &plate[WIDTH + i], sizeof bits);
		part += (uint64_t)bits * (first * WIDTH + i + 1);
	}
	MPI_Reduce(&part, &checksum, 1, MPI_UINT64_T, MPI_SUM, 0, MPI_COMM_WORLD);
	if (rank == 0)
		printf("checksum after %d steps: %016" PRIx64 "\n", STEPS, checksum);
	free(plate);
	MPI_Finalize();
	return 0;
}
