__kernel void nbody(__global const float4 *bodies, __global float4 *acceleration,
                    __local float4 *tile, float softening)
{
    const size_t gid = get_global_id(0), lid = get_local_id(0), size = get_local_size(0);
    const float4 me = bodies[gid];
    float4 sum = (float4)(0.0f);
    for (size_t t = 0; t < get_num_groups(0); t++) {
        tile[lid] = bodies[t * size + lid];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (size_t j = 0; j < size; j++) {
            float4 other = tile[j];
            float3 r = other.xyz - me.xyz;
            float inverse = rsqrt(dot(r, r) + softening);
            sum.xyz += r * (other.w * inverse * inverse * inverse);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    acceleration[gid] = sum;
}
