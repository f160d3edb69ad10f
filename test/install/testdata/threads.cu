// Needs all of the SDK's libraries: the runtime, and OpenMP's.
#include <cstdio>

__global__ void add(int *sum, int x) { atomicAdd(sum, x); }

int main() {
	int *sum;
	cudaMallocManaged(&sum, sizeof *sum);
	*sum = 0;
#pragma omp parallel for num_threads(4)
	for (int x = 1; x <= 8; x++) add<<<2, 5>>>(sum, x);
	cudaDeviceSynchronize();
	printf("the sum is %d\n", *sum);
}
