__kernel void rgb_to_gray(__global const uchar *rgb, __global uchar *gray, int width, int height)
{
    int x = get_global_id(0);
    int y = get_global_id(1);
    if (x >= width || y >= height)
        return;
    int i = y * width + x;
    int r = rgb[3 * i], g = rgb[3 * i + 1], b = rgb[3 * i + 2];
    gray[i] = (uchar)((77 * r + 150 * g + 29 * b + 128) >> 8);
}
