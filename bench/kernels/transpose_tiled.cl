#define TILE 16

__kernel void transpose_tiled(__global const float *in, __global float *out, int width, int height)
{
    __local float tile[TILE][TILE + 1];
    int tx = get_local_id(0), ty = get_local_id(1);
    int x = get_group_id(0) * TILE, y = get_group_id(1) * TILE;
    tile[ty][tx] = in[(y + ty) * width + x + tx];
    barrier(CLK_LOCAL_MEM_FENCE);
    out[(x + ty) * height + y + tx] = tile[tx][ty];
}
