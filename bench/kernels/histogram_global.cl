__kernel void histogram_global(__global const uint *data, __global uint *bins, uint mask)
{
    atomic_inc(&bins[data[get_global_id(0)] & mask]);
}
