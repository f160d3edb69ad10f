// heddle run julia.cl picture=zeros:600x800 c=-0.8,0.156 --output picture=julia.png
kernel void julia(global uchar4 *picture, float2 c)
{
    int x = get_global_id(0), y = get_global_id(1);
    int width = get_global_size(0), height = get_global_size(1);
    float2 z = (float2)(2 * x - width, 2 * y - height) * 1.6f / width;
    int steps = 0;
    for (; steps < 255 && dot(z, z) < 4; steps++)
        z = (float2)(z.x * z.x - z.y * z.y, 2 * z.x * z.y) + c;
    picture[y * width + x] = convert_uchar4_sat((int4)(steps, 2 * steps, 4 * steps, 255));
}
