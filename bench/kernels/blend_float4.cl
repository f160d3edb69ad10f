// Alpha compositing in a grid-stride loop.
__kernel void blend_float4(__global const float4 *over, __global const float4 *under,
                           __global float4 *out, const uint n)
{
    for (uint i = get_global_id(0); i < n; i += get_global_size(0)) {
        float4 top = over[i];
        out[i] = mix(under[i], top, top.w);
    }
}
