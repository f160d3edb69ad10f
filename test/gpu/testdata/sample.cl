// Samples an image and its surroundings.
kernel void sample(read_only image2d_t picture, sampler_t sampler, global float4 *colors) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    colors[at.y * get_global_size(0) + at.x] = read_imagef(picture, sampler, convert_float2(at * 101 - 3000) / 4096);
}

// These do the same across slices.
#define SAMPLE_SLICES(name, type)                                                                 \
    kernel void name(read_only type picture, sampler_t sampler, global float4 *colors) {          \
        int2 at = (int2)(get_global_id(0), get_global_id(1));                                     \
        int4 point = (int4)(at, (at.x + 7 * at.y) % 160, 0) * 101 - 3000;                         \
        colors[at.y * get_global_size(0) + at.x] = read_imagef(picture, sampler, convert_float4(point) / 4096); \
    }

SAMPLE_SLICES(sample_volume, image3d_t)
SAMPLE_SLICES(sample_layers, image2d_array_t)
