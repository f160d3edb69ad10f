// The cheapest path down each strip of a grid, by dynamic programming.
__kernel void pathfinder(__global const int *wall, __global int *result, __local int *previous,
                         int rows, int columns)
{
    int tx = get_local_id(0), x = get_global_id(0);
    int west = max(tx - 1, 0), east = min(tx + 1, (int)get_local_size(0) - 1);
    int cost = wall[x];
    for (int row = 1; row < rows; row++) {
        previous[tx] = cost;
        barrier(CLK_LOCAL_MEM_FENCE);
        cost = wall[row * columns + x] + min(previous[tx], min(previous[west], previous[east]));
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    result[x] = cost;
}
