__constant sampler_t trilinear = CLK_NORMALIZED_COORDS_TRUE | CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_LINEAR;

// Each ray gathers the opacity of a volume, front to back, until little light gets through.
__kernel void image_volume(__read_only image3d_t volume, __global float *out, int steps)
{
    int x = get_global_id(0), y = get_global_id(1), n = get_global_size(0);
    float2 screen = ((float2)(x, y) + 0.5f) / n;
    float4 at = (float4)(screen, 0.0f, 0.0f);
    float4 step = (float4)(0.3f * (screen - 0.5f), 1.0f, 0.0f) / steps;
    float opacity = 0.0f;
    for (int i = 0; i < steps && opacity < 0.95f; i++) {
        opacity += (1.0f - opacity) * 0.2f * read_imagef(volume, trilinear, at).x;
        at += step;
    }
    out[y * n + x] = opacity;
}
