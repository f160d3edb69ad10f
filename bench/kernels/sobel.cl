__kernel void sobel(__global const uchar *in, __global uchar *out)
{
    size_t x = get_global_id(0), y = get_global_id(1);
    size_t w = get_global_size(0), h = get_global_size(1);
    size_t c = y * w + x;
    if (x < 1 || y < 1 || x >= w - 1 || y >= h - 1)
        return;
    int nw = in[c - w - 1], n = in[c - w], ne = in[c - w + 1];
    int west = in[c - 1], east = in[c + 1];
    int sw = in[c + w - 1], s = in[c + w], se = in[c + w + 1];
    int gx = ne + 2 * east + se - nw - 2 * west - sw;
    int gy = sw + 2 * s + se - nw - 2 * n - ne;
    out[c] = convert_uchar_sat((abs(gx) + abs(gy)) / 2);
}
