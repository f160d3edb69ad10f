__kernel void tone_map(__global const float4 *radiance, __global uchar4 *pixels, float exposure,
                       float gamma, int width)
{
    int i = get_global_id(1) * width + get_global_id(0);
    float4 mapped = 1.0f - exp(-exposure * radiance[i]);
    mapped = pow(mapped, (float4)(1.0f / gamma));
    mapped.w = 1.0f;
    pixels[i] = convert_uchar4_sat_rte(mapped * 255.0f);
}
