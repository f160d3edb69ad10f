// A reduced random kernel: it gathers bytes, masks them, and widens them to 64 bits.
#pragma OPENCL FP_CONTRACT OFF
constant uint primes[8] = {3, 5, 7, 11, 13, 17, 19, 23};
kernel void k(global const uint *in, global uint *out, global uint *alias, global uint *counters, uint n, uint p) {
    const int x = get_global_id(0);
    const int y = get_global_id(1);
    const int z = get_global_id(2);
    const int width = 1;
    const int id = x;
    const int size = 1;
    const int own = get_local_linear_id();
    uint u = p;
    uint a = id;
    uint b = x;
    uint c = 1;
    uint d = p;
    ulong l = a;
    ushort s = x;
    uint4 v = 1;
    uchar4 w = as_uchar4(a);
    local uint cell2[4];
    w = w / w.yzwx;
    const int owner = size - 1;
    if (own == owner) {
        cell2[0] = (uint)(l >> ((uint)((constant uchar *)primes)[(uint)s % 31 + 1] & 31));
    }
    a += as_uint(w);
    out[id * 12 + u % 8] ^= a;
}
