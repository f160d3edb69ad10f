#define GROUP 128

// One work-group for each row.
__kernel void softmax(__global const float *in, __global float *out, int columns)
{
    __local float scratch[GROUP];
    const int lid = get_local_id(0);
    in += get_group_id(0) * columns;
    out += get_group_id(0) * columns;

    float largest = -INFINITY;
    for (int i = lid; i < columns; i += GROUP)
        largest = fmax(largest, in[i]);
    scratch[lid] = largest;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = GROUP / 2; s > 0; s >>= 1) {
        if (lid < s)
            scratch[lid] = fmax(scratch[lid], scratch[lid + s]);
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    largest = scratch[0];
    barrier(CLK_LOCAL_MEM_FENCE);

    float sum = 0.0f;
    for (int i = lid; i < columns; i += GROUP) {
        float e = exp(in[i] - largest);
        out[i] = e;
        sum += e;
    }
    scratch[lid] = sum;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = GROUP / 2; s > 0; s >>= 1) {
        if (lid < s)
            scratch[lid] += scratch[lid + s];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    const float scale = 1.0f / scratch[0];
    for (int i = lid; i < columns; i += GROUP)
        out[i] *= scale;
}
