// A group computes 64 x 64 results, and each work-item keeps 4 x 4 in registers.
#define BLOCK 64
#define DEPTH 16
#define WORK 4
#define THREADS (BLOCK / WORK)

__kernel __attribute__((reqd_work_group_size(THREADS, THREADS, 1)))
void sgemm_blocked(const int n, __global const float *restrict a, __global const float *restrict b,
                   __global float *restrict c)
{
    __local float tile_a[BLOCK][DEPTH + 1];
    __local float tile_b[DEPTH][BLOCK];
    const int tx = get_local_id(0), ty = get_local_id(1);
    const int column = get_group_id(0) * BLOCK, row = get_group_id(1) * BLOCK;

    float sum[WORK][WORK];
    for (int i = 0; i < WORK; i++)
        for (int j = 0; j < WORK; j++)
            sum[i][j] = 0.0f;

    for (int t = 0; t < n; t += DEPTH) {
        for (int w = 0; w < WORK; w++) {
            tile_a[ty + w * THREADS][tx] = a[(row + ty + w * THREADS) * n + t + tx];
            tile_b[ty][tx + w * THREADS] = b[(t + ty) * n + column + tx + w * THREADS];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        for (int k = 0; k < DEPTH; k++) {
            float from_b[WORK];
#pragma unroll
            for (int j = 0; j < WORK; j++)
                from_b[j] = tile_b[k][tx + j * THREADS];
#pragma unroll
            for (int i = 0; i < WORK; i++) {
                float from_a = tile_a[ty + i * THREADS][k];
#pragma unroll
                for (int j = 0; j < WORK; j++)
                    sum[i][j] = mad(from_a, from_b[j], sum[i][j]);
            }
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }

    for (int i = 0; i < WORK; i++)
        for (int j = 0; j < WORK; j++)
            c[(row + ty + i * THREADS) * n + column + tx + j * THREADS] = sum[i][j];
}
