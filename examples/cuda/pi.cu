// Integrates 4 / (1 + x * x) from 0 to 1. Each MPI rank takes a part, on its own device or cores.
//
//	heddle nvcc pi.cu $(mpicxx --showme:compile) $(mpicxx --showme:link) -o pi && mpirun -n 4 ./pi
#include <mpi.h>

#include <cstdio>

constexpr int STEPS = 1 << 24;

__global__ void integrate(int first, int end, double *total) {
    double sum = 0;
    for (int i = first + blockIdx.x * blockDim.x + threadIdx.x; i < end; i += gridDim.x * blockDim.x) {
        double x = (i + 0.5) / STEPS;
        sum += 4 / (1 + x * x);
    }
    for (int distance = warpSize / 2; distance > 0; distance /= 2) sum += __shfl_down_sync(~0u, sum, distance);
    if (threadIdx.x % warpSize == 0) atomicAdd(total, sum / STEPS);
}

static void check(cudaError_t error) {
    if (error == cudaSuccess) return;
    std::fprintf(stderr, "%s\n", cudaGetErrorString(error));
    MPI_Abort(MPI_COMM_WORLD, 1);
}

int main(int argc, char **argv) {
    int rank, ranks;
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);

    double *total, part, pi;
    check(cudaMalloc(&total, sizeof *total));
    check(cudaMemset(total, 0, sizeof *total));
    integrate<<<128, 256>>>((long)STEPS * rank / ranks, (long)STEPS * (rank + 1) / ranks, total);
    check(cudaMemcpy(&part, total, sizeof part, cudaMemcpyDeviceToHost));
    check(cudaFree(total));

    MPI_Reduce(&part, &pi, 1, MPI_DOUBLE, MPI_SUM, 0, MPI_COMM_WORLD);
    if (rank == 0) std::printf("pi is about %.10f\n", pi);
    MPI_Finalize();
}
