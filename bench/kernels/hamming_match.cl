// Finds the nearest of a set of 256-bit descriptors.
__kernel void hamming_match(__global const ulong4 *queries, __global const ulong4 *known, int count,
                            __global int *matches)
{
    int q = get_global_id(0);
    ulong4 query = queries[q];
    int best = INT_MAX, index = -1;
    for (int i = 0; i < count; i++) {
        ulong4 bits = popcount(query ^ known[i]);
        int distance = (int)(bits.x + bits.y + bits.z + bits.w);
        if (distance < best) {
            best = distance;
            index = i;
        }
    }
    matches[q] = index;
}
