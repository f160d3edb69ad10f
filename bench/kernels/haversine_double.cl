#pragma OPENCL EXTENSION cl_khr_fp64 : enable

__kernel void haversine_double(__global const double2 *places, __global double *kilometres,
                               double latitude, double longitude, int n)
{
    int i = get_global_id(0);
    if (i < n) {
        double2 p = places[i];
        double north = sin(0.5 * (p.x - latitude));
        double east = sin(0.5 * (p.y - longitude));
        double a = north * north + cos(latitude) * cos(p.x) * east * east;
        kilometres[i] = 2.0 * 6371.0 * atan2(sqrt(a), sqrt(1.0 - a));
    }
}
