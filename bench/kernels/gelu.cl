__kernel void gelu(__global const float *in, __global float *out, const ulong n)
{
    const size_t i = get_global_id(0);
    if (i >= n)
        return;
    const float x = in[i];
    out[i] = 0.5f * x * (1.0f + tanh(0.7978845608f * (x + 0.044715f * x * x * x)));
}
