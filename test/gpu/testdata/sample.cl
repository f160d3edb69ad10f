// Samples an image and its surroundings.
kernel void sample(read_only image2d_t picture, sampler_t sampler, global float4 *colors) {
    int2 at = (int2)(get_global_id(0), get_global_id(1));
    colors[at.y * get_global_size(0) + at.x] = read_imagef(picture, sampler, convert_float2(at * 101 - 3000) / 4096);
}
