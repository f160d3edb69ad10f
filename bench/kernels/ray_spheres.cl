// One primary ray and one shadow ray for each pixel.
float hit(float3 origin, float3 direction, float4 sphere)
{
    float3 to_centre = sphere.xyz - origin;
    float along = dot(to_centre, direction);
    float discriminant = along * along - dot(to_centre, to_centre) + sphere.w * sphere.w;
    if (discriminant < 0.0f)
        return -1.0f;
    return along - sqrt(discriminant);
}

__kernel void ray_spheres(__constant float4 *spheres, int count, __global float *image, int size)
{
    int x = get_global_id(0), y = get_global_id(1);
    float3 direction = normalize((float3)((float)x / size - 0.5f, (float)y / size - 0.5f, 1.0f));
    float nearest = INFINITY;
    int which = -1;
    for (int i = 0; i < count; i++) {
        float t = hit((float3)(0.0f), direction, spheres[i]);
        if (t > 0.0f && t < nearest) {
            nearest = t;
            which = i;
        }
    }
    float shade = 0.0f;
    if (which >= 0) {
        const float3 light = (float3)(0.48f, 0.6f, -0.64f);
        float3 point = direction * nearest;
        float diffuse = fmax(dot(normalize(point - spheres[which].xyz), light), 0.0f);
        for (int i = 0; i < count; i++) {
            if (i != which && hit(point, light, spheres[i]) > 0.0f) {
                diffuse = 0.0f;
                break;
            }
        }
        shade = 0.1f + 0.9f * diffuse;
    }
    image[y * size + x] = shade;
}
