__kernel void binary_search(__global const uint *sorted, uint n, __global const uint *keys,
                            __global uint *positions)
{
    uint i = get_global_id(0);
    uint key = keys[i];
    uint low = 0, high = n;
    while (low < high) {
        uint middle = low + (high - low) / 2;
        if (sorted[middle] < key)
            low = middle + 1;
        else
            high = middle;
    }
    positions[i] = low;
}
