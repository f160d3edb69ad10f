__kernel void crc32(__global const uchar *data, __constant uint *table, __global uint *sums,
                    uint length)
{
    size_t packet = get_global_id(0);
    uint crc = 0xffffffff;
    for (uint i = 0; i < length; i++)
        crc = table[(crc ^ data[packet * length + i]) & 0xff] ^ (crc >> 8);
    sums[packet] = ~crc;
}
