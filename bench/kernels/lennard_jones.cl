// Forces over a neighbour list, with a cut-off.
__kernel void lennard_jones(__global const float4 *position, __global const int *neighbours,
                            __global float4 *force, int count, float cutoff, int atoms)
{
    uint i = get_global_id(0);
    float4 me = position[i];
    float4 f = (float4)(0.0f);
    for (int j = 0; j < count; j++) {
        float4 other = position[neighbours[j * atoms + i]];
        float dx = me.x - other.x, dy = me.y - other.y, dz = me.z - other.z;
        float r2 = dx * dx + dy * dy + dz * dz;
        if (r2 < cutoff) {
            float r2inv = 1.0f / (r2 + 0.5f);
            float r6inv = r2inv * r2inv * r2inv;
            float scale = r2inv * r6inv * (1.5f * r6inv - 2.0f);
            f.x += dx * scale;
            f.y += dy * scale;
            f.z += dz * scale;
        }
    }
    force[i] = f;
}
