// A grid-stride loop, then a tree in local memory.
__kernel void dot_strided(__global const float *a, __global const float *b, __global float *sums,
                          __local float *partial, int n)
{
    const size_t lid = get_local_id(0);
    float sum = 0.0f;
    for (size_t i = get_global_id(0); i < n; i += get_global_size(0))
        sum += a[i] * b[i];
    partial[lid] = sum;
    for (int offset = get_local_size(0) / 2; offset > 0; offset /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lid < offset)
            partial[lid] += partial[lid + offset];
    }
    if (lid == 0)
        sums[get_group_id(0)] = partial[0];
}
