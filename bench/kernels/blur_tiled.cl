// A 5 x 5 box filter from a tile with a halo.
#define TILE 16
#define RADIUS 2
#define SIDE (TILE + 2 * RADIUS)

__kernel void blur_tiled(__global const float *in, __global float *out, int width, int height)
{
    __local float tile[SIDE][SIDE];
    int tx = get_local_id(0), ty = get_local_id(1);
    int left = get_group_id(0) * TILE - RADIUS, top = get_group_id(1) * TILE - RADIUS;
    for (int j = ty; j < SIDE; j += TILE) {
        for (int i = tx; i < SIDE; i += TILE) {
            int x = left + i, y = top + j;
            tile[j][i] = x >= 0 && x < width && y >= 0 && y < height ? in[y * width + x] : 0.0f;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    float sum = 0.0f;
    for (int j = 0; j <= 2 * RADIUS; j++)
        for (int i = 0; i <= 2 * RADIUS; i++)
            sum += tile[ty + j][tx + i];
    out[get_global_id(1) * width + get_global_id(0)] = sum * (1.0f / 25.0f);
}
