// The disparity with the least sum of absolute differences over a 5 x 5 window.
__kernel void stereo_sad(__global const uchar *left, __global const uchar *right,
                         __global uchar *disparity, int width, int height, int range)
{
    int x = get_global_id(0), y = get_global_id(1);
    if (x < range + 2 || x >= width - 2 || y < 2 || y >= height - 2)
        return;
    uint best = UINT_MAX;
    int shift = 0;
    for (int d = 0; d < range; d++) {
        uint sad = 0;
        for (int j = -2; j <= 2; j++)
            for (int i = -2; i <= 2; i++)
                sad += abs_diff(left[(y + j) * width + x + i], right[(y + j) * width + x + i - d]);
        if (sad < best) {
            best = sad;
            shift = d;
        }
    }
    disparity[y * width + x] = shift;
}
