// Adds the number of times that each byte occurs to 256 counts, over a range of any size.
kernel void heddle_histogram_u8(global const uchar *bytes, ulong size, global uint *counts) {
    local uint own[256];
    size_t first = get_local_id(0), step = get_local_size(0);
    for (size_t i = first; i < 256; i += step) own[i] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t i = get_global_id(0); i < size; i += get_global_size(0)) atomic_inc(&own[bytes[i]]);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (size_t i = first; i < 256; i += step) atomic_add(&counts[i], own[i]);
}
