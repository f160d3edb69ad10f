#define AT(x, y, z) ((x) + nx * ((y) + ny * (z)))

__kernel void heat3d(__global const float *in, __global float *out, float c0, float c1,
                     int nx, int ny, int nz)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    int z = get_global_id(2);
    if (x == 0 || y == 0 || z == 0 || x == nx - 1 || y == ny - 1 || z == nz - 1) {
        out[AT(x, y, z)] = in[AT(x, y, z)];
        return;
    }
    out[AT(x, y, z)] = c0 * in[AT(x, y, z)] +
                       c1 * (in[AT(x - 1, y, z)] + in[AT(x + 1, y, z)] + in[AT(x, y - 1, z)] +
                             in[AT(x, y + 1, z)] + in[AT(x, y, z - 1)] + in[AT(x, y, z + 1)]);
}
