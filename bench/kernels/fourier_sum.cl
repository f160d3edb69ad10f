// A non-uniform Fourier transform, as in MRI reconstruction.
typedef struct {
    float x, y, z, weight;
} Sample;

__kernel void fourier_sum(__global const float *x, __global const float *y, __global const float *z,
                          __constant Sample *samples, int count, __global float2 *out)
{
    int i = get_group_id(0) * get_local_size(0) + get_local_id(0);
    float px = x[i], py = y[i], pz = z[i];
    float re = 0.0f, im = 0.0f;
    for (int k = 0; k < count; k++) {
        float phase = 2.0f * M_PI_F * (samples[k].x * px + samples[k].y * py + samples[k].z * pz);
        re += samples[k].weight * cos(phase);
        im += samples[k].weight * sin(phase);
    }
    out[i] = (float2)(re, im);
}
