// A batch of radix-2 Stockham transforms, one for each work-group.
#define N 256

__kernel void fft_local(__global const float2 *in, __global float2 *out,
                        __constant float2 *twiddles)
{
    __local float2 data[N];
    const int i = get_local_id(0);
    const int base = get_group_id(0) * N;
    float2 a = in[base + i], b = in[base + i + N / 2];
    for (int span = 1; span < N; span <<= 1) {
        int k = i & (span - 1);
        float2 w = twiddles[k * (N / 2 / span)];
        float2 t = (float2)(b.x * w.x - b.y * w.y, b.x * w.y + b.y * w.x);
        int j = 2 * (i - k) + k;
        data[j] = a + t;
        data[j + span] = a - t;
        barrier(CLK_LOCAL_MEM_FENCE);
        a = data[i];
        b = data[i + N / 2];
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    out[base + i] = a;
    out[base + i + N / 2] = b;
}
