__kernel void median3x3(__global const float *in, __global float *out, int width, int height)
{
    int x = get_global_id(0) + 1;
    int y = get_global_id(1) + 1;
    if (x >= width - 1 || y >= height - 1)
        return;
    float window[9];
    for (int j = 0; j < 3; j++)
        for (int i = 0; i < 3; i++)
            window[3 * j + i] = in[(y + j - 1) * width + x + i - 1];
    for (int i = 0; i < 5; i++) {
        for (int j = i + 1; j < 9; j++) {
            if (window[j] < window[i]) {
                float t = window[i];
                window[i] = window[j];
                window[j] = t;
            }
        }
    }
    out[y * width + x] = window[4];
}
