__attribute__((intel_reqd_sub_group_size(4))) kernel void addresses(global uint *out) {
    int id = get_global_id(0);
    uint lane = get_sub_group_local_id();
    out[id * 12] ^= id;
}

constant uint primes[8] = {3, 5, 7, 11, 13, 17, 19, 23};

__attribute__((intel_reqd_sub_group_size(8))) kernel void bytes(global uint *out) {
    ushort id = get_global_id(0);
    for (ulong i = 1; i <= get_sub_group_id(); i++) out[id] += 256 / (i << ((constant uchar *)primes)[(id + 23) % 31]);
}
