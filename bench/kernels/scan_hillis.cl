// An inclusive prefix sum of each block.
__kernel void scan_hillis(__global const int *in, __global int *out, __local int *temp)
{
    size_t lid = get_local_id(0);
    temp[lid] = in[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t offset = 1; offset < get_local_size(0); offset <<= 1) {
        int before = lid >= offset ? temp[lid - offset] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        temp[lid] += before;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[get_global_id(0)] = temp[lid];
}
